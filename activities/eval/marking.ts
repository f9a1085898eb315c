// Whether a trial's work solves its case.
import { changedPaths, pathsIn } from '../git/files.ts';
import { objectGit } from '../git/git.ts';
import { type CheckResult, judge } from '../toolchains/checks/comparison.ts';
import { canChangeWhatRuns } from '../toolchains/checks/test-changes.ts';
import { pathsRunBy } from '../toolchains/checks/test-command.ts';
import { type Exam, examine } from './exam.ts';
import type { Suite } from './folder.ts';
import { belongsToTests, type Mix } from './real-tests.ts';

const TURNED_OFF = 'The work changes how the tests are run, and they now pass even on the old code.';

/** Coverage does not count, since the real tests were not written for the crew's code. */
export function failsBeyond(expected: CheckResult, result: CheckResult): boolean {
  const allRan = !!expected.passedCount && (result.passedCount ?? 0) >= expected.passedCount;
  if (allRan && result.onlyCoverage) return false;
  return !['passing', 'known'].includes(judge(expected, result).standing);
}

/** How a run falls short of the real commit's, if it does. Tests that no longer run count against it. */
export function shortfallOf(result: CheckResult, { expected, leastPassing }: Suite): string | undefined {
  if (failsBeyond(expected, result)) return `The real tests fail.\n${result.output}`;
  const passing = result.passedCount ?? 0;
  return passing < leastPassing
    ? `Too few of the real tests ran: ${passing} pass, and ${leastPassing} must.`
    : undefined;
}

export async function shortfallIn(exam: Exam, mix: Mix, suites: Suite[]): Promise<string | undefined> {
  const tried = await examine(exam, mix, suites);
  return tried.map(({ check, result }) => shortfallOf(result, check)).find(Boolean);
}

/** Nothing, if the work is a solution. */
export async function whyUnsolved(exam: Exam, work: string, suites: Suite[]): Promise<string | undefined> {
  const { commit, parent } = exam.subject;
  const git = objectGit(exam.copy);

  // The crew's new tests may clash with the real ones, or the build may name them, so it is tried both ways.
  const existing = new Set(await pathsIn(git, parent));
  const added = (await changedPaths(git, parent, work)).filter((path) => belongsToTests(path) && !existing.has(path));
  let shortfall = await shortfallIn(exam, { code: work }, suites);
  if (shortfall && added.length)
    shortfall = await shortfallIn(exam, { code: work, extra: { from: work, paths: added } }, suites);
  if (shortfall) return shortfall;

  // The real fix may itself have been in such a file.
  const isTurnedOff = (await passesByItsRunner(exam, work, suites)) && !(await passesByItsRunner(exam, commit, suites));
  return isTurnedOff ? TURNED_OFF : undefined;
}

/** Whether a commit's changes to how tests are run are enough, with the parent's code, for the real tests to pass. */
async function passesByItsRunner(exam: Exam, from: string, suites: Suite[]): Promise<boolean> {
  const { parent } = exam.subject;
  const run = new Set(suites.flatMap(({ command }) => [...pathsRunBy(command, exam.workspace.repo)]));
  const changed = await changedPaths(objectGit(exam.copy), parent, from);
  const paths = changed.filter((path) => (canChangeWhatRuns(path) || run.has(path)) && !belongsToTests(path));
  if (!paths.length) return false;
  const tried = await examine(exam, { code: parent, extra: { from, paths } }, suites);
  return !tried.some(({ check, result }) => failsBeyond(check.expected, result));
}
