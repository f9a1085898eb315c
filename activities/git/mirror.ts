// Where commits of a repository on another machine are kept, so that they can be read here with no workspace.
import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { inHome, privateFolder } from '../base/settings/home.ts';
import { formatFor } from './clone.ts';
import { userGit } from './git.ts';

export const mirrorsFolder = (): string => inHome('mirrors');

export const mirrorOf = (url: string): string =>
  join(mirrorsFolder(), createHash('sha256').update(url).digest('hex').slice(0, 16));

/** A bare repository on this machine whose origin is the URL. It has only what has been fetched into it. */
export async function openMirror(url: string, toHold?: string): Promise<string> {
  const folder = mirrorOf(url);
  if (existsSync(folder)) return folder;
  const draft = mkdtempSync(`${join(privateFolder(mirrorsFolder()), 'draft')}-`);
  await userGit(draft)(['init', '--quiet', '--bare', '--template=', formatFor(toHold)]);
  await userGit(draft)(['config', 'remote.origin.url', url]);
  // Another mission of the same repository may have got there first.
  await rename(draft, folder).catch(() => rmSync(draft, { recursive: true }));
  return folder;
}
