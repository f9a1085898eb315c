import { readdirSync, statSync } from 'node:fs';
import { decode } from '../text/encoding.ts';
import { clip } from '../text/prose.ts';
import type { InputOf } from './definitions.ts';
import { loadText } from './files.ts';
import { PAGE, type ToolResult } from './protocol.ts';

const MOST_LINES = 2000;
const LONGEST_LINE = 2000;

export function read({ file_path, offset = 1, limit = MOST_LINES, column = 1 }: InputOf<'read'>): ToolResult {
  const lines = linesOf(file_path);
  const first = Math.max(Math.floor(offset), 1);
  if (first > lines.length)
    return { text: lines.length ? `It has only ${lines.length} lines.` : `${file_path} is empty.` };
  // A reader who asks for one line may have a whole page of it.
  const width = limit === 1 ? PAGE / 2 : LONGEST_LINE;
  const page: string[] = [];
  let size = 0;
  for (const line of lines.slice(first - 1, first - 1 + Math.min(limit, MOST_LINES))) {
    const rest = line.slice(column - 1);
    const more =
      rest.length > width ? ` [of ${line.length} characters; go on with limit 1, column ${column + width - 1}]` : '';
    const numbered = `${first + page.length}\t${clip(rest, width)}${more}`;
    size += numbered.length + 1;
    if (size > PAGE) break;
    page.push(numbered);
  }
  const next = first + page.length;
  if (next <= lines.length) page.push(`[Lines ${first} to ${next - 1} of ${lines.length}. Go on with offset ${next}.]`);
  return { text: page.join('\n') };
}

function linesOf(path: string): string[] {
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
    return readdirSync(path, { withFileTypes: true }).map((entry) => entry.name + (entry.isDirectory() ? '/' : ''));
  }
  const lines = decode(loadText(path).bytes).split('\n');
  return lines.at(-1) ? lines : lines.slice(0, -1);
}
