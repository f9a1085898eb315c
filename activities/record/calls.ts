// A mission's calls, and what each has cost.
import type { Insertable, Selectable } from 'kysely';
import type { Step } from '../../workflows/status.ts';
import type { Spend } from '../model/prices.ts';
import { addSpending } from './spending.ts';
import type { Db, Tables } from './tables.ts';

export type Call = Selectable<Tables['calls']>;

const WEEK_MS = 7 * 24 * 3_600_000;
/** 1970 began on a Thursday, and weeks begin on Mondays. */
const FIRST_MONDAY = 4 * 24 * 3_600_000;
export const weekOf = (time: number): number => Math.floor((time - FIRST_MONDAY) / WEEK_MS);
export const startOfWeek = (week: number): number => week * WEEK_MS + FIRST_MONDAY;

export const findCall = (db: Db, mission: string, key: string): Promise<Call | undefined> =>
  db.selectFrom('calls').selectAll().where('mission', '=', mission).where('key', '=', key).executeTakeFirst();

export const readCalls = (db: Db, mission: string): Promise<Call[]> =>
  db.selectFrom('calls').selectAll().where('mission', '=', mission).orderBy('number').execute();

/** The steps that are done, and that neither notes nor a debrief have covered. */
export function unnotedIn(steps: Step[], calls: Call[]): number[] {
  const isCovered = (id: number): boolean =>
    calls
      .slice(calls.findLastIndex(({ step }) => step === id))
      .some(({ role, step, closed }) => role === 'writer' && closed && (step ?? id) === id);
  return steps.flatMap(({ id, state }) => (state === 'done' && !isCovered(id) ? [id] : []));
}

export async function addCall(db: Db, call: Omit<Insertable<Tables['calls']>, 'number' | 'week'>): Promise<Call> {
  const number = db
    .selectFrom('calls')
    .select((eb) => eb(eb.fn.countAll<number>(), '+', 1).as('next'))
    .where('mission', '=', call.mission);
  const row = { ...call, number, week: weekOf(Date.now()) };
  return db.insertInto('calls').values(row).returningAll().executeTakeFirstOrThrow();
}

/** The call as it ended, or nothing if an earlier attempt has closed it. */
export const closeCall = (db: Db, call: number): Promise<Call | undefined> =>
  db
    .updateTable('calls')
    .set({ closed: 1 })
    .where('id', '=', call)
    .where('closed', '=', 0)
    .returningAll()
    .executeTakeFirst();

export async function chargeCall(db: Db, call: number, spend: Spend): Promise<void> {
  await addSpending(db, spend.usd);
  await db
    .updateTable('calls')
    .where('id', '=', call)
    .set((eb) => ({
      requests: eb('requests', '+', 1),
      cost_usd: eb('cost_usd', '+', spend.usd),
      input_tokens: eb('input_tokens', '+', spend.input),
      cached_tokens: eb('cached_tokens', '+', spend.cached),
      output_tokens: eb('output_tokens', '+', spend.output),
      ...(spend.savedUsd && { saved_usd: eb('saved_usd', '+', spend.savedUsd) }),
      ...(spend.estimated && { estimated: 1 }),
    }))
    .execute();
}
