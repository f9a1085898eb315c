import { takeTurns } from '../record/database.ts';
import { changeMission, type Mission, stepsOf, WORKING } from '../record/missions.ts';
import type { Db } from '../record/tables.ts';
import type { Services } from '../services.ts';

/** Takes a queued mission onto this host if there is room, first come first served. A blocked mission takes none. */
export async function takeRoom(tx: Db, { host, settings }: Services, mission: Mission): Promise<boolean> {
  await takeTurns(tx);
  const { ahead } = await tx
    .selectFrom('missions')
    .select((eb) => eb.fn.countAll<number>().as('ahead'))
    .where('host', '=', host)
    .where('state', 'in', [...WORKING, 'queued'])
    .where((eb) => eb.or([eb('state', '!=', 'queued'), eb('created_at', '<', mission.created_at)]))
    .executeTakeFirstOrThrow();
  if (ahead >= settings.concurrency) return false;
  await changeMission(tx, mission.id, { host, state: stepsOf(mission).length ? 'running' : 'planning' });
  return true;
}
