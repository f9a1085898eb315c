// The commits that an exam is sat on. Each takes some files from a trial's work, and the tests from the real commit.
import { join } from 'node:path';
import { fields, nulSeparated, objectGit } from '../git/git.ts';
import { scratchCommit } from '../git/merge.ts';
import type { Layout } from '../sandbox/layout.ts';
import { isTestFile } from '../toolchains/test-changes.ts';

const TEST_DATA = /(^|\/)(_*fixtures?_*|test[_-]?(data|files|utils?|helpers?))\/|(^|\/)conftest\.py$|\.(snap|golden)$/i;

/** The tests, and what only they read. */
export const belongsToTests = (path: string): boolean => isTestFile(path) || TEST_DATA.test(path);

/** The real tests, with every other file from `code`, and then the paths in `extra` as that commit has them. */
export interface Sitting {
  code: string;
  extra?: { from: string; paths: string[] };
}

export async function commitFor(
  copy: Layout,
  { commit, parent }: { commit: string; parent: string },
  { code, extra }: Sitting,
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
