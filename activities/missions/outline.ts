// What an activity's result says in Temporal's history, so that the Web UI tells a mission's story.
import type { Outline } from '../../workflows/activities.ts';
import { sum } from '../base/lists.ts';
import { oneLine } from '../base/text/prose.ts';
import { type MissionEvent, readEvents } from '../record/events.ts';
import type { Db } from '../record/tables.ts';

const ROOM = 300;
const ASIDES: MissionEvent['kind'][] = [
  'called',
  'waiting',
  'remark',
  'blocked',
  'answered',
  'steered',
  'ignored',
  'unconfirmed',
];

/** From what the activity has put in the flight recorder since the event `after`. */
export async function outlineOf(db: Db, mission: string, step: number | undefined, after: number): Promise<Outline> {
  const events = await readEvents(db, mission, after);
  const own = events.filter((event) => event.step === (step ?? null) && !ASIDES.includes(event.kind));
  const costUsd = sum(own.map((event) => event.costUsd ?? 0));
  const says = own
    .map(({ text }) => oneLine(text, ROOM))
    .reverse()
    .join(' ');
  return { says: oneLine(says, ROOM) || undefined, costUsd: Number(costUsd.toFixed(4)) || undefined };
}
