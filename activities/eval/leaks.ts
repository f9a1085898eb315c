// A later release of a project may be installed on the machine, or by its own set-up, since its tools may depend on it.
import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { shellWord } from '../base/text/prose.ts';
import { changedPaths, pathsIn, readFiles } from '../git/files.ts';
import type { Git } from '../git/git.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import { systemPaths } from '../sandbox/system.ts';
import { canChangeWhatRuns } from '../toolchains/checks/test-changes.ts';
import { codingGrant } from '../toolchains/registries/grants.ts';
import type { Exam } from './exam.ts';
import { belongsToTests } from './real-tests.ts';

/** A long line tells one project's file from another's. A short one can still tell two versions of it apart. */
const LINE = { short: 10, long: 30, longest: 500 };
/** In each file. */
const LINES_SOUGHT = 7;
/** The share of a file's long lines that another must have, to be a version of it and not just have its name. */
const ALIKE = 1 / 3;
const SYSTEM_LIBRARIES = /\/(lib\w*|share|include|gems)$/;
const LISTING_BYTES = 2 ** 20;
/** These are much alike from project to project. */
const BOILERPLATE =
  /(^|\/)(\.|licen[cs]e|copying|contributing|code.of.conduct)|\.config\.\w+$|\.(json|lock|toml|ya?ml)$/i;

const isCode = (path: string): boolean =>
  !belongsToTests(path) && !canChangeWhatRuns(path) && !BOILERPLATE.test(path) && !path.includes('\n');

const linesOf = (bytes: Buffer): string[] =>
  `${bytes}`
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line.length >= LINE.short && line.length <= LINE.longest && !line.includes('\0'));

const longLinesOf = (bytes: Buffer): string[] => linesOf(bytes).filter(({ length }) => length >= LINE.long);

/**
 * A file that a trial could read, which is a version of one that the commit changed, with a line from after the parent.
 * `git` is in the whole history, up to `head`, since a later release may have reworded the fix.
 */
export async function installedCopyOfFix(exam: Exam, git: Git, head: string): Promise<string | undefined> {
  const { parent, commit } = exam.subject;
  const code = (await changedPaths(git, parent, commit)).filter(isCode);
  const onParent = await readFiles(git, parent, code);
  const onCommit = await readFiles(git, commit, code);
  const onHead = await readFiles(git, head, code);
  const old = new Set([...onParent.values()].flatMap(linesOf));
  const newer = [...onCommit.values(), ...onHead.values()].flatMap(linesOf).filter((line) => !old.has(line));
  const sought = [...onCommit.values()].flatMap((bytes) =>
    longLinesOf(bytes)
      .sort((a, b) => b.length - a.length)
      .slice(0, LINES_SOUGHT),
  );
  if (!newer.length || !sought.length) return undefined;

  const isLaterVersion = (found: string): boolean => {
    const theirs = new Set(linesOf(readFileSync(resolve(exam.workspace.repo, found))));
    const isVersion = [...onCommit].some(([path, bytes]) => {
      const ours = basename(path) === basename(found) ? longLinesOf(bytes) : [];
      return ours.filter((line) => theirs.has(line)).length > ours.length * ALIKE;
    });
    return isVersion && newer.some((line) => theirs.has(line));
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
