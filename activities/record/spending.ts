// What all missions together have spent, hour by hour, since the human last allowed more.
import { sum } from '../base/lists.ts';
import type { Db } from './tables.ts';

const thisHour = (): number => Math.floor(Date.now() / 3_600_000);

export async function addSpending(db: Db, usd: number): Promise<void> {
  await db
    .insertInto('spending')
    .values({ hour: thisHour(), usd })
    .onConflict((conflict) => conflict.column('hour').doUpdateSet((eb) => ({ usd: eb('spending.usd', '+', usd) })))
    .execute();
}

/** In this hour and the 23 before it, since a night does not end at midnight. */
export async function spentInADay(db: Db): Promise<number> {
  const hours = await db
    .selectFrom('spending')
    .select('usd')
    .where('hour', '>', thisHour() - 24)
    .execute();
  return sum(hours.map(({ usd }) => usd));
}

export async function beginNewDay(db: Db): Promise<void> {
  await db.deleteFrom('spending').execute();
}
