// Makes Bishop's own clone. It is fetched, not copied, so it holds no stash, staged file, remote or password.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError } from '../base/errors.ts';
import { shellWord } from '../base/text/prose.ts';
import type { Layout } from '../sandbox/layout.ts';
import { isUrl } from './address.ts';
import { asConfig, objectGit, workspaceConfigFile, workspaceGit } from './git.ts';
import { readConfig } from './source.ts';

const LFS_FILTER = '[filter "lfs"]\nprocess = git-lfs filter-process\nrequired = true\n';

/** The option of `git init` that makes a repository which can hold this commit or ref. */
export const formatFor = (ref: string = ''): string =>
  `--object-format=${/^[\da-f]{64}$/.test(ref) ? 'sha256' : 'sha1'}`;

export async function createClone(layout: Layout, branch: string, toHold: string | undefined): Promise<void> {
  await workspaceGit(layout)(['init', '--quiet', '--template=', formatFor(toHold), `--initial-branch=${branch}`]);
}

/**
 * git checks `safe.directory` against a work tree's path, and then against its .git when it serves it. A local
 * repository has passed the first check in `openSource`, which is the user's word on it.
 */
export const TRUSTED = 'safe.directory=*';

/** The option with which to read from a repository. */
export const servedBy = (repo: string): string[] =>
  isUrl(repo) ? [] : [`--upload-pack=git -c ${shellWord(TRUSTED)} upload-pack`];

/** Fetches a ref or a commit, with its history and the tags on it, and gives its commit. */
export async function fetchCommit(layout: Layout, repo: string, ref: string, signal: AbortSignal): Promise<string> {
  const git = objectGit(layout);
  // A partial clone cannot serve the history that it never downloaded.
  const partial = !isUrl(repo) && (await readConfig(repo, '^remote\\..*\\.promisor$')).size > 0;
  const options = [
    '--quiet',
    '--no-recurse-submodules',
    '--no-write-fetch-head',
    ...servedBy(repo),
    partial ? '--depth=1' : '--update-shallow',
  ];
  await git([...asConfig(['fetch.unpackLimit=1']), 'fetch', ...options, '--', repo, `+${ref}:refs/bishop/fetched`], {
    signal,
    unattended: true,
    // A sparse one also lacks files of the commit itself, which it then gets from its own remote, as in a checkout.
    env: partial ? { GIT_NO_LAZY_FETCH: '0' } : {},
  });
  return git(['rev-parse', 'refs/bishop/fetched^{commit}']);
}

/** For a commit of the base's history, which a partial clone does not hand over with the base. */
export async function fetchIfMissing(layout: Layout, repo: string, commit: string, signal: AbortSignal): Promise<void> {
  await objectGit(layout)(['cat-file', '-e', commit]).catch(() => fetchCommit(layout, repo, commit, signal));
}

/** The commit that a branch is at in the mission's repository, if it is there. */
export async function tipOf(layout: Layout, repo: string, branch: string): Promise<string | undefined> {
  const listed = await objectGit(layout)(['ls-remote', ...servedBy(repo), '--', repo, `refs/heads/${branch}`], {
    unattended: true,
  });
  return listed.split('\t')[0] || undefined;
}

/** git-lfs takes a URL where git would also take a path. */
export const lfsRemote = (repo: string): string => (isUrl(repo) ? repo : pathToFileURL(repo).href);

/** Turns LFS on, and fetches a commit's large files, if the base uses it. */
export async function fetchLargeFiles(
  layout: Layout,
  repo: string,
  base: string,
  commit: string,
  signal: AbortSignal,
): Promise<boolean> {
  const git = objectGit(layout);
  const uses = await git(['grep', '-l', '^[^#]*filter=lfs', base, '--', ':(glob)**/.gitattributes']).catch(() => '');
  if (!uses) return false;
  await git(['lfs', 'version']).catch(() => {
    throw new InputError('This repository uses Git LFS, and git-lfs is not installed. Install it, then run again.');
  });
  // The base's .lfsconfig is the only one that a transfer ever sees.
  writeFileSync(join(layout.own, '.lfsconfig'), await git(['cat-file', 'blob', `${base}:.lfsconfig`]).catch(() => ''));
  writeFileSync(workspaceConfigFile(layout), LFS_FILTER);
  // Even `git status` makes git-lfs write to its store, and in the sandbox .git is read-only.
  const scratchStore = `[lfs]\nstorage = ${JSON.stringify(join(layout.home, '.lfs'))}\n`;
  if (commit === base) writeFileSync(join(layout.home, '.gitconfig'), LFS_FILTER + scratchStore);
  await git([...lfsConfig(repo), 'lfs', 'fetch', lfsRemote(repo), commit], { signal, unattended: true });
  return true;
}

/** A local repository is its own LFS store, whichever server its .lfsconfig names. */
export const lfsConfig = (repo: string): string[] =>
  asConfig(isUrl(repo) ? [] : [`lfs.url=${lfsRemote(repo)}`, `lfs.pushurl=${lfsRemote(repo)}`]);

export async function checkOut(layout: Layout, commit: string): Promise<void> {
  await workspaceGit(layout)([
    ...asConfig(['checkout.workers=0']),
    'reset',
    '--quiet',
    '--hard',
    '--no-recurse-submodules',
    commit,
  ]);
}
