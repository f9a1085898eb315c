// Small pieces of wording that briefs, documents and the terminal share.
import { stripVTControlCharacters } from 'node:util';

/** Text with nothing that a terminal would act on, or that would reorder what a reader sees. */
export const plain = (text: string): string =>
  stripVTControlCharacters(text.replace(/\r\n?/g, '\n'))
    .replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '')
    .toWellFormed();

export const clip = (text: string, limit: number): string =>
  text.length <= limit ? text : `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, '')}…`;

/** The end of a long text, where a command's failure usually is. */
export const tail = (text: string, limit: number): string =>
  text.length <= limit ? text : `…${text.slice(1 - limit).replace(/^[\udc00-\udfff]/, '')}`;

export const oneLine = (text: string, limit: number = 200): string =>
  clip(
    plain(text.slice(0, limit * 20))
      .replace(/\s+/g, ' ')
      .trim(),
    limit,
  );

export const count = (n: number, noun: string): string => `${n} ${noun}${n === 1 ? '' : 's'}`;

export const dollars = (usd: number): string => `$${usd.toFixed(usd > 0 && usd < 0.1 ? 4 : 2)}`;

export const percent = (rate: number | null): string => (rate === null ? '–' : `${Math.round(rate * 100)}%`);

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  if (seconds < 60) return `${seconds}s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes}m ${seconds % 60}s` : `${Math.floor(minutes / 60)}h ${minutes % 60}m`;
}

export function ageOf(at: number): string {
  const minutes = Math.floor((Date.now() - at) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes}m ago`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h ago` : `${Math.floor(minutes / (24 * 60))}d ago`;
}

export const bullets = (items: string[]): string =>
  items.map((item) => `- ${item.replaceAll('\n', '\n  ')}`).join('\n');

export type Part = string | false | 0 | null | undefined;

/** Joins the parts that are there. */
export const paragraphs = (...parts: Part[]): string => parts.filter(Boolean).join('\n\n');
export const lines = (...parts: Part[]): string => parts.filter(Boolean).join('\n');

/** One word for a POSIX shell. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** A character that cannot be seen, by its number. */
export const codePoint = (odd: string): string =>
  `<U+${odd.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}>`;
