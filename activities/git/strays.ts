// What a coder's commands leave in a work tree that does not belong in a commit.

import { existsSync, lstatSync } from 'node:fs';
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
const NAME_IT = 'to commit such a file, name it in the summary';
/** How ELF and Mach-O programs, Java's classes and static libraries begin. */
const COMPILED = ['7f454c46', 'cffaedfe', 'cefaedfe', 'cafebabe', '213c617263683e0a'];
const DUMP = /(^|\/)(core(\.\d+)?|[^/]*\.(core|stackdump|heapsnapshot|hprof)|hs_err_pid\d+\.log|nohup\.out)$/;
/** What editors and servers leave. A log further down is as likely a fixture. */
const BY_PRODUCT = /\.(swp|pid)$|^[^/]+\.log$/;
/** What `sed -i` and `patch` add to the name of a file that they change. */
const COPY_ENDING = /\.(bak|orig|rej)$/;
/** A file by which a package manager or a build tool marks a folder as its own. */
const MARK = /(?<=node_modules)\/\.(package-lock\.json|modules\.yaml|yarn-[\w.]+)$|\/(pyvenv\.cfg|CACHEDIR\.TAG)$/;

/** By its whole name, so that `calc.c` does not name `calc`. */
export function isNamedIn(text: string, path: string): boolean {
  const name = RegExp.escape(basename(`${bytesOf(path)}`));
  return new RegExp(`(?<![\\w.-])${name}(?![\\w-]|\\.\\w)`).test(text);
}

/** A summary is apt to speak of a program, such as `calc`, and mean its source. So that has to be asked for outright. */
function asksForProgram(summary: string, path: string): boolean {
  if (extname(path)) return isNamedIn(summary, path);
  const requests = summary.match(/(?<=^|\. )Commit .*/gm) ?? [];
  return requests.some((request) => isNamedIn(request, path));
}

const isByProduct = (layout: Layout, path: string): boolean =>
  BY_PRODUCT.test(path) || (COPY_ENDING.test(path) && existsSync(onDisk(layout, path.replace(COPY_ENDING, ''))));

/** Those of the new files that nobody meant to commit, each with the reason. */
export async function straysAmong(
  layout: Layout,
  added: string[],
  { summary = '' }: Intent,
): Promise<Map<string, string>> {
  const installed = added
    .filter((path) => MARK.test(path) && !isNamedIn(summary, path))
    .map((path) => `${dirname(path)}/`);

  async function objectionTo(path: string): Promise<string | undefined> {
    const stats = lstatSync(onDisk(layout, path));
    // A script or a small file may well be called "core".
    if (DUMP.test(path) && (basename(path) !== 'core' || (stats.size > 100_000 && !(stats.mode & 0o100))))
      return 'it is what a crash or a background command leaves';
    if (stats.isFile() && isCompiled(onDisk(layout, path)) && !asksForProgram(summary, path))
      return `it is compiled; to commit it, end the summary with "Commit ${basename(path)}."`;
    if (installed.some((folder) => path.startsWith(folder)))
      return 'it is among installed packages; a file made with the write tool is kept';
    if (isNamedIn(summary, path)) return undefined;
    if (isByProduct(layout, path)) return `it looks like a by-product; ${NAME_IT}`;
    const isLarge = stats.size > LARGEST_MB * 2 ** 20 && !(await isInLfs(layout, path));
    return isLarge ? `it has over ${LARGEST_MB} MB; ${NAME_IT}` : undefined;
  }

  const strays = new Map<string, string>();
  for (const path of added) {
    const objection = await objectionTo(path);
    if (objection) strays.set(path, objection);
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
