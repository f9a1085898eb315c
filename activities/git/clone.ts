// Makes Bishop's own clone. It is fetched, not copied, so it holds no stash, staged file, remote or password.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellWord } from '../base/text/prose.ts';
import type { Layout } from '../sandbox/layout.ts';
import { isUrl } from './address.ts';
import { asConfig, objectGit, userGit, workspaceGit } from './git.ts';
import { readConfig } from './source.ts';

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
  const partial = !isUrl(repo) && (await readConfig(repo, '^remote\\..*\\.promisor$')).size > 0;
  const options = [
    '--quiet',
    '--no-recurse-submodules',
    '--no-write-fetch-head',
    ...servedBy(repo),
    (partial && (await depthFor(layout, repo, ref))) || '--update-shallow',
  ];
  // The user's own repository has its objects already, with whatever faults they have chosen to allow.
  const settings = asConfig(['fetch.unpackLimit=1', ...(isUrl(repo) ? [] : ['fetch.fsckObjects=false'])]);
  await git([...settings, 'fetch', ...options, '--', repo, `+${ref}:refs/bishop/fetched`], {
    signal,
    unattended: true,
    // A sparse one also lacks files of the commit itself, which it then gets from its own remote, as in a checkout.
    env: partial ? { GIT_NO_LAZY_FETCH: '0' } : {},
  });
  return git(['rev-parse', 'refs/bishop/fetched^{commit}']);
}

/**
 * A partial clone would have to download the history that it served. So the clone's history begins at the last commit
 * on one of the user's branches, and whatever comes after that is fetched whole.
 */
async function depthFor(layout: Layout, repo: string, ref: string): Promise<string | undefined> {
  const git = userGit(repo);
  const shallow = join(layout.repo, '.git/shallow');
  for (const first of existsSync(shallow) ? readFileSync(shallow, 'utf8').trim().split('\n') : []) {
    const notInRef = await git(['rev-list', '--max-count=1', first, '--not', ref, '--']);
    if (!notInRef) return undefined;
  }
  const usersBranches = ['--exclude=bishop/*', '--branches', '--exclude=*/bishop/*', '--remotes'];
  return `--depth=${Number(await git(['rev-list', '--count', ref, '--not', ...usersBranches, '--'])) + 1}`;
}

/** For a commit of the base's history, which a partial clone does not hand over with the base. */
export async function fetchIfMissing(layout: Layout, repo: string, commit: string, signal: AbortSignal): Promise<void> {
  await objectGit(layout)(['cat-file', '-e', commit]).catch(() => fetchCommit(layout, repo, commit, signal));
}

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
