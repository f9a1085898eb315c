// Git LFS, the one filter that Bishop runs.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError, messageOf } from '../base/errors.ts';
import { createOnce } from '../base/settings/home.ts';
import type { Layout } from '../sandbox/layout.ts';
import { isUrl } from './address.ts';
import { asConfig, objectGit, workspaceConfigFile } from './git.ts';

const FILTER = '[filter "lfs"]\nprocess = git-lfs filter-process\nrequired = true\n';

/** The workspace never has the large files of older commits, and the user's own store may lack them too. */
export const LFS_PUSH = asConfig(['lfs.allowincompletepush=true', 'lfs.locksverify=false']);

/** git-lfs takes a URL where git would also take a path. */
const remoteAt = (repo: string): string => (isUrl(repo) ? repo : pathToFileURL(repo).href);

/** A local repository is its own LFS store, whichever server its .lfsconfig names. */
const configFor = (repo: string): string[] =>
  asConfig(isUrl(repo) ? [] : [`lfs.url=${remoteAt(repo)}`, `lfs.pushurl=${remoteAt(repo)}`]);

const isOn = (layout: Layout): boolean => existsSync(workspaceConfigFile(layout));

/** Turns LFS on if a commit uses it. Transfers go by the .lfsconfig of `trusted`, which must be a commit of the user's. */
export async function adoptLfs(layout: Layout, commit: string, trusted: string = commit): Promise<void> {
  const git = objectGit(layout);
  const search = ['grep', '-l', '^[^#]*filter=lfs', commit, '--', ':(glob)**/.gitattributes'];
  if (!(await git(search, { alsoFine: 1 }))) return;
  await git(['lfs', 'version']).catch(() => {
    throw new InputError('This repository uses Git LFS, and git-lfs is not installed. Install it, then run again.');
  });
  writeFileSync(
    join(layout.own, '.lfsconfig'),
    await git(['cat-file', 'blob', `${trusted}:.lfsconfig`]).catch(() => ''),
  );
  writeFileSync(workspaceConfigFile(layout), FILTER);
  // Even `git status` makes git-lfs write to its store, and in the sandbox .git is read-only.
  const scratchStore = `[lfs]\nstorage = ${JSON.stringify(join(layout.home, '.lfs'))}\n`;
  createOnce(join(layout.home, '.gitconfig'), FILTER + scratchStore);
}

export async function fetchLargeFiles(
  layout: Layout,
  repo: string,
  commit: string,
  signal: AbortSignal,
): Promise<void> {
  if (!isOn(layout)) return;
  const fetch = [...configFor(repo), 'lfs', 'fetch', remoteAt(repo), commit];
  await objectGit(layout)(fetch, { signal, unattended: true }).catch((error) => {
    if (isUrl(repo) || !/missing object/.test(messageOf(error))) throw error;
    throw new Error(`${repo} lacks some of its large files. Get them there with: git lfs fetch --exclude= --include=`);
  });
}

export async function pushLargeFiles(layout: Layout, repo: string, commit: string, signal: AbortSignal): Promise<void> {
  if (!isOn(layout)) return;
  const push = [...LFS_PUSH, ...configFor(repo), 'lfs', 'push', remoteAt(repo), commit];
  await objectGit(layout)(push, { signal, unattended: true });
}
