import picocolors from 'picocolors';
import { plain } from '../../activities/base/text/prose.ts';
import type { MissionState } from '../../workflows/status.ts';

export const isTerminal: boolean = !!process.stdout.isTTY && process.env.TERM !== 'dumb';

/** Whether somebody is there to be asked. */
export const isInteractive: boolean = isTerminal && !!process.stdin.isTTY;

// Measuring text loads Unicode's tables, which takes a fifth of a short command's time. Output to a pipe is not measured.
const cliTruncate = isTerminal ? (await import('cli-truncate')).default : undefined;
const wrapAnsi = isTerminal ? (await import('wrap-ansi')).default : undefined;

export const ink = picocolors.createColors(isTerminal && !process.env.NO_COLOR);

export const width = (): number => (isTerminal && process.stdout.columns) || 100;

/** One line, cut to the window. */
export const fitted = (line: string): string => cliTruncate?.(line, width()) ?? line;

const STATE_INK: Record<MissionState, (text: string) => string> = {
  queued: ink.dim,
  planning: ink.cyan,
  running: ink.cyan,
  blocked: ink.yellow,
  done: ink.green,
  failed: ink.red,
  cancelled: ink.dim,
};

export const inState = (state: MissionState, text: string): string => STATE_INK[state](text);

function wrapped(line: string, indent: number): string {
  if (!wrapAnsi) return line;
  const [lead = ''] = /^ {0,8}(- |\d+\. )?/.exec(line) ?? [];
  const room = Math.max(20, width() - indent - lead.length);
  return (
    lead + wrapAnsi(line.slice(lead.length), room, { hard: true }).replaceAll('\n', `\n${' '.repeat(lead.length)}`)
  );
}

/** Somebody's text, made safe, indented, and in a terminal wrapped to its width. */
export const passage = (text: string, indent: number = 0): string =>
  plain(text)
    .trimEnd()
    .replace(/[^\n]+/g, (line) => wrapped(line, indent))
    .replace(/^(?=.)/gm, ' '.repeat(indent));
