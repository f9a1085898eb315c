// Finds the past commits whose tests fail on the parent and pass on the commit. No model is asked.
import { TEXT_LIMIT } from '../../workflows/contract.ts';
import { messageOf, NotStarted } from '../base/errors.ts';
import { clip, oneLine, tail } from '../base/text/prose.ts';
import { changedPaths } from '../git/files.ts';
import { userGit } from '../git/git.ts';
import type { SandboxOwner } from '../sandbox/sandbox.ts';
import { type CheckResult, judge } from '../toolchains/comparison.ts';
import { isTestFile } from '../toolchains/test-changes.ts';
import { copyUpTo } from './copies.ts';
import { type Exam, examine, inScratch, isAsGood, prepareExam } from './exam.ts';
import type { Case, History } from './folder.ts';
import { installedCopyOfFix } from './leaks.ts';

const COMMITS_SEARCHED = 2000;
/** For each case that is wanted. */
const TRIES = 5;
/** A message seldom says enough to repeat a larger change. */
const MOST_FILES = 30;
const PROSE = /\.(md|rst|txt|adoc)$|^(docs?|\.github)\//i;

export type Candidate = Exam['subject'];

export interface Search {
  owner: SandboxOwner;
  history: History;
  head: string;
  wanted: number;
  scratch: string;
  /** Hears of each commit that was tried, with the reason if it is no case. */
  onTried(candidate: Candidate, why?: string): void;
}

export async function findCases(search: Search): Promise<Case[]> {
  const cases: Case[] = [];
  let tries = search.wanted * TRIES;
  for await (const candidate of candidatesIn(search)) {
    const proved = await prove(search, candidate).catch((error) => {
      if (error instanceof NotStarted) throw error;
      search.owner.signal.throwIfAborted();
      return oneLine(messageOf(error), 300);
    });
    search.onTried(candidate, typeof proved === 'string' ? proved : undefined);
    if (typeof proved !== 'string') cases.push(proved);
    tries -= 1;
    if (cases.length === search.wanted || !tries) break;
  }
  return cases;
}

/** The commits with one parent that change both tests and code, latest first. */
async function* candidatesIn({ history, head }: Search): AsyncGenerator<Candidate> {
  const git = userGit(history.repo);
  const folder = history.commands.folder ? [`:(literal)${history.commands.folder}`] : [];
  const single = ['--min-parents=1', '--max-parents=1', `--max-count=${COMMITS_SEARCHED}`];
  for (const commit of (await git(['rev-list', ...single, head, '--', ...folder])).match(/\w+/g) ?? []) {
    const paths = await changedPaths(git, `${commit}^`, commit);
    const changesCode = paths.some((path) => !isTestFile(path) && !PROSE.test(path));
    if (paths.length > MOST_FILES || !paths.some(isTestFile) || !changesCode) continue;
    const shown = await git(['log', '-1', '--no-show-signature', '--encoding=UTF-8', '--format=%P%n%B', commit]);
    const [parent = '', ...message] = shown.split('\n');
    const goal = clip(message.join('\n').trim(), TEXT_LIMIT);
    if (goal) yield { commit, parent, goal };
  }
}

/** Gives the case, or the reason that the commit is none. */
const prove = ({ owner, history, scratch }: Search, subject: Candidate): Promise<Case | string> =>
  inScratch(scratch, async (copy) => {
    await copyUpTo(copy, history.repo, subject.parent, owner.signal);
    return inScratch(scratch, async (layout) => proveIn(await prepareExam(layout, history, { owner, copy, subject })));
  });

async function proveIn(exam: Exam): Promise<Case | string> {
  const { commit, parent } = exam.subject;
  const { checks, test: usual } = exam.launch;
  if (!usual) return 'No test command was found. Name one with --test.';
  const leak = await installedCopyOfFix(exam);
  if (leak) return `Set-up installs a later release, which has the answer: ${oneLine(leak)}`;

  let test = usual;
  let expected = await examine(exam, commit, test);
  // Some projects' tests run what the build makes.
  if (!expected.passed && checks?.build) {
    test = `(${checks.build}) && (${usual})`;
    expected = await examine(exam, commit, test);
  }
  if (!isReadable(expected)) return `Its tests fail on the commit itself: ${oneLine(tail(expected.output, 200))}`;
  if (!expected.passed && !(await failedAlready(exam, test, expected)))
    return 'It has failing tests that the parent does not, so no mission could end with it.';

  const failsOnParent = async (): Promise<boolean> =>
    judge(expected, await examine(exam, parent, test)).standing === 'broken';
  if (!(await failsOnParent())) return 'Its tests do no worse on the parent.';
  const isSteady = (await failsOnParent()) && isAsGood(await examine(exam, commit, test), expected);
  return isSteady ? { ...exam.subject, test, expected } : 'Its tests give different results from run to run.';
}

/** An old commit may fail a few tests on today's toolchain. It can still be used, if they are known one by one. */
const isReadable = ({ passed, failures, passedCount, cause }: CheckResult): boolean =>
  passed || (!!failures && !!passedCount && !cause);

/** A mission may leave failing only what failed before it. The baseline has no such rule, and would gain from the case. */
async function failedAlready(exam: Exam, test: string, expected: CheckResult): Promise<boolean> {
  const { parent } = exam.subject;
  const before = await examine({ ...exam, subject: { ...exam.subject, commit: parent } }, parent, test);
  return judge(before, expected).standing === 'known';
}
