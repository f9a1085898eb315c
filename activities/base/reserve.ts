// A little disk space held back, so that a full disk can still be recorded and reported.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { codeOf, messageOf } from './errors.ts';
import { inHome } from './settings/home.ts';

const SIZE = 8 * 2 ** 20;

export function holdReserve(): void {
  if (!existsSync(inHome('reserve'))) writeFileSync(inHome('reserve'), Buffer.alloc(SIZE), { mode: 0o600 });
}

export const spendReserve = (): void => rmSync(inHome('reserve'), { force: true });

export const isDiskFull = (error: unknown): boolean =>
  ['ENOSPC', 'EDQUOT'].includes(`${codeOf(error)}`) ||
  /no space left|disk is full|disk quota|out of diskspace/i.test(messageOf(error));
