import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { clip } from '../text/prose.ts';
import type { InputOf } from './definitions.ts';
import { PAGE, type ToolResult } from './protocol.ts';

const MOST_LINES = 500;
const TIMEOUT_MS = 60_000;
const COMMON = ['--no-config', '--hidden', '--sort=path'];

export function glob(ripgrep: string, { pattern }: InputOf<'glob'>): Promise<ToolResult> {
  const root = `${process.cwd()}/`;
  const relative = pattern.startsWith(root) ? pattern.slice(root.length - 1) : pattern.replace(/^\.\//, '/');
  return run(ripgrep, ['--files', ...COMMON, `--glob=${relative}`, '--glob=!.git']);
}

export function grep(ripgrep: string, { pattern, path, context = 0 }: InputOf<'grep'>): Promise<ToolResult> {
  const format = ['--line-number', '--with-filename', '--max-columns=300', '--max-columns-preview', '--crlf'];
  const query = [`--context=${Math.floor(context)}`, `--regexp=${pattern}`, '--', path || '.'];
  return run(ripgrep, [...COMMON, '--glob=!.git', ...format, ...query]);
}

async function run(ripgrep: string, args: string[]): Promise<ToolResult> {
  const child = spawn(ripgrep, args, { stdio: ['ignore', 'pipe', 'pipe'], timeout: TIMEOUT_MS });
  const ended = Promise.all([once(child, 'exit'), text(child.stderr)]);
  const lines: string[] = [];
  let size = 0;
  for await (const line of createInterface({ input: child.stdout, crlfDelay: Number.POSITIVE_INFINITY })) {
    size += line.length;
    if (lines.length === MOST_LINES || size > PAGE) {
      child.kill();
      return { text: `${lines.join('\n')}\n[Stopped after ${lines.length} lines. There are more: narrow the search.]` };
    }
    lines.push(line.replace(/^\.\//, ''));
  }
  const [[code, signal], complaint] = await ended;
  if (signal)
    return { text: [...lines, '[The search took too long and was stopped. Narrow it.]'].join('\n'), error: true };
  if (lines.length) return { text: lines.join('\n') };
  return code === 1 ? { text: 'No matches.' } : { text: clip(complaint, 2000) || 'The search failed.', error: true };
}
