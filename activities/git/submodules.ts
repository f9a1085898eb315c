// Submodules are checked out at the commits that the base pins, and stay read-only.

import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { messageOf } from '../base/errors.ts';
import { oneLine } from '../base/text/prose.ts';
import type { Layout } from '../sandbox/layout.ts';
import { folderAt, isUrl, splitSecret } from './address.ts';
import { asConfig, credentialConfig, fields, userGit } from './git.ts';
import { type LocalSource, readConfig } from './source.ts';

const UPDATE = ['update', '--init', '--checkout'];

export interface Submodules {
  /** Empty ones too: git would never commit what a coder put there. */
  paths: string[];
  remarks: string[];
}

/**
 * `origin` is the mission's URL or the user's repository, whose own copies are used where it has any. `within` are the
 * names of the submodules that lead to `folder`.
 */
export async function checkOutSubmodules(
  layout: Layout,
  origin: string | LocalSource,
  signal: AbortSignal,
  folder: string = '',
  within: string[] = [],
): Promise<Submodules> {
  const here = join(layout.repo, folder);
  const git = userGit(here);
  const entries = fields(await git(['ls-files', '--stage', '-z']));
  const linked = entries.flatMap((entry) => /^160000 .*?\t(.*)/s.exec(entry)?.[1] ?? []);
  const found: Submodules = { paths: linked.map((path) => join(folder, path)), remarks: [] };
  if (!linked.length) return found;

  const source = typeof origin === 'string' ? undefined : origin;
  const config = [
    ...(folder ? [] : [`remote.origin.url=${await upstreamOf(origin)}`]),
    ...(typeof origin === 'string' && !folderAt(origin) ? [] : ['protocol.file.allow=always']),
  ];
  const declared = await readConfig(here, '^submodule\\.', '.gitmodules');
  for (const [key, path] of declared) {
    const name = /^submodule\.(.*)\.path$/.exec(key)?.[1];
    if (!name || !linked.includes(path)) continue;
    // A linked worktree seldom has copies of its own, but the repository that it belongs to does.
    const stored = [...within, name].flatMap((one) => ['modules', one]);
    const copy = source && [join(source.path, folder, path, '.git'), join(source.gitDir, ...stored)].find(existsSync);
    if (!copy && declared.get(`submodule.${name}.update`) === 'none') continue;
    // As a URL it is fetched, so the user's stashes stay behind.
    const from = copy ? [`submodule.${name}.url=${pathToFileURL(copy.replace(/\/\.git$/, '')).href}`] : [];
    const run = (command: string[], settings: string[] = []): Promise<string> =>
      git(
        [
          ...credentialConfig(layout),
          ...asConfig([...config, ...settings]),
          'submodule',
          '--quiet',
          ...command,
          '--',
          `:(literal)${path}`,
        ],
        { signal, unattended: true },
      );
    try {
      await run(UPDATE, from).catch(async (error) => {
        if (!copy || signal.aborted) throw error;
        // The user's copy may not have fetched the commit yet.
        for (const command of [['init'], ['sync'], UPDATE]) await run(command);
      });
    } catch (error) {
      const failure = `The submodule ${join(folder, path)} cannot be checked out`;
      if (!source || copy || signal.aborted) throw new Error(`${failure}. ${messageOf(error)}`);
      found.remarks.push(`${failure}, and stays empty as it is in your checkout. ${oneLine(messageOf(error), 300)}`);
      continue;
    }
    const inner = await checkOutSubmodules(layout, origin, signal, join(folder, path), [...within, name]);
    found.paths.push(...inner.paths);
    found.remarks.push(...inner.remarks);
  }
  return found;
}

/** Leaves each submodule with only the history of the commit that it is at. */
export async function dropLaterCommits({ repo }: Layout, paths: string[], signal: AbortSignal): Promise<void> {
  for (const folder of paths.map((path) => join(repo, path)).filter((one) => existsSync(join(one, '.git')))) {
    const git = userGit(folder);
    const input = await git.bytes(['for-each-ref', '--format=delete %(refname)']);
    await git(['update-ref', '--no-deref', '--stdin'], { input });
    await git(['reflog', 'expire', '--expire=all', '--all']);
    await git(['repack', '-a', '-d', '--quiet'], { signal });
    await git(['prune'], { signal });
  }
}

/** What a submodule's relative URL is relative to. git writes it where roles can read, so it has no password. */
async function upstreamOf(origin: string | LocalSource): Promise<string> {
  if (typeof origin === 'string') return origin;
  const remote = (await readConfig(origin.path, '^remote\\.origin\\.url$')).get('remote.origin.url') ?? '';
  if (isUrl(remote)) return splitSecret(remote).repo;
  return [resolve(origin.path, remote)].find(existsSync) ?? origin.path;
}
