// A later release of a project may be installed on the machine, or by its own set-up, since its tools may depend on it.
import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { shellWord } from '../base/text/prose.ts';
import { changedPaths, pathsIn, readFiles } from '../git/files.ts';
import type { Git } from '../git/git.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import { systemPaths } from '../sandbox/system.ts';
import { codingGrant } from '../toolchains/grants.ts';
import { canChangeWhatRuns } from '../toolchains/test-changes.ts';
import type { Exam } from './exam.ts';
import { belongsToTests } from './sittings.ts';

/** A shorter line could be anybody's. */
const LINE = { shortest: 30, longest: 500 };
const LINES_SOUGHT = 50;
/** The share of a file's lines that another must have, to be a version of it and not just have its name. */
const ALIKE = 1 / 3;
const SYSTEM_LIBRARIES = /\/(lib\w*|share|include|gems)$/;
const LISTING_BYTES = 2 ** 20;

/** Build files are much alike from project to project. */
const isCode = (path: string): boolean =>
  !belongsToTests(path) && !canChangeWhatRuns(path) && !/\.(json|lock|toml|ya?ml)$|\n/.test(path);

const linesOf = (bytes: Buffer): string[] =>
  `${bytes}`
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line.length >= LINE.shortest && line.length <= LINE.longest && !line.includes('\0'));

/**
 * A file that a trial could read, which is a version of one that the commit changed, with a line from after the parent.
 * `git` is in the whole history, up to `head`, since a later release may have reworded the fix.
 */
export async function installedCopyOfFix(exam: Exam, git: Git, head: string): Promise<string | undefined> {
  const { parent, commit } = exam.subject;
  const changed = await changedPaths(git, parent, commit);
  const code = changed.filter(isCode);
  const [before, fixed, latest] = [
    await readFiles(git, parent, code),
    await readFiles(git, commit, code),
    await readFiles(git, head, code),
  ];
  const old = new Set([...before.values()].flatMap(linesOf));
  const longestNew = (files: Map<string, Buffer>): string[] =>
    [...new Set([...files.values()].flatMap(linesOf))]
      .filter((line) => !old.has(line))
      .sort((a, b) => b.length - a.length)
      .slice(0, LINES_SOUGHT);
  const sought = [...longestNew(fixed), ...longestNew(latest)];
  if (!sought.length) return undefined;

  const isLaterVersion = (found: string): boolean => {
    const theirs = new Set(linesOf(readFileSync(resolve(exam.workspace.repo, found))));
    // grep also finds a line that is only a part of another.
    if (!sought.some((line) => theirs.has(line))) return false;
    return [...fixed].some(([path, bytes]) => {
      const ours = basename(path) === basename(found) ? linesOf(bytes) : [];
      return ours.filter((line) => theirs.has(line)).length > ours.length * ALIKE;
    });
  };
  const tracked = new Set((await pathsIn(git, parent)).map((path) => `./${path}`));
  return (await filesWith(exam, code, sought)).filter((path) => !tracked.has(path)).find(isLaterVersion);
}

/** The files in a coder's reach that are named like one of `paths`, and have one of the lines. */
async function filesWith({ owner, workspace, launch }: Exam, paths: string[], lines: string[]): Promise<string[]> {
  const libraries = systemPaths().filter((path) => SYSTEM_LIBRARIES.test(path));
  const places = ['.', workspace.home, ...new Set([...libraries, ...workspace.toolchains.readable])];
  const names = paths.map((path) => `--include=${basename(path)}`);
  const grep = ['grep', '-rlsF', ...names, ...lines.flatMap((line) => ['-e', line]), ...places];
  const sandbox = new Sandbox(workspace, codingGrant(owner, workspace), owner);
  const searching = sandbox.bash(grep.map(shellWord).join(' '), launch.limits.commandMinutes * 60, LISTING_BYTES);
  const { text } = await searching.finally(() => sandbox.close());
  return text.split('\n').filter((line) => /^\.?\//.test(line));
}
