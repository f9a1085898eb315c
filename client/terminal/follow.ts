// Follows a mission until it is blocked or over: a live checklist in a terminal, plain lines in a pipe.
import { createLogUpdate } from 'log-update';
import { lines, tail } from '../../activities/base/text/prose.ts';
import { bylineOf, timeOf } from '../../activities/record/documents/folder.ts';
import type { MissionEvent } from '../../activities/record/events.ts';
import type { MissionStatus } from '../../activities/record/missions.ts';
import type { Bishop, WatchOptions } from '../bishop.ts';
import { checklist } from './mission.ts';
import { fitted, ink, passage, width } from './style.ts';

import type { Typing } from './typing.ts';

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
/** What the checklist does not show, and so is printed above it. */
const NOTEWORTHY: MissionEvent['kind'][] = [
  'prepared',
  'remark',
  'ignored',
  'unconfirmed',
  'steered',
  'dropped',
  'shipped',
];

export interface View {
  show(status: MissionStatus, events: MissionEvent[]): void;
  close(): void;
}

export function liveView(page: string | undefined, typing?: Typing): View {
  const update = createLogUpdate(process.stdout);
  return {
    show(status, events) {
      for (const { kind, text } of events) if (NOTEWORTHY.includes(kind)) update.persist(passage(text));
      const spinner = SPINNER[Math.floor(Date.now() / 100) % SPINNER.length];
      const room = Math.max(1, (process.stdout.rows || 24) - 10);
      const frame = lines(
        `\n${checklist(status, spinner, room)}`,
        page && ink.dim(`  ${page}`),
        typing?.text && fitted(`  Steer: ${tail(typing.text, width() - 12)}`),
      );
      update(frame);
    },
    close() {
      update.clear();
      update.done();
    },
  };
}

export function plainView(print: (text: string) => void): View {
  return {
    show(_, events) {
      // A question is printed once, at the end, with how to answer it.
      const headline = ({ kind, text }: MissionEvent): string =>
        kind === 'blocked' ? (text.split('\n')[0] ?? '') : text;
      for (const event of events)
        print(`${timeOf(event.at).slice(11)} ${bylineOf(event)}: ${headline(event).replaceAll('\n', '\n    ')}`);
    },
    close() {},
  };
}

/** The mission once it is blocked or over, unless the user first presses Ctrl-C, or Enter after some words. */
export async function follow(
  bishop: Bishop,
  id: string,
  view: View,
  skip: (event: MissionEvent) => boolean,
  typing?: Typing,
): Promise<MissionStatus | 'detached' | 'typed'> {
  const detach = new AbortController();
  const onInterrupt = (): void => detach.abort('detached');
  const release = typing?.listen(() => detach.abort('typed'), onInterrupt);
  process.on('SIGINT', onInterrupt);
  const onProgress: WatchOptions['onProgress'] = (status, events) =>
    view.show(
      status,
      events.filter((event) => !skip(event)),
    );
  try {
    return await bishop.watch(id, { onProgress, signal: detach.signal });
  } catch (error) {
    if (detach.signal.aborted) return detach.signal.reason;
    throw error;
  } finally {
    process.off('SIGINT', onInterrupt);
    release?.();
    view.close();
  }
}
