// Finds the past commits whose tests fail on the parent and pass on the commit. No model is asked.
import { TEXT_LIMIT } from '../../workflows/contract.ts';
import { messageOf, NotStarted } from '../base/errors.ts';
import { clip, oneLine } from '../base/text/prose.ts';
import { changedPaths } from '../git/files.ts';
import { userGit } from '../git/git.ts';
import type { SandboxOwner } from '../sandbox/sandbox.ts';
import { isProse } from '../toolchains/checks/test-changes.ts';
import { repositorySettingsAt } from '../toolchains/survey.ts';
import { copyUpTo } from './copies.ts';
import { inScratch, prepareExam } from './exam.ts';
import type { Case, History } from './folder.ts';
import { gistOf } from './gist.ts';
import { installedCopyOfFix } from './leaks.ts';
import { prove } from './proving.ts';
import { belongsToTests, testListedByName } from './real-tests.ts';

const COMMITS_SEARCHED = 2000;
/** For each case that is wanted. */
const TRIES = 5;
/** A message seldom says enough to repeat a larger change. */
const MOST_FILES = 30;

export type Candidate = Pick<Case, 'commit' | 'parent' | 'goal'>;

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
    const proved = await tryOut(search, candidate).catch((error) => {
      if (error instanceof NotStarted) throw error;
      search.owner.signal.throwIfAborted();
      return gistOf(messageOf(error));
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
    const changesCode = paths.some((path) => !belongsToTests(path) && !isProse(path));
    if (paths.length > MOST_FILES || !paths.some(belongsToTests) || !changesCode) continue;
    const shown = await git(['log', '-1', '--no-show-signature', '--encoding=UTF-8', '--format=%P%n%B', commit]);
    const [parent = '', ...message] = shown.split('\n');
    const goal = clip(message.join('\n').trim(), TEXT_LIMIT);
    if (goal) yield { commit, parent, goal };
  }
}

/** A commit from before there was a bishop.json is given the commands in today's. */
async function commandsFor({ history, head }: Search, parent: string): Promise<Case['commands']> {
  const git = userGit(history.repo);
  const today = (await repositorySettingsAt(git, parent)) ? undefined : await repositorySettingsAt(git, head);
  const { test = today?.test, setup = today?.setup, folder } = history.commands;
  return { test, setup, folder, checks: today?.checks };
}

async function tryOut(search: Search, candidate: Candidate): Promise<Case | string> {
  const { owner, history, head, scratch } = search;
  const listed = await testListedByName(userGit(history.repo), candidate.parent, candidate.commit);
  if (listed) return `It names a new test in a build file, as no crew would know to: ${oneLine(listed)}`;
  const subject = { ...candidate, commands: await commandsFor(search, candidate.parent) };
  return inScratch(scratch, async (copy) => {
    await copyUpTo(copy, history.repo, subject.parent, owner.signal);
    return inScratch(scratch, async (layout) => {
      const exam = await prepareExam(layout, history, { owner, copy, subject });
      const leak = await installedCopyOfFix(exam, userGit(history.repo), head);
      return leak ? `A later release is installed, which has the answer: ${oneLine(leak)}` : prove(exam);
    });
  });
}
