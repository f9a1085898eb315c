// Opens and scores an evaluation's trials. Each is a mission in the evaluation's own record, on a copy of the parent.
import { existsSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { activityInfo, cancellationSignal } from '@temporalio/activity';
import type { EvaluationActivities, EvaluationEnding, Stop } from '../../workflows/evaluation.ts';
import { branchOf, tidyUsd } from '../../workflows/status.ts';
import { FIRST_TRIAL, type Trial, trialAfter } from '../../workflows/trial-order.ts';
import { messageOf } from '../base/errors.ts';
import { sum } from '../base/lists.ts';
import { privateFolder } from '../base/settings/home.ts';
import { tipOf } from '../git/remote-refs.ts';
import { conclude } from '../missions/ending.ts';
import type { Services } from '../missions/services.ts';
import { register } from '../missions/starting/register.ts';
import { readCalls } from '../record/calls.ts';
import { folderOf } from '../record/documents/folder.ts';
import { findMission, getMission, type Mission, missionStatus } from '../record/missions.ts';
import type { Db } from '../record/tables.ts';
import { stash, unstash } from '../record/texts.ts';
import { createLayout, type Layout, layoutOf, removeFolder, rootOf } from '../sandbox/layout.ts';
import { copyUpTo } from './copies.ts';
import { inScratch, leaveTerms, prepareExam } from './exam.ts';
import {
  type Case,
  type Crew,
  type Plan,
  readPart,
  scratchOf,
  type TrialResult,
  trialFolder,
  trialId,
  writePart,
} from './folder.ts';
import { gistOf } from './gist.ts';
import { whyUnsolved } from './marking.ts';

/** `services` has the evaluation's own record. */
export interface Evaluation {
  id: string;
  plan: Plan;
  services: Services;
}

/** These stop a trial through no fault of its crew's. */
const MISHAPS = ['api', 'interrupted'];
/** Marking runs set-up, whose registry may be down for a moment. */
const MARKING_TRIES = 4;

const copyFor = ({ id }: Evaluation, mission: string): Layout => createLayout(join(scratchOf(id), mission));

function partsOf({ id, plan }: Evaluation, trial: Trial): { mission: string; subject: Case; crew: Crew } {
  const [subject, crew] = [plan.cases[trial.case], plan.crews[trial.crew]];
  if (!subject || !crew) throw new Error(`${id} has no such trial.`);
  return { mission: trialId(id, trial), subject, crew };
}

export async function openTrial(evaluation: Evaluation, trial: Trial): ReturnType<EvaluationActivities['openTrial']> {
  const { id, plan, services } = evaluation;
  const { db, host } = services;
  const { mission, subject, crew } = partsOf(evaluation, trial);
  const budgetUsd = Math.min(plan.trialBudgetUsd, leftOf(plan, readPart(id, 'results') ?? []));
  const { repo, root } = copyFor(evaluation, mission);
  const input = { ...subject.commands, goal: subject.goal, repo, base: subject.parent, budgetUsd };
  if (!(await findMission(db, mission))) {
    await removeFolder(root);
    await copyUpTo(copyFor(evaluation, mission), plan.history.repo, subject.parent, cancellationSignal());
    await leaveTerms(layoutOf(mission), plan.history);
    // As a repository of its own, a trial can recall nothing of another, and has only its own crew's directives.
    await db.deleteFrom('directives').execute();
    for (const directive of crew.directives)
      await db
        .insertInto('directives')
        .values({ ...directive, repository: mission, created_at: Date.now() })
        .execute();
    await register(db, { id: mission, input, repository: mission, host });
  }
  const workflow = crew.alone ? 'baseline' : 'mission';
  return { id: mission, workflow, input: { ...input, goal: await stash(db, input.goal) } };
}

const leftOf = ({ budgetUsd }: Plan, results: TrialResult[]): number =>
  tidyUsd(results.reduce((left, { costUsd }) => left - costUsd, budgetUsd));

export async function scoreTrial(
  evaluation: Evaluation,
  { stop, ...trial }: Trial & { stop?: Stop },
): ReturnType<EvaluationActivities['scoreTrial']> {
  const { id, plan, services } = evaluation;
  const { db } = services;
  const { mission, subject } = partsOf(evaluation, trial);
  await conclude(db, { mission, ending: stop ? 'failed' : 'done', cause: stop?.text });
  const row = await getMission(db, mission);
  // It was stopped by what the others had spent, and not by its own limit.
  const starved = stop?.reason === 'budget' && (row.budget_usd ?? 0) < plan.trialBudgetUsd;

  const results = readPart(id, 'results') ?? [];
  if (!results.some((result) => trialId(id, result) === mission)) {
    const why = stop ? { ...stop, text: await unstash(db, stop.text) } : await failureOf(evaluation, mission, subject);
    const isVoid = !!why && (starved || MISHAPS.includes(why.reason) || !(await readCalls(db, mission)).length);
    results.push({ ...trial, outcome: isVoid ? 'void' : why ? 'unsolved' : 'solved', stop: why, ...figuresOf(row) });
    await writePart(id, 'results', results);
  }
  await clearAway(id, mission);
  const isVoid = results.at(-1)?.outcome === 'void';
  if (starved || leftOf(plan, results) <= 0) return { isVoid, ending: { state: 'done', cause: 'The budget ran out.' } };
  return { isVoid, ending: endingIfApiIsLost(results) };
}

/** One case may be refused for what is in it. When two in a row are stopped by the API, so would the rest be. */
function endingIfApiIsLost(results: TrialResult[]): EvaluationEnding | undefined {
  const last = results.at(-1);
  const before = results.findLast((result) => result.case !== last?.case);
  if (last?.stop?.reason !== 'api' || before?.stop?.reason !== 'api') return undefined;
  return { state: 'failed', cause: `The API stopped two cases in a row. ${gistOf(last.stop.text)}` };
}

function figuresOf(row: Mission): Pick<TrialResult, 'costUsd' | 'workedMs' | 'rounds' | 'escalations'> {
  const { costUsd, steps } = missionStatus(row);
  return {
    costUsd,
    workedMs: row.worked_ms,
    rounds: sum(steps.map(({ rounds }) => rounds)),
    escalations: steps.filter(({ escalated }) => escalated).length,
  };
}

/** Only now do the real tests come near the trial's work. */
async function failureOf(evaluation: Evaluation, mission: string, subject: Case): Promise<Stop | undefined> {
  const { id, plan, services } = evaluation;
  const copy = copyFor(evaluation, mission);
  const work = (await tipOf(copy, copy.repo, branchOf(mission))) ?? subject.parent;
  const owner = { settings: services.settings, fence: 0, signal: cancellationSignal() };
  try {
    const text = await inScratch(scratchOf(id), async (layout) =>
      whyUnsolved(await prepareExam(layout, plan.history, { owner, copy, subject }), work, subject.suites),
    );
    return text ? { reason: 'tests', text } : undefined;
  } catch (error) {
    if (owner.signal.aborted || activityInfo().attempt < MARKING_TRIES) throw error;
    return { reason: 'interrupted', text: `It could not be marked. ${gistOf(messageOf(error))}` };
  }
}

/** Keeps the trial's documents, among the evaluation's own. */
async function clearAway(id: string, mission: string): Promise<void> {
  const kept = trialFolder(id, mission);
  privateFolder(dirname(kept));
  if (existsSync(folderOf(mission)) && !existsSync(kept)) renameSync(folderOf(mission), kept);
  await Promise.all([folderOf(mission), rootOf(mission), join(scratchOf(id), mission)].map(removeFolder));
}

/** Ends the evaluation, once. A trial that was cut off is void, and what it spent is still counted. */
export async function closeEvaluation(id: string, plan: Plan, db: Db, ending: EvaluationEnding): Promise<void> {
  if (readPart(id, 'ending')) return;
  const results = readPart(id, 'results') ?? [];
  const last = results.at(-1);
  const next = last ? trialAfter(last, plan.crews.length, last.outcome === 'void') : FIRST_TRIAL;
  const mission = trialId(id, next);
  if (await findMission(db, mission)) {
    await conclude(db, { mission, ending: 'cancelled' });
    const stop = { reason: 'interrupted', text: 'The evaluation ended first.' };
    results.push({ ...next, outcome: 'void', stop, ...figuresOf(await getMission(db, mission)) });
    await writePart(id, 'results', results);
  }
  for (const trial of [...results, next]) await clearAway(id, trialId(id, trial));
  await removeFolder(scratchOf(id));
  await writePart(id, 'ending', ending);
}
