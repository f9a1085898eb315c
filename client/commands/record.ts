import { lines, oneLine } from '../../activities/base/text/prose.ts';
import { conversationView } from '../terminal/conversation.ts';
import { eventLines } from '../terminal/mission.ts';
import { statsView } from '../terminal/stats.ts';
import { fitted, ink, passage } from '../terminal/style.ts';
import type { Session } from './session.ts';

export async function log(session: Session, given: string | undefined, options: { call?: number }): Promise<void> {
  const bishop = await session.bishop();
  const id = await session.mission(given, 'any');
  if (options.call === undefined) {
    const events = await bishop.log(id);
    return session.result(events, () => events.map(eventLines).join('\n'));
  }
  const call = await bishop.call(id, options.call);
  session.result(call, () => conversationView(call));
}

export async function report(session: Session, given: string | undefined): Promise<void> {
  const bishop = await session.bishop();
  const hasSeveral = given === undefined && (await bishop.list(2)).length > 1;
  const report = await (hasSeveral ? bishop.digest() : bishop.report(await session.mission(given, 'any')));
  session.result(report, () => report.markdown);
}

export async function search(session: Session, words: string[]): Promise<void> {
  const hits = await (await session.bishop()).search(words.join(' '));
  const views = hits.map(({ mission, kind, finding, title, excerpt }) =>
    lines(
      fitted(`${ink.bold(mission ?? 'imported')}  ${ink.dim(finding ? `${kind} ${finding}` : kind)}  ${title}`),
      excerpt !== title && passage(oneLine(excerpt, 150), 2),
    ),
  );
  session.result(hits, () => views.join('\n\n') || 'Nothing matches.');
}

export async function stats(session: Session): Promise<void> {
  const figures = await (await session.bishop()).stats();
  session.result(figures, () => statsView(figures));
}
