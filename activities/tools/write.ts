import type { InputOf } from './definitions.ts';
import { save } from './files.ts';
import type { ToolResult } from './protocol.ts';

export function write({ file_path, content }: InputOf<'write'>, writable: string[]): ToolResult {
  const bytes = Buffer.from(content);
  save(file_path, bytes, writable);
  return { text: `Wrote ${bytes.length} bytes to ${file_path}.` };
}
