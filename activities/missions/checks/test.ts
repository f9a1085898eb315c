// A round's checks and hooks. The last round's run on a fresh checkout, and so are the mission's proof.
import { branchOf } from '../../../workflows/status.ts';
import type { Briefing } from '../../crew/brief.ts';
import { commitMessage } from '../../crew/commit-message.ts';
import { treeIn } from '../../git/diff.ts';
import { restore } from '../../git/restore.ts';
import { dropLeftovers } from '../../git/snapshot.ts';
import { clearLocks } from '../../git/work-tree.ts';
import { describeChecks } from '../../record/documents/checks.ts';
import { addEvent } from '../../record/events.ts';
import { excusedIn, flakyIn } from '../../record/mission-record.ts';
import { stepAt } from '../../record/missions.ts';
import { type Round, roundAt, writeRound } from '../../record/rounds.ts';
import { type CheckResult, isBroken, type JudgedCheck, judge } from '../../toolchains/checks/comparison.ts';
import { hasHooks, preCommitBefore, runHooks } from '../../toolchains/hooks/hooks.ts';
import { readBriefing } from '../calls/call.ts';
import type { WorkspaceWork } from '../leased.ts';
import { catchUpEarly, treeOf } from '../workspace/trees.ts';
import { type Bench, checkOutFresh, inSandbox } from './check-runs.ts';
import { checkWork } from './checking.ts';

export const test: WorkspaceWork<'test'> = async (lease, workspace, { mission, step, round: number }) => {
  const place = { step, round: number };
  const record = await readBriefing(lease);
  const round = roundAt(record.rounds, place);
  if (round.review || (round.checks && (round.checks.fresh || !round.last))) return outcomeOf(round);
  const tree = treeOf(workspace, stepAt(lease.mission, step));
  if (!tree) return { reason: 'host' };

  // A run that was cut off may have left files behind, and this one must see only what will be committed.
  if (round.checksBegun) {
    clearLocks(tree, branchOf(mission));
    await restore(tree);
  }
  const current = await catchUpEarly(lease, tree, round, record.launch);
  await lease.write({}, (tx) => writeRound(tx, mission, { ...current, checksBegun: true }));
  const checked = await checkRound({ lease, workspace, tree, launch: record.launch, place }, record, current);
  await lease.write({}, async (tx) => {
    await writeRound(tx, mission, { ...checked, checksBegun: undefined });
    if (checked.checks?.results.length)
      await addEvent(tx, mission, { ...place, kind: 'tested', text: describeChecks(checked.checks) });
  });
  return outcomeOf(checked);
};

const outcomeOf = ({ checks }: Round): { passed: boolean } => ({
  passed: !checks?.results.some(isBroken),
});

async function checkRound(bench: Bench, record: Briefing, round: Round): Promise<Round> {
  const { lease, tree } = bench;
  const { base = record.head, title, merge } = stepAt(lease.mission, round.step);
  const flaky = round.last ? excusedIn(record) : flakyIn(record);
  const subject = { work: round.tree, base, fresh: !!round.last, flaky, unclaimed: round.unclaimed };
  const { leftovers, ...checks } = await checkWork(bench, { ...subject, mergedIn: merge?.commit });
  if (leftovers.length) {
    const dropped = await dropLeftovers(tree, leftovers);
    const tidied = { ...round, tree: dropped.tree, ignored: [...round.ignored, ...dropped.ignored], unclaimed: [] };
    await lease.write({}, (tx) => writeRound(tx, lease.mission.id, { ...tidied, checksBegun: true }));
    return checkRound(bench, record, tidied);
  }
  const hooks = await checkHooks(bench, base, commitMessage(lease.mission.id, title, round), round.tree);
  return { ...round, checks: { ...checks, results: [...checks.results, ...hooks] } };
}

async function checkHooks(bench: Bench, base: string, message: string, work: string): Promise<JudgedCheck[]> {
  const { launch, tree } = bench;
  if (!hasHooks(tree) || work === (await treeIn(tree, base))) return [];
  const minutes = launch.limits.commandMinutes;
  const { result: results } = await inSandbox(bench, tree, "running the team's hooks", (sandbox) =>
    runHooks(sandbox, tree, launch, message, minutes),
  );
  // A pre-commit hook that looks at the whole project may have been failing all along.
  const complains = results.some(({ name, passed, cause }) => name === 'pre-commit' && !passed && !cause);
  const earlier = complains ? await preCommitOn(bench, base) : undefined;
  return results.map((result) => {
    if (!result.passed && result.cause) return { ...result, standing: 'not run' };
    return judge(result.name === earlier?.name ? earlier : undefined, result);
  });
}

async function preCommitOn(bench: Bench, base: string): Promise<CheckResult | undefined> {
  const { launch, tree } = bench;
  const { fresh } = await checkOutFresh(bench, base);
  const { result } = await inSandbox(bench, fresh, 'running the pre-commit hook without the change', (sandbox) =>
    preCommitBefore(sandbox, fresh, tree, launch, launch.limits.commandMinutes),
  );
  return result;
}
