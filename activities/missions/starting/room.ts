// Missions past a host's concurrency queue, first come first served. One that is blocked, or that
// is waiting for another, takes no room.
import { activityInfo } from '@temporalio/activity';
import { tryAgainIn } from '../../base/retry.ts';
import { takeTurns } from '../../record/database.ts';
import { type Mission, stepsOf, updateUnlessEnded, WORKING } from '../../record/missions.ts';
import type { Db } from '../../record/tables.ts';
import type { Services } from '../services.ts';

/** Takes a queued mission onto this host, or else ends the attempt so that Temporal offers it again later. */
export async function takeRoom(tx: Db, { host, settings }: Services, mission: Mission): Promise<void> {
  await takeTurns(tx);
  const { ahead } = await tx
    .selectFrom('missions')
    .select((eb) => eb.fn.countAll<number>().as('ahead'))
    .where('host', '=', host)
    .where('awaits', 'is', null)
    .where('state', 'in', [...WORKING, 'queued'])
    .where((eb) => eb.or([eb('state', '!=', 'queued'), eb('created_at', '<', mission.created_at)]))
    .executeTakeFirstOrThrow();
  if (ahead >= settings.concurrency) throw tryAgainIn(pauseFor(ahead - settings.concurrency), 'Queued');
  await updateUnlessEnded(tx, mission.id, { host, state: stepsOf(mission).length ? 'running' : 'planning' });
}

/** The further back and the longer it has waited, the less often a mission asks, so a long queue costs little. */
export function pauseFor(position: number): number {
  const waitedMs = Date.now() - activityInfo().scheduledTimestampMs;
  return Math.min(Math.max(300 + 150 * position, waitedMs / 50), 30_000);
}
