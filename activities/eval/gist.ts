import { oneLine, tail } from '../base/text/prose.ts';

/** A failure on one line: what failed, and the end of what it said, where the cause and the remedy are. */
export function gistOf(failure: string): string {
  const [first = '', ...rest] = failure.trim().split('\n');
  return oneLine(`${oneLine(first, 300)} ${tail(rest.join('\n'), 500)}`, 801);
}
