// What a coder's commands leave in a work tree that does not belong in a commit. Paths travel as Latin-1.
import { lstatSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import type { Layout } from '../sandbox/layout.ts';
import { startOfFile } from '../tools/files.ts';
import { fields, nulSeparated, workspaceGit } from './git.ts';

/** What the coder has said or done, which shows what was made on purpose. */
export interface Intent {
  /** Paths given to the write and edit tools. */
  written: string[];
  commands?: string;
  summary?: string;
  /** Whether the step is about line endings. */
  lineEndings?: boolean;
}

const LARGEST_MB = 10;
/** How ELF and Mach-O programs, Java's classes and static libraries begin. */
const COMPILED = ['7f454c46', 'cffaedfe', 'cefaedfe', 'cafebabe', '213c617263683e0a'];
const DUMP = /(^|\/)(core(\.\d+)?|[^/]*\.(core|stackdump|heapsnapshot|hprof)|hs_err_pid\d+\.log|nohup\.out)$/;

export const bytesOf = (path: string): Buffer => Buffer.from(path, 'latin1');
export const onDisk = ({ repo }: Layout, path: string): Buffer =>
  Buffer.concat([Buffer.from(`${repo}/`), bytesOf(path)]);
export const isNamedIn = (text: string, path: string): boolean => text.includes(basename(`${bytesOf(path)}`));

/** Of new files, the dumps, and the large or compiled ones that nobody has spoken for, each with the reason. */
export async function straysAmong(
  layout: Layout,
  added: string[],
  { summary = '' }: Intent,
): Promise<Map<string, string>> {
  const strays = new Map<string, string>();
  for (const path of added) {
    const stats = lstatSync(onDisk(layout, path));
    const { size, mode } = stats;
    // A script or a small file may well be called "core".
    const isDump = DUMP.test(path) && (basename(path) !== 'core' || (size > 100_000 && !(mode & 0o100)));
    if (isDump) strays.set(path, 'it is what a crash or a background command leaves');
    else if (size > LARGEST_MB * 2 ** 20 && !isNamedIn(summary, path) && !(await isInLfs(layout, path)))
      strays.set(path, `it has over ${LARGEST_MB} MB; to commit such a file, name it in the summary`);
    else if (stats.isFile() && isCompiled(onDisk(layout, path)) && !isNamedIn(summary, path))
      strays.set(path, 'it is compiled; to commit such a file, name it in the summary');
  }
  return strays;
}

function isCompiled(file: Buffer): boolean {
  const start = startOfFile(file).toString('hex');
  return COMPILED.some((signature) => start.startsWith(signature));
}

const isInLfs = async (layout: Layout, path: string): Promise<boolean> =>
  (await workspaceGit(layout)(['check-attr', '-z', '--stdin', 'filter'], { input: nulSeparated([path]) })).endsWith(
    '\0lfs\0',
  );

/** Puts back those of these staged files in which nothing but the line endings has changed, as a formatter may do. */
export async function undoLineEndings(layout: Layout, changed: string[]): Promise<string[]> {
  if (!changed.length) return [];
  const git = workspaceGit(layout);
  const staged = async (...format: string[]): Promise<string> =>
    (await git.bytes(['diff-index', '--cached', '-z', '--no-renames', ...format, 'HEAD', '--'])).toString('latin1');
  const [raw, counts] = await Promise.all([staged('--raw'), staged('--numstat', '--ignore-cr-at-eol')]);
  const differing = new Set(
    fields(counts).flatMap((entry) => (entry.startsWith('0\t0\t') ? [] : entry.replace(/^.*?\t.*?\t/, ''))),
  );
  const suspects = new Set(changed.filter((path) => !differing.has(path)));
  const modified = [...raw.matchAll(/:(100\d+) \1 (\w+) \w+ M\0([^\0]+)\0/g)].filter(([, , , path = '']) =>
    suspects.has(path),
  );

  const undone: string[] = [];
  for (const [, mode, blob = '', path = ''] of modified) {
    // git's option also overlooks a newline at the end of the file, which is a change worth keeping.
    const before = (await git.bytes(['cat-file', 'blob', blob])).toString('latin1');
    if (before.replaceAll('\r\n', '\n') !== readFileSync(onDisk(layout, path), 'latin1').replaceAll('\r\n', '\n'))
      continue;
    await git(['update-index', '-z', '--index-info'], { input: nulSeparated([`${mode} ${blob}\t${path}`]) });
    undone.push(path);
  }
  if (undone.length) await git(['checkout-index', '--force', '-z', '--stdin'], { input: nulSeparated(undone) });
  return undone;
}

/** Notes how files stand, and gives a function that says which have been written or removed since. */
export function watch(layout: Layout, paths: string[]): () => string[] {
  const stamp = (path: string): string => {
    try {
      const { ino, mtimeNs } = lstatSync(onDisk(layout, path), { bigint: true });
      return `${ino} ${mtimeNs}`;
    } catch {
      return 'gone';
    }
  };
  const before = paths.map(stamp);
  return () => paths.filter((path, i) => stamp(path) !== before[i]);
}

/** A path with its numbers and hashes blanked, so that what one run leaves matches what another does. */
export const shapeOf = (path: string): string => path.replace(/[\da-f-]{8,}|\d+/gi, '#');
