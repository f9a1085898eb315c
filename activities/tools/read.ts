import { createReadStream, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename } from 'node:path';
import { decode } from '../base/text/encoding.ts';
import type { Allowance } from '../base/visuals.ts';
import { LARGEST, loadText, locate, refuseBinary, startOfFile } from './files.ts';
import { type InputOf, PAGE, pathSchema, type SandboxTool, type ToolResult, type Zod } from './tool.ts';
import { show, visualTypeOf } from './visuals.ts';

const MOST_LINES = 2000;
const LONGEST_LINE = 2000;
const WINDOW = 4 * 2 ** 20;
const OF_A_PDF: Allowance = { pages: 20, size: 6e6 };

/** The lines from the first wanted one on, and how many the whole file has. */
interface Lines {
  lines: string[];
  total: number;
}

const schema = (z: Zod) =>
  z.object({
    file_path: pathSchema(z),
    offset: z.number().min(0).optional().describe("The first line, or a PDF's first page."),
    limit: z.number().min(1).optional().describe('How many lines or pages.'),
    column: z.number().min(1).optional().describe('The first character of each line, for very long lines.'),
  });
type Input = InputOf<typeof schema>;

export const readTool: SandboxTool<Input> = {
  description: 'Read a text file with line numbers, a page at a time. Or look at a picture or a PDF, or list a folder.',
  mutates: false,
  schema,
  aliases: { path: 'file_path' },
  run: read,
};

export async function read({ file_path, offset = 1, limit = MOST_LINES, column = 1 }: Input): Promise<ToolResult> {
  const first = Math.max(Math.floor(offset), 1);
  const path = locate(file_path);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile() && stats.size <= LARGEST && visualTypeOf(startOfFile(path))) {
    const pages = Math.min(Math.floor(limit), OF_A_PDF.pages);
    const { visual, note } = await show(basename(path), readFileSync(path), { ...OF_A_PDF, pages }, first);
    return { text: note, visuals: [visual] };
  }
  const { lines, total } = await linesOf(path, first);
  if (first > total) return { text: total ? `It has only ${total} lines.` : `${file_path} is empty.` };
  // A reader who asks for one line may have a whole page of it.
  const width = limit === 1 ? PAGE / 2 : LONGEST_LINE;
  const page: string[] = [];
  let size = 0;
  for (const line of lines.slice(0, Math.min(limit, MOST_LINES))) {
    const numbered = `${first + page.length}\t${partOf(line, Math.floor(column) - 1, width)}`;
    size += numbered.length + 1;
    if (size > PAGE) break;
    page.push(numbered);
  }
  const next = first + page.length;
  if (next <= total) page.push(`[Lines ${first} to ${next - 1} of ${total}. Go on with offset ${next}.]`);
  return { text: page.join('\n') };
}

function partOf(line: string, from: number, width: number): string {
  const whole = (at: number): number => ((line.codePointAt(at - 1) ?? 0) > 0xffff ? at - 1 : at);
  const end = whole(from + width);
  const more = end < line.length ? `… [of ${line.length} characters; go on with limit 1, column ${end + 1}]` : '';
  return line.slice(whole(from), end) + more;
}

function split(bytes: Buffer): string[] {
  const lines = decode(bytes).split('\n');
  return lines.at(-1) ? lines : lines.slice(0, -1);
}

async function linesOf(path: string, first: number): Promise<Lines> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isFile() && stats.size > LARGEST) return windowOn(path, stats.size, first);
  const lines = stats?.isDirectory()
    ? readdirSync(path, { withFileTypes: true }).map((entry) => entry.name + (entry.isDirectory() ? '/' : ''))
    : split(loadText(path).bytes);
  return { lines: lines.slice(first - 1), total: lines.length };
}

/** Part of a file that is too large to load. A line longer than the window is cut there. */
async function windowOn(path: string, size: number, first: number): Promise<Lines> {
  const kept: Buffer[] = [];
  let [ended, room, open] = [0, WINDOW, false];
  const stream = createReadStream(path, { highWaterMark: 2 ** 20 });
  for await (const chunk of stream as AsyncIterable<Buffer>) {
    if (!ended && !open) refuseBinary(path, chunk, size);
    let start = ended >= first - 1 ? 0 : chunk.length;
    for (let at = chunk.indexOf('\n'); at >= 0; at = chunk.indexOf('\n', at + 1)) {
      ended += 1;
      if (ended === first - 1) start = at + 1;
    }
    if (room > 0 && start < chunk.length) {
      kept.push(chunk.subarray(start));
      room -= chunk.length - start;
    }
    open = chunk.at(-1) !== 0x0a;
  }
  const window = Buffer.concat(kept);
  const wholeLines = room > 0 ? window.length : window.lastIndexOf('\n') + 1;
  return { lines: split(window.subarray(0, wholeLines || window.length)), total: ended + (open ? 1 : 0) };
}
