// The real commit's tests, and the commits that put them beside other code.
import { basename, join } from 'node:path';
import { changedPaths, pathsIn } from '../git/files.ts';
import { fields, type Git, nulSeparated, objectGit } from '../git/git.ts';
import { scratchCommit } from '../git/merge.ts';
import type { Layout } from '../sandbox/layout.ts';
import { canChangeWhatRuns, isTestFile } from '../toolchains/checks/test-changes.ts';

const TEST_DATA = /(^|\/)(_*fixtures?_*|test[_-]?(data|files|utils?|helpers?))\/|(^|\/)conftest\.py$|\.(snap|golden)$/i;

/** The tests, and what only they read. */
export const belongsToTests = (path: string): boolean => isTestFile(path) || TEST_DATA.test(path);

/** A new test that runs only because the commit lists it in a build file, as no crew would know to. */
export async function testListedByName(git: Git, parent: string, commit: string): Promise<string | undefined> {
  const changed = await changedPaths(git, parent, commit);
  const lists = changed.filter((path) => canChangeWhatRuns(path) && !belongsToTests(path));
  if (!lists.length) return undefined;
  const existing = new Set(await pathsIn(git, parent));
  const patch = await git(['--literal-pathspecs', 'diff-tree', '-r', '--unified=0', parent, commit, '--', ...lists]);
  const added = (patch.match(/^\+(?!\+\+ ).*/gm) ?? []).join('\n');
  return changed.find((path) => isTestFile(path) && !existing.has(path) && added.includes(basename(path)));
}

/** The real tests, with every other file from `code`, and then the paths in `extra` as that commit has them. */
export interface Mix {
  code: string;
  extra?: { from: string; paths: string[] };
}

export async function withRealTests(
  copy: Layout,
  { commit, parent }: { commit: string; parent: string },
  { code, extra }: Mix,
): Promise<string> {
  const git = objectGit(copy);
  // Entries travel as Latin-1, which keeps the bytes of their paths.
  const pathOf = (entry: string): string => `${Buffer.from(entry.slice(entry.indexOf('\t') + 1), 'latin1')}`;
  const entriesOf = async (tree: string, isTaken: (path: string) => boolean): Promise<string[]> =>
    fields((await git.bytes(['ls-tree', '-r', '-z', '--full-tree', tree])).toString('latin1')).filter((entry) =>
      isTaken(pathOf(entry)),
    );
  const extraPaths = new Set(extra?.paths);
  // Of two entries for one path, the later stands.
  const entries = [
    ...(await entriesOf(code, (path) => !belongsToTests(path) && !extraPaths.has(path))),
    ...(extra ? await entriesOf(extra.from, (path) => extraPaths.has(path)) : []),
    ...(await entriesOf(commit, belongsToTests)),
  ];
  const env = { GIT_INDEX_FILE: join(copy.own, 'tests-index') };
  await git(['read-tree', '--empty'], { env });
  await git(['update-index', '-z', '--index-info'], { env, input: nulSeparated(entries) });
  return scratchCommit(copy, await git(['write-tree'], { env }), parent);
}
