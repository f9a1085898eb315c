// Puts an accepted step on the branch, as one commit: the very tree that was tested.
import type { Landing } from '../../../workflows/activities.ts';
import { branchOf } from '../../../workflows/status.ts';
import { Blocked } from '../../base/errors.ts';
import { bullets, lines } from '../../base/text/prose.ts';
import type { Briefing } from '../../crew/brief.ts';
import { commitMessage } from '../../crew/commit-message.ts';
import { conflictIssue, mergedIssue } from '../../crew/issues.ts';
import { isUrl } from '../../git/address.ts';
import { treeIn } from '../../git/diff.ts';
import { hasWithheld } from '../../git/filters.ts';
import { objectGit, workspaceGit } from '../../git/git.ts';
import { ciFilesChanged, push } from '../../git/push.ts';
import { commitTree } from '../../git/signing.ts';
import { markClean } from '../../git/trees.ts';
import { clearLocks } from '../../git/work-tree.ts';
import type { Workspace } from '../../git/workspace.ts';
import { testStateOf } from '../../record/checks.ts';
import { describeChecks } from '../../record/documents/checks.ts';
import { addEvent, decisionOn } from '../../record/events.ts';
import { flakyIn, isOnlyStepLeft } from '../../record/mission-record.ts';
import { type Mission, type MissionChange, stepAt, stepsOf, withStep } from '../../record/missions.ts';
import { criticalIn, type Round, roundAt, writeRound } from '../../record/rounds.ts';
import { isBroken } from '../../toolchains/checks/comparison.ts';
import { readBriefing } from '../calls/call.ts';
import { checkWork } from '../checks/checking.ts';
import type { Lease } from '../lease.ts';
import type { WorkspaceWork } from '../leased.ts';
import { catchUp, rebased, treeOf } from './trees.ts';

export const land: WorkspaceWork<'land'> = async (lease, workspace, { step, round }) => {
  const record = await readBriefing(lease);
  const isDone = stepAt(lease.mission, step).state === 'done';
  return {
    landing: isDone ? 'landed' : await tryToLand(lease, workspace, record, roundAt(record.rounds, { step, round })),
  };
};

async function tryToLand(lease: Lease, workspace: Workspace, record: Briefing, played: Round): Promise<Landing> {
  const { db, mission } = lease;
  const { step } = played;
  const failed = criticalIn(played).length > 0;
  const waiver = failed ? await decisionOn(db, mission.id, { reason: 'stuck', step }) : undefined;
  if (failed && (!waiver?.accept || !waiver.question?.acceptable)) return 'refused';
  const tree = played.clone === workspace.clone && treeOf(workspace, stepAt(mission, step));
  if (!tree) return failed ? 'refused' : 'again';
  if (!played.review) return 'again';

  const round =
    stepAt(mission, step).base === record.head ? played : await checkMerged(lease, workspace, tree, record, played);
  if (criticalIn(round).length > criticalIn(played).length) return 'refused';
  if (!failed && owesLastReview(record, round)) {
    const again = { ...round, last: true, review: undefined, earlierReview: round.review };
    await lease.write({}, (tx) => writeRound(tx, mission.id, again));
    return 'again';
  }
  if (!(await isCiApproved(lease, tree, stepAt(mission, step).merge?.tree ?? record.head, round))) return 'sent back';
  await commit(lease, tree, record.head, { ...round, waivedBy: waiver?.by });
  return 'landed';
}

/** Of steps that were reviewed side by side none was the last, so the one that lands last is proved and reviewed as that. */
const owesLastReview = (record: Briefing, round: Round): boolean =>
  !round.last && !round.review?.replan && isOnlyStepLeft(record.status.steps, round.step);

/** Merges in what has landed since the step began, and checks that. What goes wrong is a new issue of its round. */
async function checkMerged(
  lease: Lease,
  workspace: Workspace,
  tree: Workspace,
  record: Briefing,
  round: Round,
): Promise<Round> {
  const { id: mission } = lease.mission;
  const { launch } = record;
  const place = { step: round.step, round: round.round };
  const { base, conflicts, tree: merged } = await catchUp(lease, tree, round, launch);
  const subject = { work: merged, base, fresh: false, flaky: flakyIn(record) };
  const bench = { lease, workspace, tree, launch, place };
  const checks = conflicts.length ? undefined : await checkWork(bench, subject);

  // What the human has accepted as failing is no news.
  const waived = round.checks?.results.filter(isBroken).map(({ name }) => name);
  const broken = checks?.results.filter(({ name, standing }) => standing === 'broken' && !waived?.includes(name)) ?? [];
  const issue = conflicts.length
    ? conflictIssue(round.step, conflicts)
    : broken.length
      ? mergedIssue(round.step, broken)
      : undefined;
  const review = round.review && { ...round.review, issues: [...round.review.issues, ...(issue ? [issue] : [])] };
  const checked = { ...round, tree: merged, asCoded: round.asCoded ?? round.tree, conflicts, checks, review };
  await lease.write(
    (row) => rebased(row, round.step, base),
    async (tx) => {
      await writeRound(tx, mission, checked);
      const text = lines('Merged with the steps that have landed.', checks?.results.length && describeChecks(checks));
      await addEvent(tx, mission, {
        ...place,
        ...(issue ? { kind: 'unmerged', text: `Round failed. ${issue.summary}` } : { kind: 'tested', text }),
      });
    },
  );
  return checked;
}

async function isCiApproved({ db, mission }: Lease, tree: Workspace, head: string, round: Round): Promise<boolean> {
  const ciFiles = isUrl(mission.repo) ? await ciFilesChanged(objectGit(tree), head, round.tree) : [];
  if (!ciFiles.length) return true;
  const decision = await decisionOn(db, mission.id, { reason: 'workspace', step: round.step });
  if (decision) return !!decision.accept;
  const risk = `Step ${round.step} changes CI configuration, which would run with the repository's secrets once pushed:`;
  throw new Blocked('workspace', lines(risk, bullets(ciFiles), 'Accept it, or say what to change.'), {
    acceptable: true,
  });
}

/** A step that changes nothing makes no commit. */
async function commit(lease: Lease, tree: Workspace, head: string, round: Round): Promise<void> {
  const { id: mission, repo } = lease.mission;
  const { title, commit: made, merge } = stepAt(lease.mission, round.step);
  const branch = branchOf(mission);
  let hash: string | undefined;
  if (merge || round.tree !== (await treeIn(tree, head))) {
    const parents = merge ? [head, merge.commit] : [head];
    const message = commitMessage(mission, title, round);
    hash = made ?? (await commitTree(objectGit(tree), tree.commitConfig, round.tree, parents, message));
    // Recorded before the push, so that a retry pushes this same commit, and a host that has lost the lease pushes nothing.
    const doing = { step: round.step, round: round.round, text: 'pushing' };
    await lease.announce(doing, (row) => withStep(row, round.step, { commit: hash }));
    const unclosed = stepsOf(lease.mission).filter(({ state }) => state !== 'done');
    const replaceable = unclosed.flatMap(({ commit, lostCommit }) => [commit ?? [], lostCommit ?? []].flat());
    await push(tree, repo, branch, hash, { replaceable, signal: lease.signal });
    clearLocks(tree, branch);
    await workspaceGit(tree)(['update-ref', 'HEAD', hash]);
  }
  await closeStep(lease, round, hash);
  if (!hasWithheld(tree)) markClean(tree, hash ?? head);
}

/** Records that a step's commit is on the branch, which frees its work tree. */
export async function closeStep(lease: Lease, round: Round, commit: string | undefined): Promise<void> {
  const { id: mission } = lease.mission;
  const { title } = stepAt(lease.mission, round.step);
  const landedAs = stepsOf(lease.mission).filter(({ state }) => state === 'done').length + 1;
  const waived = round.waivedBy ? criticalIn(round) : [];
  const text = lines(
    commit ? `Committed ${commit.slice(0, 10)}: ${title}` : `Accepted, with nothing to commit: ${title}`,
    ...waived.map(({ id, summary }) => `Waived by ${round.waivedBy}: ${id} ${summary}`),
  );
  const change = (row: Mission): MissionChange => ({
    ...withStep(row, round.step, { state: 'done', commit, tree: undefined, clone: undefined, base: undefined }),
    head: commit ?? row.head,
    tests: testStateOf(round.checks?.results),
  });
  await lease.write(change, async (tx) => {
    await writeRound(tx, mission, { ...round, landedAs });
    await addEvent(tx, mission, { step: round.step, round: round.round, kind: 'committed', text });
  });
}
