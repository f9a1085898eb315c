// Makes Bishop's own clone. It is fetched, not copied, so it holds no stash, staged file, remote or password.
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { InputError, messageOf } from '../errors.ts';
import { isUrl } from './address.ts';
import { asConfig, credentialConfig, fields, objectGit, userGit, workspaceGit } from './git.ts';
import type { Layout } from './layout.ts';
import { readConfig } from './source.ts';

const LFS_FILTER = {
  clean: 'git-lfs clean -- %f',
  smudge: 'git-lfs smudge -- %f',
  process: 'git-lfs filter-process',
  required: 'true',
};

export async function createClone(layout: Layout, branch: string, sha256: boolean): Promise<void> {
  const format = `--object-format=${sha256 ? 'sha256' : 'sha1'}`;
  await workspaceGit(layout)(['init', '--quiet', '--template=', format, `--initial-branch=${branch}`]);
}

/** Fetches a ref or a commit, with its history and the tags on it, and gives its commit. */
export async function fetchCommit(layout: Layout, repo: string, ref: string, signal: AbortSignal): Promise<string> {
  const git = objectGit(layout);
  // A partial clone cannot serve the history that it never downloaded.
  const partial = !isUrl(repo) && (await readConfig(repo, '^remote\\..*\\.promisor$')).size > 0;
  const options = [
    '--quiet',
    '--no-recurse-submodules',
    '--no-write-fetch-head',
    partial ? '--depth=1' : '--update-shallow',
  ];
  await git([...asConfig(['fetch.unpackLimit=1']), 'fetch', ...options, '--', repo, `+${ref}:refs/bishop/fetched`], {
    signal,
  });
  return git(['rev-parse', 'refs/bishop/fetched^{commit}']);
}

/** The commit that a branch is at in the mission's repository, if it is there. */
export async function tipOf(layout: Layout, repo: string, branch: string): Promise<string | undefined> {
  return (await objectGit(layout)(['ls-remote', '--', repo, `refs/heads/${branch}`])).split('\t')[0] || undefined;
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
  const uses = await git(['grep', '-l', 'filter=lfs', base, '--', ':(glob)**/.gitattributes']).catch(() => '');
  if (!uses) return false;
  await git(['lfs', 'version']).catch(() => {
    throw new InputError('This repository uses Git LFS, and git-lfs is not installed. Install it, then run again.');
  });
  // The base's .lfsconfig is the only one that a transfer ever sees.
  writeFileSync(join(layout.own, '.lfsconfig'), await git(['cat-file', 'blob', `${base}:.lfsconfig`]).catch(() => ''));
  for (const [name, value] of Object.entries(LFS_FILTER)) await git(['config', `filter.lfs.${name}`, value]);
  await git([...lfsConfig(repo), 'lfs', 'fetch', lfsRemote(repo), commit], { signal });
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

/** Checks out the submodules under `folder`, from the user's own copies where there are any, and gives their paths. */
export async function checkOutSubmodules(
  layout: Layout,
  repo: string,
  signal: AbortSignal,
  folder: string = '',
): Promise<string[]> {
  if (!existsSync(join(layout.repo, folder, '.gitmodules'))) return [];
  const git = userGit(join(layout.repo, folder));
  const declared = await git([
    'config',
    '--null',
    '--file=.gitmodules',
    '--get-regexp',
    '^submodule\\..*\\.path$',
  ]).catch(() => '');
  const linked = fields(await git(['ls-files', '--stage', '-z'])).filter((entry) => entry.startsWith('160000 '));
  const paths: string[] = [];
  for (const [key = '', path = ''] of fields(declared).map((entry) => entry.split('\n'))) {
    if (!linked.some((entry) => entry.endsWith(`\t${path}`))) continue;
    const usersCopy = join(repo, folder, path);
    const config = [
      ...(folder ? [] : [`remote.origin.url=${repo}`]),
      ...(isUrl(repo) && !repo.startsWith('file:') ? [] : ['protocol.file.allow=always']),
      ...(!isUrl(repo) && existsSync(join(usersCopy, '.git')) ? [`${key.replace(/path$/, 'url')}=${usersCopy}`] : []),
    ];
    const update = ['submodule', '--quiet', 'update', '--init', '--checkout', '--', path];
    await git([...credentialConfig(layout), ...asConfig(config), ...update], { signal }).catch((error) => {
      throw new Error(`The submodule ${join(folder, path)} cannot be checked out. ${messageOf(error)}`);
    });
    paths.push(join(folder, path), ...(await checkOutSubmodules(layout, repo, signal, join(folder, path))));
  }
  return paths;
}
