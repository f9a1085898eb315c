import { basename } from 'node:path';
import { count, lines } from '../../base/text/prose.ts';
import type { Briefing } from '../../crew/brief.ts';
import { asPlanned, lastReviewHandIn } from '../../crew/criteria.ts';
import { ReviewHandIn } from '../../crew/hand-ins.ts';
import { harnessIssues, identify } from '../../crew/issues.ts';
import { filesPlannedFor, isCommon } from '../../crew/planned-files.ts';
import { reviewerTask } from '../../crew/tasks/reviewer.ts';
import { diffOf, presentDiff } from '../../git/diff.ts';
import { type Merged, stillConflicted } from '../../git/merge.ts';
import type { Workspace } from '../../git/workspace.ts';
import { roundsOf } from '../../record/mission-record.ts';
import { stepAt } from '../../record/missions.ts';
import { plansMade, readPlanning } from '../../record/planning.ts';
import { criticalIn, issueLine, labelOf, type Review, type Round, roundAt, writeRound } from '../../record/rounds.ts';
import { index } from '../../record/search.ts';
import { testChangesIn } from '../../toolchains/checks/test-changes.ts';
import { addedPackages } from '../../toolchains/dependencies/changes.ts';
import type { Lease } from '../lease.ts';
import type { WorkspaceWork } from '../leased.ts';
import { treeOf } from '../workspace/trees.ts';
import { callRole, handInOrBlock, readBriefing } from './call.ts';

export const reviewer: WorkspaceWork<'reviewer'> = async (lease, workspace, { mission, ...place }) => {
  const briefing = await readBriefing(lease);
  const round = roundAt(briefing.rounds, place);
  const tree = treeOf(workspace, stepAt(lease.mission, round.step));
  const review = round.review ?? (tree && (await callReviewer(lease, tree, briefing, round)));
  if (!review) return { reason: 'host' };

  const reviews = [review, ...roundsOf(briefing, round.step).map((played) => played.review)];
  const asked = reviews.flatMap((one) => one?.replan?.revision ?? []);
  const replan = asked.length > 0 && Math.max(...asked) >= (await plansMade(lease.db, mission));
  return { critical: criticalIn({ ...round, review }).length, replan };
};

async function callReviewer(lease: Lease, tree: Workspace, briefing: Briefing, round: Round): Promise<Review> {
  const { id: mission, repository } = lease.mission;
  const { step, earlierReview } = round;
  const { base = briefing.head, merge } = stepAt(lease.mission, step);
  const earlier = roundsOf(briefing, step).filter((played) => played.round < round.round);
  const files = await diffOf(tree, merge?.tree ?? base, round.tree);
  const testChanges = await testChangesIn(tree, files, briefing.launch.test);
  const packages = await addedPackages(tree, merge?.tree ?? base, round.tree);
  const said = [...earlier, round].map(({ summary, noChangeReason }) => lines(summary, noChangeReason)).join('\n');
  const isTouched = (path: string): boolean => files.some((file) => [file.path, file.from].includes(path));
  const raised = harnessIssues(round, {
    unsettled: (merge?.unmarked ?? []).filter((path) => !isTouched(path) && !said.includes(basename(path))),
    changed: files.length > 0 || !!merge,
    conflicted: await conflictedIn(tree, round, [...earlier, merge]),
  });
  const planned = briefing.plan?.criteria ?? [];
  // A diff shows a new file whole, but only a few lines around a change to an old one.
  const isWorthShowing = (path: string): boolean => {
    const change = files.find((file) => file.path === path)?.change;
    return change ? change === 'changed' : isCommon(briefing.plan, path);
  };
  const { result, close } = await callRole(lease, tree, briefing, {
    role: 'reviewer',
    key: `review ${step}.${round.round} in clone ${tree.clone}${earlierReview ? ', as the last' : ''}`,
    step,
    round: round.round,
    doing: 'reviewing',
    reading: { tree: round.tree, paths: filesPlannedFor(briefing.plan, step).filter(isWorthShowing) },
    evidence: round.screenshots,
    handIn: round.last ? lastReviewHandIn(planned) : ReviewHandIn,
    async task() {
      const diff = presentDiff(tree, files);
      const between = async (name: string, from: string, to: string): Promise<string> =>
        presentDiff(tree, await diffOf(tree, from, to, name), name);
      const last = earlier.findLast(({ clone }) => clone === tree.clone);
      const { asCoded = round.tree } = round;
      const sinceLast = last && (last.tree === asCoded ? '' : await between('round', last.tree, asCoded));
      const { base: start } = briefing.launch;
      const earlierSteps = round.last && base !== start ? await between('mission', start, base) : undefined;
      return reviewerTask(briefing, round, { diff, sinceLast, earlierSteps, testChanges, packages, raised });
    },
  });
  const handIn = handInOrBlock('reviewer', result);

  const criteria = round.last ? asPlanned(handIn.criteria ?? [], planned) : undefined;
  const unmet = (criteria ?? [])
    .filter(({ met }) => met === false)
    .map(
      ({ criterion, evidence }) =>
        ({ severity: 'critical', summary: `Criterion not met: ${criterion} ${evidence}`.trim() }) as const,
    );
  const known = [...earlier.map(({ review }) => review), earlierReview].flatMap((review) => review?.issues ?? []);
  const found = identify([...handIn.issues, ...unmet], known, step);
  const why = handIn.replan?.trim();
  const planning = why && (await readPlanning(lease.db, mission));
  const review: Review = {
    issues: [...raised, ...found],
    criteria,
    testChanges,
    packages,
    files: files.map(({ path }) => path),
    // A plan that is under way already has its brief, so the request is for the one after it.
    replan: planning ? { why, revision: planning.made + Number(planning.isUnderWay) } : undefined,
  };

  await close({ kind: 'reviewed', text: describeReview(review) }, {}, async (tx) => {
    await writeRound(tx, mission, { ...round, review });
    for (const { id, severity, summary } of found.filter((issue) => !known.some(({ id }) => id === issue.id))) {
      await index(tx, { kind: 'issue', mission, repository, title: `${id} (${severity})`, body: summary });
    }
  });
  return review;
}

/** The files of a round's work that have markers left from any of the step's merges. */
async function conflictedIn(tree: Workspace, round: Round, merges: (Partial<Merged> | undefined)[]): Promise<string[]> {
  const found = new Set<string>();
  for (const { tree: made, conflicts } of merges.flatMap((merge) => merge ?? [])) {
    if (!made || !conflicts) continue;
    for (const path of await stillConflicted(tree, round.tree, { tree: made, conflicts })) found.add(path);
  }
  return [...found];
}

function describeReview({ issues, replan }: Review): string {
  const critical = issues.filter(({ severity }) => severity === 'critical').length;
  return lines(
    critical ? `Round failed, with ${count(critical, 'critical issue')}.` : 'Round passed.',
    ...issues.map((issue) => issueLine({ ...issue, id: labelOf(issue.id) })),
    replan && `Calls for a new plan: ${replan.why}`,
  );
}
