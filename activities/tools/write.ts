import iconv from 'iconv-lite';
import { loadText, locate, save } from './files.ts';
import { type InputOf, pathSchema, type SandboxTool, type ToolResult, type Zod } from './tool.ts';

const schema = (z: Zod) => z.object({ file_path: pathSchema(z), content: z.string() });
type Input = InputOf<typeof schema>;

export const writeTool: SandboxTool<Input> = {
  description: 'Create a file, with its folders, or replace all of one. Use edit to change part of a file.',
  mutates: true,
  schema,
  run: (input, { writable }) => write(input, writable),
};

export function write({ file_path, content }: Input, writable: string[]): ToolResult {
  const path = locate(file_path);
  const plain = Buffer.from(content);
  const bytes = inFormOf(path, content) ?? plain;
  save(path, bytes, writable);
  const kept = bytes.equals(plain) ? '' : ', with the encoding and line endings that it had';
  return { text: `Wrote ${bytes.length} bytes to ${file_path}${kept}.` };
}

/** A model sees neither a file's encoding nor its line endings, so a rewrite keeps both if the new text allows. */
function inFormOf(path: string, content: string): Buffer | undefined {
  let old: ReturnType<typeof loadText>;
  try {
    old = loadText(path);
  } catch {
    return undefined;
  }
  const before = iconv.decode(old.bytes, old.encoding, { stripBOM: false });
  const crlf = before.includes('\r\n') && !/(?<!\r)\n/.test(before) && !content.includes('\r');
  const bom = before.startsWith('\ufeff') && !content.startsWith('\ufeff') ? '\ufeff' : '';
  const text = bom + (crlf ? content.replaceAll('\n', '\r\n') : content);
  const bytes = iconv.encode(text, old.encoding, { addBOM: false });
  return iconv.decode(bytes, old.encoding, { stripBOM: false }) === text ? bytes : Buffer.from(text);
}
