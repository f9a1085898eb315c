// Whether a mission's branch would still merge, now that its base may have moved.

import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Branches } from './branches.ts';
import { fields, userGit } from './git.ts';

/** How the base has moved since the mission's branch last had all of it. */
export interface Drift {
  branch: string;
  /** Its commits that the mission's branch lacks. */
  commits: number;
  /** It already has all of the mission's work. */
  merged: boolean;
  /** Null where git cannot tell, as before version 2.38. */
  conflicts: string[] | null;
}

/** Nothing, if the branch has all of its base. `held` are commits that it is known to have, which saves a fetch. */
export async function driftOf(branches: Branches, held: string[]): Promise<Drift | undefined> {
  const { folder, tip, base } = branches;
  if (!tip || !base || held.includes(base.tip)) return undefined;
  await branches.load();
  const counted = await userGit(folder)(['rev-list', '--left-right', '--count', `${base.tip}...${tip}`]);
  const [commits = 0, ahead = 0] = counted.split('\t').map(Number);
  if (!ahead) return { branch: base.name, commits, merged: true, conflicts: [] };
  if (!commits) return undefined;
  const trial = await tryMerge(folder, base.tip, tip).catch(() => ({ merged: false, conflicts: null }));
  return { branch: base.name, commits, ...trial };
}

/** Writes only to a scratch folder, and reads no work tree, whose attributes could name a merge driver. */
async function tryMerge(folder: string, base: string, tip: string): Promise<Pick<Drift, 'merged' | 'conflicts'>> {
  const found = await userGit(folder)(['rev-parse', '--path-format=absolute', '--git-common-dir', `${base}^{tree}`]);
  const [gitDir = '', baseTree] = found.split('\n');
  const merge = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', base, tip];
  await using scratch = await mkdtempDisposable(join(tmpdir(), 'bishop-merge-'));
  const env = {
    GIT_DIR: gitDir,
    GIT_WORK_TREE: scratch.path,
    GIT_INDEX_FILE: join(scratch.path, 'no-index'),
    GIT_OBJECT_DIRECTORY: scratch.path,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(gitDir, 'objects')),
  };
  const [tree, ...conflicts] = fields(await userGit(scratch.path)(merge, { env, alsoFine: 1 }));
  if (!tree) return { merged: false, conflicts: null };
  // After a squash, the base has the work and none of its commits.
  return { merged: tree === baseTree && !conflicts.length, conflicts };
}
