// Remembers who made the paths that are in a work tree and not in its commits.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { union } from '../base/lists.ts';
import type { Layout } from '../sandbox/layout.ts';
import { bytesOf } from './raw-paths.ts';
import { ignoreLineFor, NEVER_COMMITTED } from './work-tree.ts';
import { readOwn, writeOwn } from './workspace.ts';

interface Leftovers {
  /** Kept in place, and hidden from git. */
  setup: string[];
  /** Removed wherever they turn up again, since a coder runs the tests too. */
  tests: string[];
  /** Ignored paths that set-up or the tests made. */
  ignored: string[];
  /** Ignored paths that a coder made, which the reviewer is told of. */
  coders: string[];
  /** A coder's files that a filter should transform. They stay as they are, and are not staged. */
  withheld?: string[];
}

/** Each work tree has its own: leftovers, leftovers-2 and so on. */
const leftoversName = ({ repo }: Layout): string => basename(repo).replace('repo', 'leftovers');

/** A new work tree starts with what is known of the first. */
export const inheritLeftovers = (first: Layout, tree: Layout): Promise<void> =>
  writeOwn(tree, leftoversName(tree), { ...leftoversOf(first), coders: [] });

export const leftoversOf = (layout: Layout): Leftovers =>
  readOwn<Leftovers>(layout, leftoversName(layout)) ?? { setup: [], tests: [], ignored: [], coders: [] };

export async function remember(layout: Layout, change: Partial<Leftovers>): Promise<Leftovers> {
  const before = leftoversOf(layout);
  const after = { ...before, ...change };
  const exclude = join(layout.repo, '.git/info/exclude');
  if (JSON.stringify(after) === JSON.stringify(before) && existsSync(exclude)) return after;
  const patterns = after.setup.map(ignoreLineFor);
  mkdirSync(dirname(exclude), { recursive: true });
  writeFileSync(exclude, bytesOf([...NEVER_COMMITTED, ...patterns, ''].join('\n')));
  await writeOwn(layout, leftoversName(layout), after);
  return after;
}

/** These are what the checks leave, though they left them in another tree. */
export async function noteLeftovers(layout: Layout, paths: string[]): Promise<void> {
  await remember(layout, { tests: union(leftoversOf(layout).tests, paths) });
}
