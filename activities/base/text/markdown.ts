// Puts text from users and models into Markdown so that it stays text.
import { oneLine, type Part, paragraphs, plain } from './prose.ts';

/** Only at the start of a word: GitHub would take one that follows a URL for a part of it. */
const CODE_SPAN = /(?<=(?:^|\s)[("']?)`(?:(?!\\\|)[^`]){1,200}`(?!`)/;
const BOLD = /(?<=^|\s)\*\*[A-Za-z][A-Za-z\d ,.:'-]{0,100}(?<! )\*\*(?=\s|$)/;
const ACTIVE = /[\\`~]|<(?! )|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])|\](?=[(:[])|&(?=#?\w+;)|(?<![^\W_])@(?=\w)/;
const TOKEN = new RegExp(`(${CODE_SPAN.source}|${BOLD.source})|${ACTIVE.source}`, 'g');
/** A backslash does not stop a mention, nor a tag that follows a URL. */
const STAND_INS: Record<string, string> = { '@': '@\u200b', '<': '&lt;' };

/** Simple code spans and bold words stay. HTML, links, images, mentions and other emphasis are escaped. */
const escaped = (line: string): string =>
  line.replace(TOKEN, (match, kept) => (kept ? match : (STAND_INS[match] ?? `\\${match}`)));

/** One line that is fit for a list item, a heading or a table. */
export const inline = (text: string, limit: number = 2000): string =>
  escaped(oneLine(text, limit))
    .replace(/^[#>+[-]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2')
    .replace(/ (#+)$/, ' \\$1');

function proseLine(line: string): string {
  const heading = /^#{1,6} (?=.*[\p{L}\p{N}])(.*)/su.exec(line)?.[1];
  if (heading) return `**${inline(heading.replaceAll('**', ''), line.length)}**`;
  const [lead = ''] = /^(?:[ \t>]|[*+-](?=[ \t])|\d{1,9}[.)](?=[ \t]))*/.exec(line) ?? [];
  // A line of these alone would underline a heading, draw a rule or start a table.
  if (/^[-=*:|+ \t]*$/.test(line.slice(lead.length))) return line.replace(/[-=*]/g, '\\$&');
  return lead + escaped(line.slice(lead.length)).replace(/^#/, '\\#');
}

/** Whether a line is the rule under a table's header. With a pipe at its start, it can be nothing else. */
const endsHeader = (above: string | undefined, line: string): boolean =>
  !!above?.includes('|') && /^\|( *:?-+:? *\|)+ *$/.test(line);

/** Paragraphs, lists, tables and code blocks stay too, and headings become bold lines. It must begin on a line of its own. */
export function prose(text: string): string {
  const parts: string[] = [];
  const lines = plain(text).trim().split('\n').values();
  for (const line of lines) {
    const [, indent = '', fence, language] = /^( *)(`{3,}|~{3,}) ?([\w+#-]*)(?: [^`]*)?$/.exec(line) ?? [];
    const body: string[] = [];
    for (const inside of fence ? lines : []) {
      if (fence && inside.trim().startsWith(fence) && /^[`~]+$/.test(inside.trim())) break;
      body.push(inside.startsWith(indent) ? inside.slice(indent.length) : inside);
    }
    parts.push(fence ? codeBlock(body.join('\n'), language) : endsHeader(parts.at(-1), line) ? line : proseLine(line));
  }
  return parts.join('\n');
}

const fenceFor = (text: string, least: number): string =>
  '`'.repeat((text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length + 1), least));

export function code(text: string): string {
  const line = oneLine(text, 2000) || ' ';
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
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [header, header.map(() => '---'), ...rows].map(line).join('\n');
}

/** Somebody else's words, set off so that they cannot pass for a part of the text around them. */
export const quoted = (text: string): string => text.trim().replace(/^/gm, '> ');
