// Puts text from users and models into Markdown so that it stays text.
import { oneLine, type Part, paragraphs, plain } from './prose.ts';

const CODE_SPAN = /(?<![`\\])`[^`|\n]{1,200}`(?!`)/;
const ACTIVE = /[\\`<|]|\](?=[(:[])|&(?=#?\w+;)|(?<!\w)@(?=\w)/;
const TOKEN = new RegExp(`(${CODE_SPAN.source})|${ACTIVE.source}`, 'g');

/** Simple code spans stay. HTML, links, images, table cells and mentions are escaped. */
const escaped = (text: string): string =>
  text
    .replace(TOKEN, (match, span) => (span ? match : match === '@' ? '@\u200b' : `\\${match}`))
    .replace(/^([ \t>*+-]{0,40}(?:\d{1,9}[.)] {1,4})?)(#|~~~|[=-]+[ \t]*$)/gm, '$1\\$2');

export const inline = (text: string, limit: number = 2000): string => escaped(oneLine(text, limit));

/** Paragraphs and lists stay too; headings and fences, which would take over the document, do not. */
export const prose = (text: string): string => escaped(plain(text).trim());

const fenceFor = (text: string, least: number): string =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));

export function code(text: string): string {
  const line = oneLine(text, 2000);
  const fence = fenceFor(line, 1);
  return fence.length > 1 ? `${fence} ${line} ${fence}` : `${fence}${line}${fence}`;
}

export function codeBlock(text: string, language: string = ''): string {
  const body = plain(text).trimEnd();
  const fence = fenceFor(body, 3);
  return `${fence}${language}\n${body}\n${fence}`;
}

/** A section with nothing in it is left out. */
export function section(heading: string, ...parts: Part[]): string {
  const body = paragraphs(...parts);
  return body && `## ${heading}\n\n${body}`;
}

export function table(header: string[], rows: string[][]): string {
  if (!rows.length) return '';
  return [header, header.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}
