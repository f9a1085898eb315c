import { isSettled, replaceableIn, revise } from '../../../workflows/revision.ts';
import { CREW_PLANS } from '../../../workflows/rules.ts';
import type { Step } from '../../../workflows/status.ts';
import { Blocked } from '../../base/errors.ts';
import { bullets, count, lines, oneLine } from '../../base/text/prose.ts';
import type { Briefing } from '../../crew/brief.ts';
import { PlanHandIn } from '../../crew/hand-ins.ts';
import { tidyPaths } from '../../crew/planned-files.ts';
import { orchestratorTask } from '../../crew/tasks/orchestrator.ts';
import { type Plan, writeArtifact } from '../../record/artifacts.ts';
import type { HumanWord } from '../../record/events.ts';
import { type Mission, type MissionChange, type RecordedStep, stepsOf } from '../../record/missions.ts';
import { readPlanning, replanRequests } from '../../record/planning.ts';
import { criticalIn, findRound, type Round } from '../../record/rounds.ts';
import { index } from '../../record/search.ts';
import type { Db } from '../../record/tables.ts';
import type { Lease } from '../lease.ts';
import type { WorkspaceWork } from '../leased.ts';
import { forWorkflow } from '../starting/progress.ts';
import { patchesOf, patchName, saveDropped } from '../workspace/dropping.ts';
import { spareTree } from '../workspace/trees.ts';
import { callRole, handInOrBlock, readBriefing } from './call.ts';

export const orchestrator: WorkspaceWork<'orchestrator'> = async (lease, workspace, { mission, staying }) => {
  const briefing = await readBriefing(lease);
  const { made, heardByPlan } = await readPlanning(lease.db, mission);
  const requests = replanRequests(briefing, made);
  const humanAsked = briefing.words.some((word) => word.id > heardByPlan && callsForPlan(word));
  const crewAsked = requests.length > 0 && !humanAsked;
  // An earlier attempt has made the plan, and did not live to say so.
  if (made && !humanAsked && !crewAsked) return { steps: stepsFor(lease.mission, staying) };
  if (crewAsked) checkCrewPlans(lease.mission, requests);

  const replaceable = replaceableIn(stepsOf(lease.mission), staying).map(({ id }) => id);
  const hasBegun = briefing.status.steps.some(({ rounds }) => rounds);
  const { result, close } = await callRole(lease, await spareTree(lease, workspace, briefing.launch), briefing, {
    role: 'orchestrator',
    // A call that was told that a step stays must not be the one to drop it.
    key: `plan ${made}${replaceable.length ? ` in place of ${replaceable}` : ''}`,
    doing: made ? 'revising the plan' : 'planning',
    // A new direction may be to stop where the mission is. Otherwise there has to be something to do, or to say.
    handIn: PlanHandIn.refine(
      ({ steps, answer }) => steps.length > 0 || hasBegun || !!answer?.trim(),
      'A plan needs at least one step, or an answer.',
    ),
    task: () => orchestratorTask(briefing, { staying, replaceable, requests, settings: lease.settings }),
  });
  const handIn = handInOrBlock('orchestrator', result);

  const wanted = handIn.steps.map((step) => ({ ...step, title: oneLine(step.title, 120) || 'Untitled step' }));
  const failedRounds = crewAsked ? fruitlessRounds(briefing, requests) : new Map();
  const { planned, dropped } = revise(stepsOf(lease.mission), { planned: wanted, staying, failedRounds });
  const patches = await patchesOf(workspace, mission, dropped);
  const steps = [
    ...planned.map((step) => readied(briefing, step)),
    ...dropped.map(({ id, title, needs, state, rounds, commit, merge }) => ({
      id,
      title,
      needs,
      state,
      rounds,
      merge,
      lostCommit: commit,
      patch: patches.has(id) ? patchName(id) : undefined,
    })),
  ];
  const isUntouched = (step: Step): boolean => isSettled(step) || staying.includes(step.id);
  const change = (row: Mission): MissionChange => ({
    state: 'running',
    steps: JSON.stringify([...stepsOf(row).filter(isUntouched), ...steps].sort((a, b) => a.id - b.id)),
    crew_plans: crewAsked ? row.crew_plans + 1 : 0,
  });
  const written = planned.map(({ id, title }, i) => ({
    id,
    title,
    instructions: wanted[i]?.instructions ?? '',
    files: tidyPaths(wanted[i]?.files),
  }));
  await close({ kind: 'planned', text: describePlan(handIn, planned) }, change, async (tx) => {
    await savePlan(tx, lease, briefing, handIn, written);
    for (const { id, title } of dropped) await saveDropped(tx, mission, id, title, patches.get(id));
  });
  return { steps: stepsFor(lease.mission, staying) };
};

const callsForPlan = ({ question, accept }: HumanWord): boolean =>
  !question || (['plan', 'checks'].includes(question.reason) && !accept);

const stepsFor = (mission: Mission, staying: number[]): Step[] =>
  stepsOf(mission)
    .filter(({ id }) => !staying.includes(id))
    .map(forWorkflow);

function checkCrewPlans({ crew_plans }: Mission, requests: Round[]): void {
  if (crew_plans < CREW_PLANS) return;
  const reasons = bullets(requests.map(({ step, review }) => `Step ${step}: ${review?.replan?.why}`));
  const text = `The crew has had ${count(CREW_PLANS, 'new plan')}, and asks for another. Allow it?\n${reasons}`;
  throw new Blocked('limit', text, { limit: 'plans' });
}

/** The failed rounds of each step that asked for this plan and has put nothing on the branch. */
function fruitlessRounds({ status }: Briefing, requests: Round[]): Map<number, number> {
  const fruitless = status.steps.filter(({ id, commit }) => !commit && requests.some(({ step }) => step === id));
  return new Map(fruitless.map(({ id, state, rounds }) => [id, state === 'done' ? rounds - 1 : rounds]));
}

/** A step that the plan keeps goes on to its next round if its last one failed, and otherwise from where it was. */
function readied({ rounds }: Briefing, step: RecordedStep): RecordedStep {
  const failed = criticalIn(findRound(rounds, { step: step.id, round: step.rounds })).length > 0;
  return failed && !step.commit ? { ...step, state: 'pending' } : step;
}

function describePlan({ approach, answer }: PlanHandIn, planned: Step[]): string {
  const outline = planned.map(({ id, title, needs }, i) => {
    const usual = `${needs}` === `${planned[i - 1]?.id ?? ''}`;
    return `${id}. ${title}${usual ? '' : needs.length ? ` (after ${needs.join(', ')})` : ' (at once)'}`;
  });
  return lines(
    answer && !planned.length ? 'Answered.' : `Planned ${count(planned.length, 'step')}.`,
    ...outline,
    approach,
    answer,
  );
}

async function savePlan(
  tx: Db,
  { mission }: Lease,
  briefing: Briefing,
  handIn: PlanHandIn,
  written: Plan['steps'],
): Promise<void> {
  const { id, repository, title } = mission;
  const { criteria, approach, answer = briefing.plan?.answer } = handIn;
  const earlier = briefing.plan?.steps.filter((step) => !written.some((other) => other.id === step.id)) ?? [];
  await writeArtifact(tx, id, 'plan', { criteria, approach, answer, steps: [...earlier, ...written] });
  const body = lines(approach, answer, ...written.map((step) => `${step.title}: ${step.instructions}`), ...criteria);
  await index(tx, { kind: 'plan', mission: id, repository, title, body });
}
