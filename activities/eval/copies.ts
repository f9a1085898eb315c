// Copies of the user's repository that end at one commit.
import { existsSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { isUrl } from '../git/address.ts';
import { lastTrustedCommit } from '../git/authorship.ts';
import { createClone, fetchCommit } from '../git/clone.ts';
import { objectGit } from '../git/git.ts';
import { adoptLfs, fetchLargeFiles } from '../git/lfs.ts';
import { openSource } from '../git/source.ts';
import type { Layout } from '../sandbox/layout.ts';

/** Fills an empty layout with a ref's history. It is fetched, so no later object comes with it. Gives the commit. */
export async function copyUpTo(copy: Layout, repo: string, ref: string, signal: AbortSignal): Promise<string> {
  await createClone(copy, 'unused', ref);
  const commit = await fetchCommit(copy, repo, ref, signal);
  await adoptLfs(copy, commit);
  await fetchLargeFiles(copy, repo, commit, signal);
  // These two branches tell set-up which commits the user stands behind, as the original's would.
  const trusted = await lastTrustedCommit(copy, repo, commit, signal);
  if (trusted) await objectGit(copy)(['update-ref', 'refs/heads/main', trusted]);
  await objectGit(copy)(['update-ref', 'refs/heads/bishop/base', commit]);
  const submodules = !isUrl(repo) && join((await openSource(repo)).gitDir, 'modules');
  if (submodules && existsSync(submodules)) symlinkSync(submodules, join(copy.repo, '.git/modules'));
  return commit;
}
