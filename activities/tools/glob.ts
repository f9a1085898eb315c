import { spawn } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { isAbsolute, join, relative, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { Minimatch } from 'minimatch';
import { isWithin } from '../base/paths.ts';
import { count, lines } from '../base/text/prose.ts';
import { locate } from './files.ts';
import { firstOf, readingsOf, SEARCH_FLAGS, SEARCH_TIMEOUT_MS } from './ripgrep.ts';
import type { InputOf, SandboxTool, ToolResult, Zod } from './tool.ts';

const IGNORED_SHOWN = 20;

const schema = (z: Zod) =>
  z.object({
    pattern: z.string().min(1),
    path: z.string().optional().describe("The folder that the pattern starts from, if not the repository's root."),
  });
type Input = InputOf<typeof schema>;

export const globTool: SandboxTool<Input> = {
  description: 'List the files that match a glob such as `src/**/*.ts`. Skips what git ignores.',
  mutates: false,
  schema,
  run: (input, { ripgrep }) => glob(ripgrep, input),
};

export async function glob(ripgrep: string, input: Input): Promise<ToolResult> {
  const { folder, pattern } = startOf(input);
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) throw new Error(`There is no folder ${folder}.`);
  const shownFrom = isWithin(process.cwd(), resolve(folder)) ? relative('', folder) : resolve(folder);
  const search = async (...flags: string[]): Promise<string[]> =>
    matching(await filesIn(ripgrep, folder, flags), pattern).map((path) => join(shownFrom, path));

  const found = await search();
  if (found.length) return { text: await firstOf(found) };
  const ignored = await search('--no-ignore');
  if (!ignored.length) return { text: 'No matches.' };
  const heading = `Only what git ignores matches: ${count(ignored.length, 'file')}, which can be read. A new one will not be committed.`;
  return { text: lines(heading, ...ignored.slice(0, IGNORED_SHOWN), ignored.length > IGNORED_SHOWN && '…') };
}

/** A pattern that is absolute, or that goes up, starts from the deepest folder that it names. */
function startOf({ pattern: given, path }: Input): { folder: string; pattern: string } {
  const pattern = locate(given);
  if (!isAbsolute(pattern) && !pattern.startsWith('../')) return { folder: locate(path || '.'), pattern };
  const names = resolve(path ?? '', pattern).split('/');
  const folderAt = (depth: number): string => locate(names.slice(0, depth).join('/') || '/');
  const depth = names.findLastIndex((_, i) => existsSync(folderAt(i)));
  return { folder: folderAt(depth), pattern: `./${names.slice(depth).join('/')}` };
}

async function filesIn(ripgrep: string, folder: string, flags: string[]): Promise<string[]> {
  const child = spawn(ripgrep, ['--files', '--null', ...SEARCH_FLAGS, ...flags, '--glob=!.git'], {
    cwd: folder,
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: SEARCH_TIMEOUT_MS,
  });
  const listing = await text(child.stdout);
  if (child.killed) throw new Error('Listing the files took too long. Give a `path` to start from.');
  return listing.split('\0').slice(0, -1);
}

/** The matches of the first reading that has any. A pattern that matches only folders stands for the files in them. */
function matching(files: string[], pattern: string): string[] {
  const anchored = pattern.includes('/') ? pattern.replace(/^\.\/|\/$/g, '') : `**/${pattern}`;
  for (const reading of new Set([anchored, `${anchored}/**`].flatMap(readingsOf))) {
    const matcher = new Minimatch(reading.normalize(), { dot: true, nocomment: true });
    const found = files.filter((path) => matcher.match(path.normalize()));
    if (found.length) return found;
  }
  return [];
}
