// Before a mission is done: its last commit must pass on a fresh checkout, as far as the base did.
import { isSettled } from '../../../workflows/revision.ts';
import type { Step } from '../../../workflows/status.ts';
import { Blocked } from '../../base/errors.ts';
import { lines, paragraphs, tail } from '../../base/text/prose.ts';
import type { Briefing } from '../../crew/brief.ts';
import { checkReport, FRESH_CHECKOUT } from '../../crew/check-reports.ts';
import { issueNameOf } from '../../crew/issues.ts';
import { treeIn } from '../../git/diff.ts';
import { writeArtifact } from '../../record/artifacts.ts';
import { testStateOf } from '../../record/checks.ts';
import { verdictOn } from '../../record/documents/checks.ts';
import { addEvent, decisionOn } from '../../record/events.ts';
import { lastHooks } from '../../record/evidence.ts';
import { acceptedSteps, excusedIn, waiversOf } from '../../record/mission-record.ts';
import { stepsOf } from '../../record/missions.ts';
import { isBroken, type JudgedCheck } from '../../toolchains/checks/comparison.ts';
import { readBriefing } from '../calls/call.ts';
import type { Lease } from '../lease.ts';
import type { WorkspaceWork } from '../leased.ts';
import { forWorkflow } from '../starting/progress.ts';
import type { Bench } from './check-runs.ts';
import { checkWork } from './checking.ts';

const MENDING = 'Make the checks pass on a fresh checkout';

export const prove: WorkspaceWork<'prove'> = async (lease, workspace, { mission }) => {
  const record = await readBriefing(lease);
  const { head, launch } = record;
  const unfinished = (): Step[] =>
    stepsOf(lease.mission)
      .filter((step) => !isSettled(step))
      .map(forWorkflow);
  if (head === launch.base || unfinished().length) return { added: unfinished(), replan: false };

  // The last round has usually checked this very tree afresh, and then nothing is run.
  const bench: Bench = { lease, workspace, tree: workspace, launch };
  const subject = { work: await treeIn(workspace, head), base: launch.base, fresh: true, flaky: excusedIn(record) };
  const mergedIn = stepsOf(lease.mission).findLast(({ merge, state }) => merge && state === 'done')?.merge?.commit;
  const { leftovers: _, ...proof } = await checkWork(bench, { ...subject, mergedIn });
  await lease.write({ tests: testStateOf(proof.results) }, (tx) =>
    writeArtifact(tx, mission, 'proof', { ...proof, commit: head }),
  );

  const waived = waiversOf(record).map(({ id }) => id.slice(id.indexOf('.') + 1));
  // Hooks judge a step's change, so the proof has none.
  const results = [...proof.results, ...lastHooks(record).filter(complainsAnew)];
  const owing = results.filter(({ name }) => !waived.includes(issueNameOf(name)));
  const broken = owing.filter(isBroken);
  const isMended = acceptedSteps(record).at(-1)?.title === MENDING;
  if (broken.length && !isMended) {
    await addMendingStep(lease, record, broken);
    return { added: unfinished(), replan: false };
  }

  const red = owing.filter(({ standing }) => standing === 'broken' || standing === 'unclear');
  const decision = red.length ? await decisionOn(lease.db, mission, { reason: 'checks' }) : { accept: true };
  if (decision) return { added: [], replan: !decision.accept };
  throw new Blocked('checks', stillRed(red), { acceptable: true });
};

/** A broken hook was dealt with in its round. One that says just what it said without the change is only a caveat. */
const complainsAnew = ({ standing, output, before }: JudgedCheck): boolean =>
  standing === 'unclear' && output !== before?.output;

/** For a mission whose last round was not its proof, as when a new plan has dropped the steps that were to follow. */
async function addMendingStep(lease: Lease, { plan }: Briefing, broken: JudgedCheck[]): Promise<void> {
  const steps = stepsOf(lease.mission);
  const step: Step = {
    id: Math.max(0, ...steps.map(({ id }) => id)) + 1,
    title: MENDING,
    needs: [],
    state: 'pending',
    rounds: 0,
  };
  const instructions = paragraphs(FRESH_CHECKOUT, ...broken.map(checkReport));
  await lease.write({ steps: JSON.stringify([...steps, step]) }, async (tx) => {
    const written = [
      ...(plan?.steps ?? []).filter(({ id }) => id !== step.id),
      { id: step.id, title: MENDING, instructions },
    ];
    await writeArtifact(tx, lease.mission.id, 'plan', { criteria: [], ...plan, steps: written });
    const text = `${broken.map(verdictOn).join(' ')} That is on a fresh checkout of the last commit, so step ${step.id} is added to mend it.`;
    await addEvent(tx, lease.mission.id, { kind: 'remark', text });
  });
}

function stillRed(red: JudgedCheck[]): string {
  const told = red.map((check) =>
    lines(
      verdictOn(check),
      check.before && `Before the mission:\n${tail(check.before.output, 800)}`,
      `Now:\n${tail(check.output, 800)}`,
    ),
  );
  return paragraphs(
    'Every step is accepted, but nothing shows that the work has made no check worse. Accept it as it is, or say what to do.',
    ...told,
  );
}
