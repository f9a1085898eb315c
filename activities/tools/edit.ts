// An edit changes the bytes it names and no others.
import iconv from 'iconv-lite';
import { type Encoding, endsLinesWithCr } from '../base/text/encoding.ts';
import { count } from '../base/text/prose.ts';
import { loadText, locate, save } from './files.ts';
import { explainMiss, explainRepeats } from './near-miss.ts';
import { type InputOf, pathSchema, type SandboxTool, type ToolResult, type Zod } from './tool.ts';

const schema = (z: Zod) =>
  z.object({
    file_path: pathSchema(z),
    old_string: z.string().min(1),
    new_string: z.string(),
    replace_all: z.boolean().optional(),
  });
type Input = InputOf<typeof schema>;

export const editTool: SandboxTool<Input> = {
  description:
    'Replace text that occurs exactly once in a file. Line endings and encoding are kept for you. ' +
    'Leave out the line numbers that read shows.',
  mutates: true,
  schema,
  run: (input, { writable }) => edit(input, writable),
};

export function edit(input: Input, writable: string[]): ToolResult {
  const path = locate(input.file_path);
  const { bytes, encoding } = loadText(path);
  const { edited, places } = replaceIn(bytes, encoding, input);
  save(path, edited, writable);
  return { text: `Edited ${input.file_path}${places > 1 ? ` in ${count(places, 'place')}` : ''}.` };
}

export function replaceIn(
  bytes: Buffer,
  encoding: Encoding,
  { old_string: before, new_string: after, replace_all }: Omit<Input, 'file_path'>,
): { edited: Buffer; places: number } {
  if (before === after) throw new Error('old_string and new_string are the same, so there is nothing to change.');
  if (!before.isWellFormed() || !after.isWellFormed()) throw new Error('The text has half of a character in it.');
  const text = iconv.decode(bytes, encoding, { stripBOM: false });
  // A model sees plain newlines, so each stands for either ending, unless it has spelt the endings out.
  const literal = before.includes('\r');
  const seen = literal ? text : text.replaceAll(endsLinesWithCr(text) ? '\r' : '\r\n', '\n');
  const starts = occurrences(seen, before, replace_all ? before.length : 1);
  if (!starts.length) throw new Error(explainMiss(seen, before));
  if (starts.length > 1 && !replace_all) throw new Error(explainRepeats(seen, starts, before));

  const encode = (part: string): Buffer => iconv.encode(part, encoding, { addBOM: false });
  const { head, tail } = sharedEnds(before, after);
  const added = after.slice(head, after.length - tail);
  if (iconv.decode(encode(added), encoding, { stripBOM: false }) !== added) {
    throw new Error(
      `The file is not UTF-8, and new_string has characters that ${encoding} lacks. Nothing was changed.`,
    );
  }

  const inText = literal ? (position: number): number => position : positionsIn(text);
  const pieces: Buffer[] = [];
  let [character, byte] = [0, 0];
  for (const start of starts) {
    const [from, to] = [inText(start + head), inText(start + before.length - tail)];
    const kept = encode(text.slice(character, from)).length;
    pieces.push(bytes.subarray(byte, byte + kept), encode(literal ? added : withEndingsOf(text, from, to, added)));
    [character, byte] = [to, byte + kept + encode(text.slice(from, to)).length];
  }
  return { edited: Buffer.concat([...pieces, bytes.subarray(byte)]), places: starts.length };
}

function occurrences(text: string, part: string, stride: number): number[] {
  const starts: number[] = [];
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + stride)) starts.push(at);
  return starts;
}

/** How much the two texts have in common at each end, in whole characters. That part is not rewritten. */
function sharedEnds(a: string, b: string): { head: number; tail: number } {
  const most = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < most && a[head] === b[head]) head += 1;
  if (!a.slice(0, head).isWellFormed()) head -= 1;
  while (tail < most - head && a.at(-1 - tail) === b.at(-1 - tail)) tail += 1;
  if (!a.slice(a.length - tail).isWellFormed() || (tail && b.at(-1 - tail) === '\r')) tail -= 1;
  return { head, tail };
}

/** Maps rising positions in the text with plain newlines to positions in the text itself. */
function positionsIn(text: string): (position: number) => number {
  let [seen, real] = [0, 0];
  return (position) => {
    for (; seen < position; seen += 1) real += text.startsWith('\r\n', real) ? 2 : 1;
    return real;
  };
}

/** Gives the new lines the endings of those they replace, and any more the ending of the line they are in. */
function withEndingsOf(text: string, from: number, to: number, added: string): string {
  if (!added.includes('\n')) return added;
  if (endsLinesWithCr(text)) return added.replace(/\r?\n/g, '\r');
  const endings = text.slice(from, to).match(/\r?\n/g) ?? [];
  const next = text.indexOf('\n', from);
  const local = text[(next < 0 ? text.lastIndexOf('\n') : next) - 1] === '\r' ? '\r\n' : '\n';
  let line = 0;
  return added.replace(/(?<!\r)\n/g, () => endings[line++] ?? local);
}
