// Reads from the record all that a mission's workflow needs in order to begin, or to go on where another stopped.
import type { Progress, Totals } from '../../../workflows/activities.ts';
import { isSettled } from '../../../workflows/revision.ts';
import { type Question, type Step, tidyUsd } from '../../../workflows/status.ts';
import { clip, tail } from '../../base/text/prose.ts';
import { readCalls, unnotedIn } from '../../record/calls.ts';
import { countEvents, decisionOn } from '../../record/events.ts';
import { readMissionRecord } from '../../record/mission-record.ts';
import { getMission, type Mission } from '../../record/missions.ts';
import { readPlanning, replanRequests } from '../../record/planning.ts';
import type { Db } from '../../record/tables.ts';
import type { Services } from '../services.ts';

export const totalsOf = ({ cost_usd, tests }: Mission): Totals => ({ costUsd: tidyUsd(cost_usd), tests });

export const forWorkflow = ({ id, title, needs, state, rounds }: Step): Step => ({ id, title, needs, state, rounds });

const QUESTION_ROOM = 6000;

/** A history holds only the start of a long question, and its end, where the remedy is. */
export function shortened(question: Question): Question {
  const { text } = question;
  if (text.length <= QUESTION_ROOM) return question;
  return { ...question, text: `${clip(text, QUESTION_ROOM - 1501)}\n${tail(text, 1500)}` };
}

export async function readProgress(db: Db, { settings, searchable }: Services, id: string): Promise<Progress> {
  const mission = await getMission(db, id);
  const record = await readMissionRecord(db, id);
  const { steps, questions } = record.status;
  const calls = await readCalls(db, id);
  const isClosed = (key: string): boolean => calls.some((call) => call.key === key && call.closed);

  const planning = await readPlanning(db, id);
  const review = await decisionOn(db, id, { reason: 'plan' });
  const steered = record.words.some((word) => !word.question && word.id > planning.heard);
  const rejected = !!review && !review.accept;
  const requested = replanRequests(record, planning.made).length > 0;
  const planWanted = !planning.made || planning.isUnderWay || steered || rejected || requested;
  const reviewPlan = !!record.request.reviewPlan;

  const graceMs = mission.pinned ? undefined : settings.takeoverMinutes * 60_000;
  return {
    steps: steps.map(forWorkflow),
    unnoted: unnotedIn(steps, calls),
    planWanted,
    steered: steered && !questions.length,
    reviewPlan,
    planUnderReview: reviewPlan && !planWanted && !review && steps.length > 0,
    debriefed: steps.every(isSettled) && isClosed(`debrief ${planning.made}`),
    questions: questions.map(shortened),
    questionsAsked: await countEvents(db, id, 'blocked'),
    totals: totalsOf(mission),
    host: mission.host ? { id: mission.host, graceMs } : undefined,
    awaits: mission.awaits ?? undefined,
    ships: !!record.request.pr || (await countEvents(db, id, 'shipped')) > 0,
    searchableAs: searchable ? clip(mission.repository, 200) : undefined,
  };
}
