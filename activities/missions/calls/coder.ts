import type { Place } from '../../../workflows/activities.ts';
import { type Coder, NAMES } from '../../../workflows/crew.ts';
import { branchOf } from '../../../workflows/status.ts';
import { lines, oneLine } from '../../base/text/prose.ts';
import type { Transcript } from '../../conversation/transcript.ts';
import { type Briefing, instructionsOf } from '../../crew/brief.ts';
import { WorkHandIn } from '../../crew/hand-ins.ts';
import { filesPlannedFor } from '../../crew/planned-files.ts';
import { coderTask } from '../../crew/tasks/coder.ts';
import { diffOf, presentDiff } from '../../git/diff.ts';
import { snapshot } from '../../git/snapshot.ts';
import type { Intent } from '../../git/strays.ts';
import { clearLocks } from '../../git/work-tree.ts';
import type { Workspace } from '../../git/workspace.ts';
import { findCall } from '../../record/calls.ts';
import { checksAt, isOnlyStepLeft, roundsOf } from '../../record/mission-record.ts';
import { stepAt, stepsOf, withStep } from '../../record/missions.ts';
import { criticalIn, findRound, type Round, writeRound } from '../../record/rounds.ts';
import type { Lease } from '../lease.ts';
import type { WorkspaceWork } from '../leased.ts';
import { catchUp, claimTree, rebased } from '../workspace/trees.ts';
import { callRole, readBriefing } from './call.ts';
import { keepScreenshots } from './screenshots.ts';

export const coder =
  (role: Coder): WorkspaceWork<Coder> =>
  async (lease, workspace, { mission, step, round }) => {
    const place = { step, round };
    const before = await readBriefing(lease);
    if (isCoded(before, workspace, place)) return {};
    const key = `code ${step}.${round} in clone ${workspace.clone}`;
    const tree = await claimTree(lease, workspace, step, before.launch);
    if (!(await findCall(lease.db, mission, key))) await beginRound(lease, tree, before, place);

    const briefing = await readBriefing(lease);
    const { base = briefing.head, merge } = stepAt(lease.mission, step);
    const last = roundsOf(briefing, step).findLast((played) => played.round < round);
    const kept = last?.clone === tree.clone ? last : undefined;
    const start = merge?.tree ?? base;
    const { result, transcript, close } = await callRole(lease, tree, briefing, {
      role,
      key,
      ...place,
      doing: round > 1 ? 'fixing' : 'coding',
      handIn: WorkHandIn,
      reading: { tree: kept?.tree ?? start, paths: filesPlannedFor(briefing.plan, step) },
      async task() {
        const diff = kept && presentDiff(tree, await diffOf(tree, start, kept.tree));
        return coderTask(briefing, place, { diff, checks: checksAt(briefing, base), settings: lease.settings });
      },
    });

    await lease.confirm();
    clearLocks(tree, branchOf(mission));
    const stopped = 'stopped' in result ? `${NAMES[role]} ${result.stopped}, and was stopped.` : undefined;
    const work: WorkHandIn = 'handIn' in result ? result.handIn : { summary: stopped ?? '' };
    const played: Round = {
      ...place,
      ...(await snapshot(tree, intentOf(briefing, step, transcript, work), kept?.unclaimed)),
      message: wordingOf(work, kept, !!stopped),
      coder: role,
      clone: tree.clone,
      summary: work.summary,
      assumptions: work.assumptions?.filter((text) => text.trim()) ?? [],
      replies: work.replies ?? [],
      screenshots: await keepScreenshots(lease.db, transcript, place),
      noChangeReason: work.no_change_reason?.trim() || undefined,
      replan: work.replan?.trim() || undefined,
      stopped,
      last: lease.mission.head === base && isOnlyStepLeft(stepsOf(lease.mission), step),
    };
    await close({ kind: 'coded', text: describeWork(played) }, {}, (tx) => writeRound(tx, mission, played));
    return {};
  };

/** Work that was lost with its workspace is done again, unless its round has already been decided. */
function isCoded({ rounds, status }: Briefing, { clone }: Workspace, place: Place): boolean {
  const round = findRound(rounds, place);
  const isDone = status.steps.some(({ id, state }) => id === place.step && state === 'done');
  return !!round && (round.clone === clone || isDone || criticalIn(round).length > 0);
}

/** A fix round first takes in the steps that have landed meanwhile, which a new plan may have made it need. */
async function beginRound(lease: Lease, tree: Workspace, briefing: Briefing, { step, round }: Place): Promise<void> {
  const last = roundsOf(briefing, step).findLast((played) => played.round < round);
  if (last?.clone === tree.clone && stepAt(lease.mission, step).base !== lease.mission.head) {
    const { base, ...merged } = await catchUp(lease, tree, last, briefing.launch);
    const conflicts = [...new Set([...(last.conflicts ?? []), ...merged.conflicts])];
    await lease.write(
      (mission) => rebased(mission, step, base),
      (tx) => writeRound(tx, lease.mission.id, { ...last, tree: merged.tree, conflicts }),
    );
  }
  await lease.write((mission) => withStep(mission, step, { state: 'running', rounds: round }));
}

const describeWork = ({ summary, noChangeReason, replan, assumptions, ignored }: Round): string =>
  lines(
    summary,
    noChangeReason && `No change: ${noChangeReason}`,
    replan && `Asks for a new plan: ${replan}`,
    ...assumptions.map((text) => `Assumed: ${text}`),
    ...ignored.map((text) => `Not committed: ${text}`),
  );

/** A fix round's summary is about the fix, so the step's first one is its commit's body until a coder rewords that. */
function wordingOf(
  { summary, commit_subject, commit_body }: WorkHandIn,
  kept: Round | undefined,
  stopped: boolean,
): Round['message'] {
  if (stopped) return kept?.message;
  return {
    subject: oneLine(commit_subject ?? '', 120) || kept?.message?.subject,
    body: commit_body?.trim() || (kept?.noChangeReason ? undefined : kept?.message?.body) || summary,
  };
}

export function intentOf(briefing: Briefing, step: number, { entries }: Transcript, { summary }: WorkHandIn): Intent {
  const uses = entries
    .flatMap((entry) => (entry.kind === 'reply' ? entry.content : []))
    .filter((block) => block.type === 'tool_use');
  const given = (field: string, ...tools: string[]): string[] =>
    uses
      .flatMap(({ name, input }) => (tools.includes(name) ? [(input as Record<string, unknown> | null)?.[field]] : []))
      .filter((value): value is string => typeof value === 'string' && !value.includes('\0'));
  return {
    written: given('file_path', 'write', 'edit'),
    commands: given('command', 'bash').join('\n'),
    summary,
    lineEndings: /line.?endings?|carriage.returns?|\^M\b|\\r\b|\b((cr)?lf|eol|dos2unix|unix2dos)\b/i.test(
      `${instructionsOf(briefing, step)} ${summary}`,
    ),
  };
}
