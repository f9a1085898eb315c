// The flight recorder: everything that happened, in order.
import type { Selectable } from 'kysely';
import type { Question } from '../../workflows/status.ts';
import { plain } from '../base/text/prose.ts';
import type { Db, Tables } from './tables.ts';

type EventRow = Selectable<Tables['events']>;

export type MissionEvent = Omit<EventRow, 'mission' | 'cost_usd' | 'key' | 'data'> & { costUsd: EventRow['cost_usd'] };

/** An answer or a steer, as roles are told of it. */
export interface HumanWord {
  id: number;
  step: number | null;
  text?: string;
  by?: string;
  accept?: boolean;
  /** The question, for an answer. */
  question?: Question;
  /** Tells one signal from another, so that an activity which is tried again records it once. */
  signal?: string;
}

export type NewEvent = Pick<MissionEvent, 'kind' | 'text'> &
  Partial<Pick<MissionEvent, 'role' | 'step' | 'round' | 'call' | 'costUsd'>> & {
    key?: string;
    word?: Omit<HumanWord, 'id' | 'step'>;
  };

/** False if an event with this key was already there. */
export async function addEvent(db: Db, mission: string, { costUsd, word, ...event }: NewEvent): Promise<boolean> {
  const added = await db
    .insertInto('events')
    .values({
      ...event,
      mission,
      at: Date.now(),
      text: plain(event.text),
      cost_usd: costUsd,
      data: word && JSON.stringify(word),
    })
    .onConflict((conflict) => conflict.doNothing())
    .returning('id')
    .executeTakeFirst();
  return !!added;
}

export const readEvents = (db: Db, mission: string, after: number = 0): Promise<MissionEvent[]> =>
  db
    .selectFrom('events')
    .select(['id', 'at', 'kind', 'text', 'role', 'step', 'round', 'call', 'cost_usd as costUsd'])
    .where('mission', '=', mission)
    .where('id', '>', after)
    .orderBy('id')
    .execute();

export async function readHumanWords(db: Db, mission: string): Promise<HumanWord[]> {
  const rows = await db
    .selectFrom('events')
    .select(['id', 'step', 'data'])
    .where('mission', '=', mission)
    .where('data', 'is not', null)
    .orderBy('id')
    .execute();
  return rows.map(({ id, step, data }) => ({ id, step, ...JSON.parse(data ?? '{}') }));
}

export const countEvents = async (db: Db, mission: string, kind: MissionEvent['kind']): Promise<number> =>
  (await db.selectFrom('events').select('id').where('mission', '=', mission).where('kind', '=', kind).execute()).length;

/** The id of the latest event, of these kinds and in this step if they are given, or 0 if there is none. */
export async function lastEventId(
  db: Db,
  mission: string,
  kinds?: MissionEvent['kind'][],
  step?: number,
): Promise<number> {
  let events = db.selectFrom('events').select('id').where('mission', '=', mission);
  if (kinds) events = events.where('kind', 'in', kinds);
  if (step) events = events.where('step', '=', step);
  return (await events.orderBy('id', 'desc').limit(1).executeTakeFirst())?.id ?? 0;
}

/** What the human has said to a question about the latest plan, or about a step's work or the branch as it now stands. */
export async function decisionOn(
  db: Db,
  mission: string,
  { reason, step }: Pick<Question, 'reason' | 'step'>,
): Promise<HumanWord | undefined> {
  const since = await lastEventId(
    db,
    mission,
    step ? ['coded', 'unmerged'] : reason === 'plan' ? ['planned'] : ['planned', 'committed'],
    step,
  );
  const isAboutIt = ({ id, question, ...word }: HumanWord): boolean =>
    id > since &&
    question?.reason === reason &&
    (!step || word.step === step) &&
    (question.acceptable || reason === 'stuck');
  return (await readHumanWords(db, mission)).findLast(isAboutIt);
}
