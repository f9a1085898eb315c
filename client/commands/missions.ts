// status, answer, steer and cancel.
import { InputError } from '../../activities/base/errors.ts';
import { count, paragraphs, plain } from '../../activities/base/text/prose.ts';
import { unfinishedEvaluations } from '../../activities/eval/folder.ts';
import type { Drift } from '../../activities/git/drift.ts';
import type { MissionEvent } from '../../activities/record/events.ts';
import type { MissionStatus } from '../../activities/record/missions.ts';
import { runningState } from '../../workers/background-state.ts';
import { isAtRest } from '../../workflows/status.ts';
import { missionList } from '../terminal/list.ts';
import { checklist, nextSteps } from '../terminal/mission.ts';
import { ink } from '../terminal/style.ts';
import { type Meant, readLoneWord, type Use } from './lone-word.ts';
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

async function idAndText(session: Session, [first, second]: (string | undefined)[], use: Use): Promise<Meant> {
  if (first === undefined || second !== undefined) return { id: first, text: second };
  // No id has a space in it, and a long record takes a while to list.
  if (/\s/.test(first)) return { text: first };
  return readLoneWord(first, await (await session.bishop()).list(), use);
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
  const { accept, budget, question, setup, test, check } = options;
  const hasOption = [accept, budget, question, setup, test, check].some((option) => option !== undefined);
  const { id, text } = await idAndText(session, [first, second], { command: 'answer', hasOption });
  const mission = await session.mission(id, 'blocked');
  const status = await (await session.bishop()).answer(mission, {
    text,
    accept,
    budgetUsd: budget,
    setup,
    test,
    checks: check,
    questionId: question,
  });
  const more =
    status.questions.length && `${count(status.questions.length, 'more question')} to answer: bishop status ${mission}`;
  const waits = status.waitingFor && !accept ? `It starts once ${status.waitingFor} is done. ` : '';
  session.result(status, () => `Answered. ${waits}${more || `Follow it with: bishop watch ${mission}`}`);
}

export async function steer(session: Session, first: string, second: string | undefined): Promise<void> {
  const { id, text } = await idAndText(session, [first, second], { command: 'steer' });
  if (text === undefined) throw new InputError(`Say where to go: bishop steer ${id} "new direction"`);
  const status = await (await session.bishop()).steer(await session.mission(id, 'unfinished'), text);
  session.result(status, () => 'Noted. Bishop revises the plan as soon as no step is working.');
}

export async function cancel(session: Session, id: string | undefined): Promise<void> {
  const status = await (await session.bishop()).cancel(await session.mission(id, 'unfinished'));
  session.result(status, () => missionView(status));
}
