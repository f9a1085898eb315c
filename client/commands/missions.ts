// status, answer, steer and cancel.
import { InputError } from '../../activities/base/errors.ts';
import { count, paragraphs, plain } from '../../activities/base/text/prose.ts';
import { unfinishedEvaluations } from '../../activities/eval/folder.ts';
import type { Drift } from '../../activities/git/base.ts';
import type { MissionEvent } from '../../activities/record/events.ts';
import { hasWords } from '../../activities/record/ids.ts';
import type { MissionStatus } from '../../activities/record/missions.ts';
import { runningState } from '../../workers/background-state.ts';
import { isAtRest } from '../../workflows/status.ts';
import { missionList } from '../terminal/list.ts';
import { checklist, nextSteps } from '../terminal/mission.ts';
import { ink } from '../terminal/style.ts';
import { EXIT, type Session } from './session.ts';

const RECENT = 20;

export function exitCodeOf({ state, refused }: MissionStatus): number {
  if (state === 'blocked') return EXIT.blocked;
  if (refused) return EXIT.badInput;
  return state === 'failed' || state === 'cancelled' ? EXIT.failed : EXIT.fine;
}

export const missionView = (status: MissionStatus, drift?: Drift | null): string =>
  paragraphs(checklist(status), nextSteps(status, drift));

/** The record reads with nothing running, so it has to say when that is why nothing moves. */
function stalledNote(missions: MissionStatus[]): string | false {
  const stalled = missions.some(({ state }) => !isAtRest(state)) && !process.env.BISHOP_DATABASE_URL && !runningState();
  return stalled && ink.yellow('The background worker is not running. `bishop up` starts it, and missions go on.');
}

/** Signals that are held because they may not be the owner's, since the owner last spoke. */
function unconfirmedIn(events: MissionEvent[]): string[] {
  const recent = events.slice(events.findLastIndex(({ kind }) => kind === 'answered' || kind === 'steered') + 1);
  return recent.flatMap(({ kind, text }) => (kind === 'unconfirmed' ? [ink.yellow(plain(text))] : [])).slice(-3);
}

export async function status(
  session: Session,
  id: string | undefined,
  { all, repo }: { all?: boolean; repo?: string },
): Promise<number> {
  const bishop = await session.bishop();
  if (id !== undefined) {
    const mission = await bishop.status(id);
    const unconfirmed = mission.endedAt ? [] : unconfirmedIn(await bishop.log(id));
    const drift = await bishop.drift(mission.id);
    session.result({ ...mission, drift }, () =>
      paragraphs(missionView(mission, drift), ...unconfirmed, stalledNote([mission])),
    );
    return exitCodeOf(mission);
  }
  const whole = all || session.json;
  const missions = await bishop.list(whole ? undefined : RECENT + 1, { repo });
  const hasMore = !whole && missions.filter(({ endedAt }) => endedAt).length > RECENT;
  session.result(missions, () =>
    paragraphs(
      missionList(hasMore ? missions.slice(0, -1) : missions) || 'No missions yet. Start one with: bishop run "goal"',
      hasMore && ink.dim('There are older missions: bishop status --all'),
      ...unfinishedEvaluations().map((one) => `An evaluation is under way: bishop eval ${one}`),
      stalledNote(missions),
    ),
  );
  return EXIT.fine;
}

/** With one argument, that is the id if it looks like one, or is a word of the id of a mission that `couldBeMeant`. */
async function idAndText(
  session: Session,
  [first, second]: (string | undefined)[],
  couldBeMeant: (status: MissionStatus) => boolean,
): Promise<{ id?: string; text?: string }> {
  if (first === undefined || second !== undefined) return { id: first, text: second };
  const named = await (await session.bishop()).status(first).catch(() => undefined);
  const isWord = named && hasWords(named.id, first) && couldBeMeant(named);
  return /^(bishop\/)?mission-\S*$/.test(first) || named?.id === first || isWord ? { id: first } : { text: first };
}

export async function answer(
  session: Session,
  first: string | undefined,
  second: string | undefined,
  options: {
    accept?: boolean;
    budget?: number;
    question?: string;
    setup?: string;
    test?: string;
    check?: Record<string, string>;
  },
): Promise<void> {
  // A word alone is the answer where the question wants words, and a number alone where it wants a budget.
  const couldBeMeant = ({ question }: MissionStatus): boolean =>
    !!question &&
    (!!options.accept || !!options.budget || (question.reason !== 'question' && !/^\d+$/.test(first ?? '')));
  const { id, text } = await idAndText(session, [first, second], couldBeMeant);
  const mission = await session.mission(id, 'blocked');
  const status = await (await session.bishop()).answer(mission, {
    text,
    accept: options.accept,
    budgetUsd: options.budget,
    setup: options.setup,
    test: options.test,
    checks: options.check,
    questionId: options.question,
  });
  const more =
    status.questions.length && `${count(status.questions.length, 'more question')} to answer: bishop status ${mission}`;
  session.result(status, () => `Answered. ${more || `Follow it with: bishop watch ${mission}`}`);
}

export async function steer(session: Session, first: string, second: string | undefined): Promise<void> {
  const { id, text } = await idAndText(session, [first, second], ({ endedAt }) => !endedAt);
  if (text === undefined) throw new InputError(`Say where to go: bishop steer ${id} "new direction"`);
  const status = await (await session.bishop()).steer(await session.mission(id, 'unfinished'), text);
  session.result(status, () => 'Noted. Bishop revises the plan as soon as no step is working.');
}

export async function cancel(session: Session, id: string | undefined): Promise<void> {
  const status = await (await session.bishop()).cancel(await session.mission(id, 'unfinished'));
  session.result(status, () => missionView(status));
}
