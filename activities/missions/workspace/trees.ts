// Gives each step a work tree of its own, and keeps it in step with the mission's branch.
import { branchOf } from '../../../workflows/status.ts';
import { lines, tail } from '../../base/text/prose.ts';
import { hasWithheld } from '../../git/filters.ts';
import { workspaceGit } from '../../git/git.ts';
import { type Merged, mergeOnto } from '../../git/merge.ts';
import { adoptSetup } from '../../git/restore.ts';
import { createTree, isCleanAt, markClean, markUsed, moveTo, treeAt } from '../../git/trees.ts';
import type { Workspace } from '../../git/workspace.ts';
import { isOnlyStepLeft } from '../../record/mission-record.ts';
import {
  type Mission,
  type MissionChange,
  type RecordedStep,
  stepAt,
  stepsOf,
  withStep,
} from '../../record/missions.ts';
import { type Round, writeRound } from '../../record/rounds.ts';
import { fetchUpdate } from '../../toolchains/dependencies/update.ts';
import type { Launch } from '../../toolchains/survey.ts';
import type { Lease } from '../lease.ts';
import { checkStep } from '../limits/limits.ts';
import { remark } from '../remark.ts';
import { beginMerge } from './sending-back.ts';

/** The lowest number that no unfinished step has, so that a tree is used again, with its caches, before another is made. */
function freeTree(mission: Mission): number {
  const taken = stepsOf(mission).map(({ tree }) => tree);
  let number = 1;
  while (taken.includes(number)) number += 1;
  return number;
}

/** The tree that a step's work is in, unless that was lost with an earlier workspace. */
export const treeOf = (workspace: Workspace, { tree, clone }: RecordedStep): Workspace | undefined =>
  tree && clone === workspace.clone ? treeAt(workspace, tree) : undefined;

/** A free tree at the head of the branch, for the orchestrator to read. No step begins while it plans. */
export const spareTree = (lease: Lease, workspace: Workspace, launch: Launch): Promise<Workspace> =>
  atHead(lease, workspace, freeTree(lease.mission), launch, lease.mission.head ?? launch.base);

/** The step's tree. A step that has none begins here, from the head of the branch. */
export async function claimTree(lease: Lease, workspace: Workspace, id: number, launch: Launch): Promise<Workspace> {
  const own = treeOf(workspace, stepAt(lease.mission, id));
  if (own) return own;
  await lease.write((mission) => {
    const { tree } = stepAt(mission, id);
    if (!tree) checkStep(mission, launch.limits, id);
    return withStep(mission, id, { tree: tree ?? freeTree(mission) });
  });
  const base = lease.mission.head ?? launch.base;
  const tree = await atHead(lease, workspace, stepAt(lease.mission, id).tree ?? 1, launch, base);
  markUsed(tree);
  const merge = await beginMerge(lease, workspace, tree, id);
  if (merge?.tree && !merge.conflicts?.length) await installChanges(lease, tree, launch, base, merge.tree);
  await lease.write((mission) => ({
    ...withStep(mission, id, { base, clone: workspace.clone }),
    workspace: tree.repo,
  }));
  return tree;
}

async function atHead(
  lease: Lease,
  workspace: Workspace,
  number: number,
  launch: Launch,
  head: string,
): Promise<Workspace> {
  const tree = treeAt(workspace, number);
  if (isCleanAt(tree, head)) return tree;
  await createTree(workspace, tree);
  markUsed(tree);
  const before = await workspaceGit(tree)(['rev-parse', 'HEAD']);
  await moveTo(tree, branchOf(lease.mission.id), head);
  await installChanges(lease, tree, launch, before, head);
  markClean(tree, head);
  return tree;
}

/** Merges the steps that have landed into a round's work. Nothing is recorded, and doing it again gives the same. */
export async function catchUp(
  lease: Lease,
  tree: Workspace,
  round: Round,
  launch: Launch,
): Promise<Merged & { base: string }> {
  const { base = launch.base } = stepAt(lease.mission, round.step);
  const onto = lease.mission.head ?? launch.base;
  await lease.announce({ step: round.step, round: round.round, text: 'merging with the steps that have landed' });
  const merged = await mergeOnto(tree, branchOf(lease.mission.id), { base, work: round.tree, onto });
  if (!merged.conflicts.length) await installChanges(lease, tree, launch, base, onto);
  return { ...merged, base: onto };
}

/**
 * Merges before a round is checked and reviewed, so that neither has to be done again when it lands. A conflict is left
 * for then, since the review may still have something to say of the work as it is.
 */
export async function catchUpEarly(lease: Lease, tree: Workspace, round: Round, launch: Launch): Promise<Round> {
  const { id: mission, head } = lease.mission;
  const { base = launch.base, merge } = stepAt(lease.mission, round.step);
  if (base === head || merge || round.checks || hasWithheld(tree)) return round;
  const merged = await catchUp(lease, tree, round, launch);
  if (merged.conflicts.length) {
    await mergeOnto(tree, branchOf(mission), { base, work: round.tree, onto: base });
    return round;
  }
  const last = lease.mission.head === merged.base && isOnlyStepLeft(stepsOf(lease.mission), round.step);
  const caughtUp = { ...round, tree: merged.tree, asCoded: round.asCoded ?? round.tree, last };
  await lease.write(
    (row) => rebased(row, round.step, merged.base),
    (tx) => writeRound(tx, mission, caughtUp),
  );
  return caughtUp;
}

/** A step that has landed may have added a package in its own tree. */
export async function installChanges(
  lease: Lease,
  tree: Workspace,
  launch: Launch,
  from: string,
  to: string,
): Promise<void> {
  const { unfetched, install } = await fetchUpdate(lease, tree, launch, from, to);
  if (!install) return;
  const { passed, output } = await install();
  await lease.confirm();
  await adoptSetup(tree);
  if (!passed)
    await remark(
      lease,
      lines('The packages that an earlier step added could not be installed.', tail(output, 600), unfetched),
    );
}

/** The change to a mission that records a step's new base. A commit that was made on the old one is given up. */
export function rebased(mission: Mission, id: number, base: string): MissionChange {
  const { commit, lostCommit } = stepAt(mission, id);
  return withStep(mission, id, { base, commit: undefined, lostCommit: commit ?? lostCommit });
}
