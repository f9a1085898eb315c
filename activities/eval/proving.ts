// Whether a past commit is a case: its tests pass on it, fail on its parent, and do both twice.

import { isSuite, SET_UP } from '../../workflows/check-names.ts';
import { oneLine, tail } from '../base/text/prose.ts';
import { checksOf } from '../record/checks.ts';
import { type CheckResult, judge } from '../toolchains/checks/comparison.ts';
import { type Exam, examine, type Named, type Tried } from './exam.ts';
import type { Case, Suite } from './folder.ts';
import { failsBeyond, shortfallIn } from './marking.ts';

type RunOnCommit = Omit<Suite, 'leastPassing'>;

/** Gives the case, or the reason that the commit is none. */
export async function prove(exam: Exam): Promise<Case | string> {
  const { subject, launch } = exam;
  const { commit, parent, commands } = subject;
  if (!launch.test) return 'No test command was found. Name one with --test.';
  const checks = checksOf(launch);

  const onCommit = await runOnCommit(
    exam,
    checks.filter(({ name }) => isSuite(name)),
  );
  const unreadable = onCommit.find(({ expected }) => !isReadable(expected));
  if (unreadable?.expected.name === SET_UP) return 'Set-up fails on the commit itself, which may need a new package.';
  if (unreadable) return `Its tests fail on the commit itself: ${oneLine(tail(unreadable.expected.output, 200))}`;
  if (!(await failedAlready(exam, onCommit)))
    return 'It has failing tests that the parent does not, so no mission could end with it.';

  const onParent = await examine(exam, { code: parent }, onCommit);
  if (!onParent.some(doesWorse)) return 'Its tests do no worse on the parent.';
  const suites = onParent.map(withLeastPassing);
  const failsAgain = (await examine(exam, { code: parent }, suites)).some(doesWorse);
  if (!failsAgain || (await shortfallIn(exam, { code: commit }, suites)))
    return 'Its tests give different results from run to run.';

  const turnedOff = await checksToTurnOff(exam, checks);
  return { ...subject, commands: { ...commands, checks: { ...commands.checks, ...turnedOff } }, suites };
}

async function runOnCommit(exam: Exam, suites: Named[]): Promise<RunOnCommit[]> {
  const mix = { code: exam.subject.commit };
  let tried = await examine(exam, mix, suites);
  const build = exam.launch.checks?.build;
  // Some projects' tests run what the build makes.
  if (build && tried.some(({ result }) => !result.passed)) {
    const afterBuild = tried.map(({ check, result }) =>
      result.passed ? check : { ...check, command: `(${build}) && (${check.command})` },
    );
    tried = await examine(exam, mix, afterBuild);
  }
  return tried.map(({ check, result }) => ({ ...check, expected: result }));
}

/** An old commit may fail a few tests on today's toolchain. It can still be used, if they are known one by one. */
const isReadable = ({ passed, failures, passedCount, cause }: CheckResult): boolean =>
  passed || (!!failures && !!passedCount && !cause);

const doesWorse = ({ check, result }: Tried<RunOnCommit>): boolean => failsBeyond(check.expected, result);

/** The real commit may have added tests inside its source files, which no crew is given. So one more than the parent will do. */
function withLeastPassing(onParent: Tried<RunOnCommit>): Suite {
  const { check, result } = onParent;
  const betterThanParent = (result.passedCount ?? 0) + (doesWorse(onParent) ? 1 : 0);
  return { ...check, leastPassing: Math.min(check.expected.passedCount ?? 0, betterThanParent) };
}

/** Runs checks on the parent as a mission finds it, with its own tests. */
function runBefore<Check extends Named>(exam: Exam, checks: Check[]): Promise<Tried<Check>[]> {
  const { parent } = exam.subject;
  return examine({ ...exam, subject: { ...exam.subject, commit: parent } }, { code: parent }, checks);
}

/** A mission may leave failing only what failed before it. The baseline has no such rule, and would gain from the case. */
async function failedAlready(exam: Exam, suites: RunOnCommit[]): Promise<boolean> {
  const failing = suites.filter(({ expected }) => !expected.passed);
  const before = await runBefore(exam, failing);
  return before.every(({ check, result }) => judge(result, check.expected).standing === 'known');
}

/** A check that fails from the start, in a way that cannot be compared, would block every crew and no baseline. */
async function checksToTurnOff(exam: Exam, checks: Named[]): Promise<Record<string, ''>> {
  const others = checks.filter(({ name }) => !isSuite(name));
  const blocking = (await runBefore(exam, others)).filter(({ result }) => !result.passed && !result.failures);
  return Object.fromEntries(blocking.map(({ check }) => [check.name, '']));
}
