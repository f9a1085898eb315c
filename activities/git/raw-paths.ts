// A work tree's paths travel as Latin-1, which keeps the bytes of a name that is not UTF-8.

import { existsSync, lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Layout } from '../sandbox/layout.ts';

export const bytesOf = (path: string): Buffer => Buffer.from(path, 'latin1');
export const onDisk = ({ repo }: Layout, path: string): Buffer =>
  Buffer.concat([Buffer.from(`${repo}/`), bytesOf(path)]);

/** Whether a path is there, with no link on the way to it. A link could lead to a repository of the user's. */
export function isInFolder(layout: Layout, path: string): boolean {
  if (!existsSync(onDisk(layout, path))) return false;
  for (let folder = dirname(path); folder !== '.'; folder = dirname(folder))
    if (!lstatSync(onDisk(layout, folder)).isDirectory()) return false;
  return true;
}
