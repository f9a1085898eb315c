// Brings a step's work onto the commits that other steps have landed meanwhile, or the base into the mission's work.
import type { Layout } from '../sandbox/layout.ts';
import { asConfig, fields, objectGit, workspaceGit } from './git.ts';
import { moveTo } from './trees.ts';
import { changesIn, remove } from './work-tree.ts';

const SOMEONE = asConfig(['user.name=Bishop', 'user.email=bishop@localhost']);

export interface Merged {
  tree: string;
  /** These files are in `tree` with conflict markers, or as one side left them. */
  conflicts: string[];
}

/** A commit of a step's work that is for Bishop's own use, and is never pushed. */
export const scratchCommit = (layout: Layout, work: string, base: string): Promise<string> =>
  workspaceGit(layout)([...SOMEONE, 'commit-tree', '-p', base, '-m', 'this step', work]);

/** Leaves the work tree at `onto`, with the changes from `base` to `work` staged. Doing it again gives the same. */
export async function mergeOnto(
  layout: Layout,
  branch: string,
  { base, work, onto }: { base: string; work: string; onto: string },
): Promise<Merged> {
  const commit = await scratchCommit(layout, work, base);
  await moveTo(layout, branch, onto);
  return staged(layout, ['cherry-pick', '--no-commit', commit]);
}

/** Merges a commit into a clean work tree. The result, conflicts and all, becomes its HEAD, and is never pushed. */
export async function mergeIn(layout: Layout, commit: string): Promise<Merged> {
  const git = workspaceGit(layout);
  const merged = await staged(layout, ['merge', '--no-commit', '--no-ff', commit]);
  const head = await git([...SOMEONE, 'commit-tree', '-p', 'HEAD', '-p', commit, '-m', 'Merge the base', merged.tree]);
  await git(['merge', '--quit']);
  await git(['update-ref', 'HEAD', head]);
  return merged;
}

/** Runs a merge, and stages the files that conflict as they are. */
async function staged(layout: Layout, merge: string[]): Promise<Merged> {
  const git = workspaceGit(layout);
  // A file that is not stored as its attributes ask looks changed even when new, and git will not merge over it.
  const { changed } = await changesIn(layout, 'normal');
  for (const path of changed) remove(layout, path);
  const failure = await git([...SOMEONE, ...merge]).then(
    () => undefined,
    (error: unknown) => error,
  );
  const unmerged = failure ? await git.bytes(['diff-files', '-z', '--name-only', '--diff-filter=U']) : undefined;
  if (failure && !unmerged?.length) throw failure;
  if (unmerged) await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input: unmerged });
  if (changed.length) await putBackMissing(layout);
  return { tree: await git(['write-tree']), conflicts: [...new Set(fields(`${unmerged ?? ''}`))] };
}

async function putBackMissing(layout: Layout): Promise<void> {
  const git = workspaceGit(layout);
  await git(['checkout-index', '--index', '-z', '--stdin'], {
    input: await git.bytes(['ls-files', '--deleted', '-z']),
  });
}

const OPENING = '<{7} HEAD';
const CLOSING = '>{7} [0-9a-f]+ \\(this step\\)|>{7} [0-9a-f]{40}';
const DIVIDER = '={7}\r?$';

/** How many lines begin with a pattern, in each of these files of a git tree that has any. */
async function countIn(layout: Layout, tree: string, paths: string[], start: string): Promise<Map<string, number>> {
  if (!paths.length) return new Map();
  const literal = paths.map((path) => `:(top,literal)${path}`);
  const search = ['grep', '-z', '-c', '-E', `^(${start})`, tree, '--', ...literal];
  const found = await objectGit(layout)(search, { alsoFine: 1 });
  const rows = [...found.matchAll(/([^\0]+)\0(\d+)\n?/g)];
  return new Map(rows.map(([, name = '', lines]) => [name.slice(tree.length + 1), Number(lines)]));
}

/** Which of a merge's conflicts still have a marker in a later git tree. */
export async function stillConflicted(layout: Layout, tree: string, merged: Merged): Promise<string[]> {
  const { conflicts } = merged;
  const [markers, dividers, dividersAtFirst, hunks] = await Promise.all([
    countIn(layout, tree, conflicts, `${OPENING}|${CLOSING}`),
    countIn(layout, tree, conflicts, DIVIDER),
    countIn(layout, merged.tree, conflicts, DIVIDER),
    countIn(layout, merged.tree, conflicts, OPENING),
  ]);
  // Such a line may also underline a heading, so only those beyond the two sides' own are markers.
  const ownDividers = (path: string): number => (dividersAtFirst.get(path) ?? 0) - (hunks.get(path) ?? 0);
  return conflicts.filter(
    (path) => markers.has(path) || (hunks.has(path) && (dividers.get(path) ?? 0) > ownDividers(path)),
  );
}
