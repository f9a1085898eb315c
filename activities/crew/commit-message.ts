import wrapAnsi from 'wrap-ansi';
import { NAMES } from '../../workflows/crew.ts';
import { bullets, clip, count, lines, oneLine, type Part, paragraphs, plain } from '../base/text/prose.ts';
import { criticalIn, type Round } from '../record/rounds.ts';

export function commitMessage(mission: string, title: string, round: Round): string {
  const wrapped = (text: string): string =>
    wrapAnsi(plain(clip(text, 4000)).trim(), 72, { trim: false }).replace(/ +$/gm, '');
  const list = (heading: string, items: string[]): Part =>
    items.length > 0 && `${heading}\n${bullets(items.slice(0, 20).map((item) => wrapped(oneLine(item, 400))))}`;
  return `${paragraphs(
    round.message?.subject ?? title,
    wrapped(round.message?.body ?? round.summary),
    list('Assumptions:', round.assumptions),
    round.waivedBy &&
      list(
        `Waived by ${oneLine(round.waivedBy)}:`,
        criticalIn(round).map(({ summary }) => summary),
      ),
    lines(
      `Bishop-Mission: ${mission}`,
      `Bishop-Step: ${round.step}, by ${NAMES[round.coder]}, in ${count(round.round, 'round')}`,
    ),
  )}\n`;
}
