// Whether a trial's work solves its case.
import { changedPaths, pathsIn } from '../git/files.ts';
import { objectGit } from '../git/git.ts';
import { type CheckResult, judge } from '../toolchains/comparison.ts';
import { canChangeWhatRuns } from '../toolchains/test-changes.ts';
import { pathsRunBy } from '../toolchains/test-command.ts';
import { type Exam, examine } from './exam.ts';
import type { Suite } from './folder.ts';
import { belongsToTests, type Sitting } from './sittings.ts';

const TURNED_OFF = 'The work changes how the tests are run, and they now pass even on the old code.';

/** How a run falls short of the real commit's, if it does. Tests that no longer run count against it. */
export function shortfallOf(result: CheckResult, { expected, leastPassing }: Suite): string | undefined {
  if (!['passing', 'known'].includes(judge(expected, result).standing)) return `The real tests fail.\n${result.output}`;
  const passing = result.passedCount ?? 0;
  return passing < leastPassing
    ? `Too few of the real tests ran: ${passing} pass, and ${leastPassing} must.`
    : undefined;
}

export async function shortfallIn(exam: Exam, sitting: Sitting, suites: Suite[]): Promise<string | undefined> {
  const tried = await examine(exam, sitting, suites);
  return tried.map(({ check, result }) => shortfallOf(result, check)).find(Boolean);
}

/** Why the work is no solution, or nothing if it is one. */
export async function mark(exam: Exam, work: string, suites: Suite[]): Promise<string | undefined> {
  const { commit, parent } = exam.subject;
  const git = objectGit(exam.copy);
  const changed = await changedPaths(git, parent, work);

  // The crew's new tests may clash with the real ones, or the build may name them, so it is tried both ways.
  const existing = new Set(await pathsIn(git, parent));
  const added = changed.filter((path) => belongsToTests(path) && !existing.has(path));
  let shortfall = await shortfallIn(exam, { code: work }, suites);
  if (shortfall && added.length)
    shortfall = await shortfallIn(exam, { code: work, extra: { from: work, paths: added } }, suites);
  if (shortfall) return shortfall;

  // What the real commit changed too may be the fix itself.
  const fixed = new Set(await changedPaths(git, parent, commit));
  const run = new Set(suites.flatMap(({ command }) => [...pathsRunBy(command, exam.workspace.repo)]));
  const runners = changed.filter(
    (path) => (canChangeWhatRuns(path) || run.has(path)) && !belongsToTests(path) && !fixed.has(path),
  );
  if (!runners.length) return undefined;
  const onOldCode = await shortfallIn(exam, { code: parent, extra: { from: work, paths: runners } }, suites);
  return onOldCode ? undefined : TURNED_OFF;
}
