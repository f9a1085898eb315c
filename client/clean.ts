// Finds what is no longer needed. Nothing that is the only copy of some work is ever among it.
import { existsSync, readdirSync } from 'node:fs';
import { messageOf } from '../activities/base/errors.ts';
import { inHome } from '../activities/base/settings/home.ts';
import { folderAt } from '../activities/git/address.ts';
import { readBranches } from '../activities/git/branches.ts';
import { hasWithheld } from '../activities/git/filters.ts';
import { userGit, workspaceGit } from '../activities/git/git.ts';
import { mirrorsFolder } from '../activities/git/mirror.ts';
import { treeAt } from '../activities/git/trees.ts';
import { isSomeoneElses, openWorkspace, readOwn } from '../activities/git/workspace.ts';
import { findMission, haveCommits, type Mission, stepsOf, updateMission } from '../activities/record/missions.ts';
import type { Db } from '../activities/record/tables.ts';
import { layoutOf, removeFolder, rootOf } from '../activities/sandbox/layout.ts';
import { branchOf } from '../workflows/status.ts';

export interface Leftover {
  kind: 'workspace' | 'branch' | 'cache';
  /** A folder, or a branch's name. */
  name: string;
  /** Why it can go, or why it stays. */
  why: string;
}

export interface Cleaned {
  removed: Leftover[];
  kept: Leftover[];
}

type Found = Leftover & { remove?(): Promise<unknown> };

export async function clean(db: Db, dryRun: boolean): Promise<Cleaned> {
  const cleaned: Cleaned = { removed: [], kept: [] };
  for (const { remove, ...leftover } of [...(await workspaces(db)), ...(await mergedBranches(db)), ...caches()]) {
    const failure = remove && !dryRun && (await remove().then(() => '', messageOf));
    (remove && !failure ? cleaned.removed : cleaned.kept).push({ ...leftover, why: failure || leftover.why });
  }
  return cleaned;
}

async function workspaces(db: Db): Promise<Found[]> {
  const found: Found[] = [];
  for (const id of existsSync(inHome('workspaces')) ? readdirSync(inHome('workspaces')) : []) {
    const mission = await findMission(db, id);
    if (mission && !mission.ended_at) continue;
    const why = mission
      ? await whyKeep(mission).catch((error) => `it cannot be checked: ${messageOf(error)}`)
      : 'the record does not know it';
    const remove = async (): Promise<void> => {
      if (!(await findMission(db, id))?.ended_at) throw new Error('its mission has been taken up again');
      await updateMission(db, id, { workspace: null });
      await removeFolder(rootOf(id));
    };
    found.push({
      kind: 'workspace',
      name: rootOf(id),
      ...(why ? { why } : { why: 'all its work is in the repository', remove }),
    });
  }
  return found;
}

async function whyKeep(mission: Mission): Promise<string | undefined> {
  const workspace = openWorkspace(mission);
  if (isSomeoneElses(mission) || (!workspace && readOwn(layoutOf(mission.id), 'workspace')))
    return 'the record does not know it';
  if (!workspace) return undefined;
  if (hasWithheld(workspace)) return 'it has files that could not be committed';
  for (const number of new Set([1, ...stepsOf(mission).flatMap(({ tree }) => tree ?? [])])) {
    const tree = treeAt(workspace, number);
    const changes =
      existsSync(tree.repo) && (await workspaceGit(tree)(['status', '--porcelain', '--ignore-submodules=all']));
    if (changes) return `it has work that is not on the branch: bishop continue ${mission.id}`;
  }
  return !haveCommits(stepsOf(mission)) || (await isInRepository(mission))
    ? undefined
    : 'it has commits that the repository lacks';
}

async function isInRepository(mission: Mission): Promise<boolean> {
  const { folder, load, tip, base } = await readBranches(mission);
  await load();
  const reachable = [tip, base?.tip].flatMap((commit) => (commit ? `^${commit}` : []));
  return userGit(folder)(['rev-list', '--max-count=1', `${mission.head}`, ...reachable]).then(
    (lacking) => !lacking,
    () => false,
  );
}

/** The branches of missions that are done, where the base has every commit. Those on a remote are the team's, and stay. */
async function mergedBranches(db: Db): Promise<Found[]> {
  const done = db.selectFrom('missions').where('state', '=', 'done');
  const found = new Map<string, Found>();
  for (const { repo, base_branch } of await done.select(['repo', 'base_branch']).distinct().execute()) {
    const folder = folderAt(repo);
    if (!folder || !existsSync(folder)) continue;
    const base = (await readBranches({ id: '', repo, base_branch }).catch(() => undefined))?.base;
    // That one might be removed too.
    if (!base || base.name.startsWith(branchOf(''))) continue;
    const git = userGit(folder);
    const merged = await git([
      'for-each-ref',
      `--merged=${base.tip}`,
      '--format=%(refname:lstrip=3) %(worktreepath)',
      'refs/heads/bishop',
    ]);
    for (const [, id = '', checkout] of merged.matchAll(/^(\S+) (.*)$/gm)) {
      const mission = await findMission(db, id);
      if (mission?.state !== 'done' || mission.repo !== repo || mission.base_branch !== base_branch) continue;
      const name = branchOf(id);
      const remove = (): Promise<string> => git(['branch', '--delete', '--force', name]);
      found.set(id, {
        kind: 'branch',
        name,
        ...(checkout ? { why: 'it is checked out' } : { why: `merged into ${base.name}, in ${folder}`, remove }),
      });
    }
  }
  return [...found.values()];
}

function caches(): Found[] {
  const name = mirrorsFolder();
  const why = 'copies of remote repositories, fetched again when needed';
  return existsSync(name) ? [{ kind: 'cache', name, why, remove: () => removeFolder(name) }] : [];
}
