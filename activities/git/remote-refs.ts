// Asks a repository what its refs are, with no clone of it.

import type { Layout } from '../sandbox/layout.ts';
import { servedBy } from './clone.ts';
import { type Git, remoteGit } from './git.ts';

export interface RemoteRefs {
  /** The commit of each ref, by its full name. */
  tips: Map<string, string>;
  /** The ref that HEAD points at, if HEAD was asked for. */
  head?: string;
}

export async function remoteRefs(
  git: Git,
  repo: string,
  patterns: string[],
  signal?: AbortSignal,
): Promise<RemoteRefs> {
  const listing = ['ls-remote', '--symref', ...servedBy(repo), '--', repo, ...patterns];
  const listed = await git(listing, { signal, unattended: true });
  const rows = [...listed.matchAll(/^([\da-f]+)\t(\S+)$/gm)];
  return {
    tips: new Map(rows.map(([, tip = '', ref = '']) => [ref, tip])),
    head: /^ref: (\S+)\tHEAD$/m.exec(listed)?.[1],
  };
}

/** The commit that a branch is at, if it is there. */
export async function tipOf(layout: Pick<Layout, 'own'>, repo: string, branch: string): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  return (await remoteRefs(remoteGit(layout), repo, [ref])).tips.get(ref);
}
