// What a coder's commands leave in a work tree that does not belong in a commit.

import { lstatSync } from 'node:fs';
import { basename, dirname, extname } from 'node:path';
import type { Layout } from '../sandbox/layout.ts';
import { startOfFile } from '../tools/files.ts';
import { nulSeparated, workspaceGit } from './git.ts';
import { bytesOf, onDisk } from './raw-paths.ts';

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
/** Editors, `sed -i`, `patch` and servers leave these. A log further down is as likely a fixture. */
const BY_PRODUCT = /\.(bak|orig|rej|swp|pid)$|^[^/]+\.log$/;
/** A file by which a package manager or a build tool marks a folder as its own. */
const MARK = /(?<=node_modules)\/\.(package-lock\.json|modules\.yaml|yarn-[\w.]+)$|\/(pyvenv\.cfg|CACHEDIR\.TAG)$/;

/** By its whole name, so that `calc.c` does not name `calc`. */
export function isNamedIn(text: string, path: string): boolean {
  const name = RegExp.escape(basename(`${bytesOf(path)}`));
  return new RegExp(`(?<![\\w.-])${name}(?![\\w-]|\\.\\w)`).test(text);
}

/** A summary is apt to speak of a program, such as `calc`, and mean its source. */
const isToBeCommitted = (summary: string, path: string): boolean =>
  isNamedIn(summary, path) && (!!extname(path) || /\bcommit/i.test(summary));

/** Of new files, the dumps, and the large ones, programs and by-products that nobody has spoken for, each with the reason. */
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
    else if (stats.isFile() && isCompiled(onDisk(layout, path)) && !isToBeCommitted(summary, path))
      strays.set(path, 'it is compiled; to commit such a file, name it in the summary and say so');
    else if (BY_PRODUCT.test(path) && !isNamedIn(summary, path))
      strays.set(path, 'it looks like a by-product; to commit such a file, name it in the summary');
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

/** The folders of installed packages or of caches that these new files lie in. */
export const environmentsAmong = (added: string[]): string[] =>
  added.filter((path) => MARK.test(path)).map((path) => `${dirname(path)}/`);
