// Copies of the user's repository that end at one commit, and the commits that are made in them to be tested.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { isUrl } from '../git/address.ts';
import { lastTrustedCommit } from '../git/authorship.ts';
import { createClone, fetchCommit, fetchLargeFiles } from '../git/clone.ts';
import { fields, nulSeparated, objectGit } from '../git/git.ts';
import { scratchCommit } from '../git/merge.ts';
import { openSource } from '../git/source.ts';
import type { Layout } from '../sandbox/layout.ts';
import { isTestFile } from '../toolchains/test-changes.ts';

/** Fills an empty layout with a ref's history. It is fetched, so no later object comes with it. Gives the commit. */
export async function copyUpTo(copy: Layout, repo: string, ref: string, signal: AbortSignal): Promise<string> {
  await createClone(copy, 'unused', ref);
  const commit = await fetchCommit(copy, repo, ref, signal);
  await fetchLargeFiles(copy, repo, commit, commit, signal);
  // These two branches tell set-up which commits the user stands behind, as the original's would.
  const trusted = await lastTrustedCommit(copy, repo, commit, signal);
  if (trusted) await objectGit(copy)(['update-ref', 'refs/heads/main', trusted]);
  await objectGit(copy)(['update-ref', 'refs/heads/bishop/base', commit]);
  const submodules = !isUrl(repo) && join((await openSource(repo)).gitDir, 'modules');
  if (submodules && existsSync(submodules)) symlinkSync(submodules, join(copy.repo, '.git/modules'));
  return commit;
}

/** A commit on the parent that has the test files of the real commit, and all else from `work`. */
export async function withRealTests(
  copy: Layout,
  work: string,
  { commit, parent }: { commit: string; parent: string },
): Promise<string> {
  const git = objectGit(copy);
  const entriesOf = async (tree: string, tests: boolean): Promise<string[]> =>
    fields((await git.bytes(['ls-tree', '-r', '-z', '--full-tree', tree])).toString('latin1')).filter(
      (entry) => isTestFile(entry.slice(entry.indexOf('\t') + 1)) === tests,
    );
  const env = { GIT_INDEX_FILE: join(copy.own, 'tests-index') };
  const input = nulSeparated([...(await entriesOf(work, false)), ...(await entriesOf(commit, true))]);
  await git(['read-tree', '--empty'], { env });
  await git(['update-index', '-z', '--index-info'], { env, input });
  return scratchCommit(copy, await git(['write-tree'], { env }), parent);
}
