import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { clip } from '../text/prose.ts';
import type { InputOf } from './definitions.ts';
import { PAGE, type ToolResult } from './protocol.ts';

const MOST_LINES = 500;
const TIMEOUT_MS = 60_000;
/** Only the repository's own ignore rules apply, so that what is searched is what would be committed. */
const COMMON = ['--no-config', '--hidden', '--no-ignore-dot', '--no-ignore-global', '--sort=path'];

export async function glob(ripgrep: string, { pattern }: InputOf<'glob'>): Promise<ToolResult> {
  const root = `${process.cwd()}/`;
  const relative = pattern.startsWith(root) ? pattern.slice(root.length - 1) : pattern.replace(/^\.\//, '/');
  // A glob overrides ripgrep's ignore rules, so its matches are checked against a listing made without it.
  const all = spawn(ripgrep, ['--files', ...COMMON, '--glob=!.git'], {
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: TIMEOUT_MS,
  });
  const unignored = new Set((await text(all.stdout)).split('\n'));
  return run(ripgrep, ['--files', ...COMMON, `--glob=${relative}`, '--glob=!.git'], (path) => unignored.has(path));
}

export async function grep(ripgrep: string, { pattern, path, context = 0 }: InputOf<'grep'>): Promise<ToolResult> {
  const stats = statSync(path || '.', { throwIfNoEntry: false });
  if (stats && !stats.isFile() && !stats.isDirectory())
    throw new Error(`${path} is a pipe, socket or device, not a file.`);
  const format = ['--line-number', '--with-filename', '--max-columns=300', '--max-columns-preview', '--crlf'];
  const query = [`--context=${Math.floor(context)}`, `--regexp=${pattern}`, '--', path || '.'];
  return run(ripgrep, [...COMMON, '--glob=!.git', ...format, ...query]);
}

async function run(
  ripgrep: string,
  args: string[],
  wanted: (line: string) => boolean = () => true,
): Promise<ToolResult> {
  const child = spawn(ripgrep, args, { stdio: ['ignore', 'pipe', 'pipe'], timeout: TIMEOUT_MS });
  const ended = Promise.all([once(child, 'exit'), text(child.stderr)]);
  const lines: string[] = [];
  let size = 0;
  for await (const line of createInterface({ input: child.stdout, crlfDelay: Number.POSITIVE_INFINITY })) {
    if (!wanted(line)) continue;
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
  return code < 2 ? { text: 'No matches.' } : { text: clip(complaint, 2000) || 'The search failed.', error: true };
}
