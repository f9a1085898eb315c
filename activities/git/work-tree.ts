// What differs between a work tree and what it has staged.
import { rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { abridged } from '../base/text/abridged.ts';
import { type Layout, unlock } from '../sandbox/layout.ts';
import { DRAFT } from '../tools/files.ts';
import { fields, type Git, workspaceGit } from './git.ts';
import { bytesOf, onDisk } from './raw-paths.ts';

/** A trailing slash marks a folder. */
export interface Changes {
  untracked: string[];
  changed: string[];
  deleted: string[];
  ignored: string[];
}

/** Where Bishop has CMake build. */
export const CMAKE_BUILD = '.cmake-build';
export const NEVER_COMMITTED = [DRAFT, '__pycache__/', `${CMAKE_BUILD}/`];
const MOST_NAMED = 40;

export const forReaders = (paths: string[]): string[] => abridged(paths, MOST_NAMED).map((path) => `${bytesOf(path)}`);
/** Removes a path, and the folders that this leaves empty. */
export function remove(layout: Layout, path: string): void {
  rmSync(onDisk(layout, path), { recursive: true, force: true });
  try {
    for (let folder = dirname(path); folder !== '.'; folder = dirname(folder)) rmdirSync(onDisk(layout, folder));
  } catch {
    // The first folder that still holds something ends it.
  }
}

export async function changesIn(layout: Layout, untracked: 'all' | 'normal' = 'all'): Promise<Changes> {
  const format = ['--porcelain', '-z', '--no-renames', '--ignore-submodules=all', '--ignored=matching'];
  // git only warns of a folder that it cannot open, and leaves out what is in it.
  const fatal = /Permission denied/;
  const status = await workspaceGit(layout).bytes(['status', ...format, `--untracked-files=${untracked}`], { fatal });
  const entries = fields(status.toString('latin1'));
  const paths = (states: string): string[] =>
    entries.filter((entry) => states.includes(entry.charAt(1))).map((entry) => entry.slice(3));
  const ignored = paths('!').filter((path) => !NEVER_COMMITTED.some((name) => `/${path}`.endsWith(`/${name}`)));
  return { untracked: paths('?'), changed: paths('MT'), deleted: paths('D'), ignored };
}

/** What git ignores in a work tree. A folder that it ignores whole is one path. */
export const ignoredIn = async (git: Git): Promise<string[]> =>
  fields(await git(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']));

/** The line of an ignore file that matches one path. */
export const ignoreLineFor = (path: string): string => `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}`;

/** Removes the locks that a killed git command left. Only the holder of the mission's lease calls it. */
export function clearLocks({ repo }: Layout, branch: string): void {
  for (const name of ['index', 'HEAD', `refs/heads/${branch}`])
    rmSync(join(repo, '.git', `${name}.lock`), { force: true });
}

/** A command may have left files that their owner can neither read nor remove. */
export const evenIfLocked = <Value>(layout: Layout, work: () => Promise<Value>): Promise<Value> =>
  work().catch(() => unlock(layout.repo).then(work));
