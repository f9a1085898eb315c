// Every batch that was sent. While one waits, the most that it can cost is set aside in its mission's row.
import type { Insertable, Selectable, Updateable } from 'kysely';
import { sum } from '../base/lists.ts';
import type { Spend } from '../model/prices.ts';
import { chargeCall } from './calls.ts';
import { lockMission, updateMission } from './missions.ts';
import type { Db, Tables } from './tables.ts';

export type Batch = Selectable<Tables['batches']>;

const all = (db: Db) => db.selectFrom('batches').selectAll().orderBy('sent_at');

export const findBatch = (db: Db, ticket: string): Promise<Batch | undefined> =>
  all(db).where('ticket', '=', ticket).executeTakeFirst();

export const batchesOf = (db: Db, mission: string): Promise<Batch[]> =>
  all(db).where('mission', '=', mission).execute();

export const waitingBatches = (db: Db): Promise<Batch[]> => all(db).where('state', '=', 'waiting').execute();

/** The API's ids for those that were sent within an hour of a time. */
export async function batchIdsAround(db: Db, time: number): Promise<string[]> {
  const near = await all(db)
    .where((eb) => eb.between('sent_at', time - 3_600_000, time + 3_600_000))
    .execute();
  return near.flatMap(({ id }) => id ?? []);
}

/** It comes before the batch is sent, in a transaction that has locked the mission. */
export async function addBatch(tx: Db, batch: Insertable<Tables['batches']>): Promise<Batch> {
  const added = await tx.insertInto('batches').values(batch).returningAll().executeTakeFirstOrThrow();
  await setAsideForBatches(tx, batch.mission);
  return added;
}

export async function identifyBatch(db: Db, ticket: string, id: string): Promise<void> {
  await db.updateTable('batches').set({ id }).where('ticket', '=', ticket).execute();
}

/** What it cost takes the place of what it might have. That happens once, whoever sees the batch end and however often. */
export function settleBatch(
  db: Db,
  { ticket, mission, call }: Batch,
  ending: Updateable<Tables['batches']>,
  spend?: Spend,
): Promise<void> {
  return db.transaction().execute(async (tx) => {
    const { cost_usd } = await lockMission(tx, mission);
    const { numUpdatedRows } = await tx
      .updateTable('batches')
      .set(ending)
      .where('ticket', '=', ticket)
      .where('state', '=', 'waiting')
      .executeTakeFirstOrThrow();
    if (!numUpdatedRows) return;
    await setAsideForBatches(tx, mission);
    if (!spend) return;
    await updateMission(tx, mission, { cost_usd: cost_usd + spend.usd });
    await chargeCall(tx, call, spend);
  });
}

export async function lessenSaving(db: Db, call: number, usd: number): Promise<void> {
  await db
    .updateTable('calls')
    .set((eb) => ({ saved_usd: eb('saved_usd', '-', usd) }))
    .where('id', '=', call)
    .execute();
}

async function setAsideForBatches(tx: Db, mission: string): Promise<void> {
  const waiting = await all(tx).where('mission', '=', mission).where('state', '=', 'waiting').execute();
  await updateMission(tx, mission, { batched_usd: sum(waiting.map(({ most_usd }) => most_usd)) });
}
