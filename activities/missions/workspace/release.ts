import { rmSync } from 'node:fs';
import { branchOf } from '../../../workflows/status.ts';
import { hasWithheld } from '../../git/filters.ts';
import { credentialFile } from '../../git/git.ts';
import { tipOf } from '../../git/remote-refs.ts';
import { restore } from '../../git/restore.ts';
import { clearLocks } from '../../git/work-tree.ts';
import { isSomeoneElses, openWorkspace, type Workspace } from '../../git/workspace.ts';
import { haveCommits, type RecordedStep, stepsOf } from '../../record/missions.ts';
import { findRound, readRounds } from '../../record/rounds.ts';
import { layoutOf, removeFolder } from '../../sandbox/layout.ts';
import { settleAtTheEnd } from '../calls/settling.ts';
import type { Lease } from '../lease.ts';
import type { Work } from '../leased.ts';
import { treeOf } from './trees.ts';

/** Removes the workspace of a mission that is over, unless it holds work that exists nowhere else. */
export const release: Work<'release'> = async (lease, { mission }) => {
  rmSync(credentialFile(layoutOf(mission)), { force: true });
  await settleAtTheEnd(lease, mission);
  const workspace = openWorkspace(lease.mission);
  const unfinished = stepsOf(lease.mission).flatMap((step) => {
    const tree = workspace && treeOf(workspace, step);
    return tree ? [{ step, tree }] : [];
  });
  for (const { step, tree } of unfinished) await undoCutOffChecks(lease, tree, step).catch(() => {});
  if (unfinished[0]) await lease.write({ workspace: unfinished[0].tree.repo });
  if (unfinished[0] || isSomeoneElses(lease.mission)) return {};
  if (workspace && !(await isSafeElsewhere(lease, workspace).catch(() => false))) return {};
  await lease.write({ workspace: null });
  await removeFolder(layoutOf(mission).root);
  return {};
};

/** A check that was cut off may have deleted or rewritten the coder's files. */
async function undoCutOffChecks({ db, mission }: Lease, tree: Workspace, step: RecordedStep): Promise<void> {
  const round = findRound(await readRounds(db, mission.id, step.id), { step: step.id, round: step.rounds });
  if (!round?.checksBegun || round.clone !== tree.clone) return;
  clearLocks(tree, branchOf(mission.id));
  await restore(tree);
}

async function isSafeElsewhere({ mission }: Lease, workspace: Workspace): Promise<boolean> {
  if (hasWithheld(workspace)) return false;
  return (
    !haveCommits(stepsOf(mission)) || mission.head === (await tipOf(workspace, mission.repo, branchOf(mission.id)))
  );
}
