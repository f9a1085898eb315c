// What the record says of a mission's plans, and of the calls for a new one.

import { type Call, readCalls } from './calls.ts';
import { countEvents } from './events.ts';
import { readJournal } from './journal.ts';
import type { MissionRecord } from './mission-record.ts';
import type { Round } from './rounds.ts';
import type { Db } from './tables.ts';

export interface Planning {
  /** The plans made so far. It is also the revision number of the next, or of the one under way. */
  made: number;
  isUnderWay: boolean;
  /** The last word from the human that the orchestrator was given, and the last that a finished plan was. */
  heard: number;
  heardByPlan: number;
}

export async function readPlanning(db: Db, mission: string): Promise<Planning> {
  const calls = (await readCalls(db, mission)).filter(({ role }) => role === 'orchestrator');
  const closed = calls.filter((call) => call.closed);
  const heardIn = async (call: Call | undefined): Promise<number> => {
    const entries = call ? await readJournal(db, call.id) : [];
    return entries.reduce((heard, entry) => ('heard' in entry ? entry.heard : heard), 0);
  };
  const isUnderWay = calls.at(-1) !== closed.at(-1);
  const heardByPlan = await heardIn(closed.at(-1));
  return {
    made: closed.length,
    isUnderWay,
    heard: isUnderWay ? await heardIn(calls.at(-1)) : heardByPlan,
    heardByPlan,
  };
}

export const plansMade = (db: Db, mission: string): Promise<number> => countEvents(db, mission, 'planned');

/** The rounds whose reviews have called for a plan that is not yet made. */
export const replanRequests = ({ rounds }: MissionRecord, plansMade: number): Round[] =>
  rounds.filter(({ review }) => review?.replan && review.replan.revision >= plansMade);
