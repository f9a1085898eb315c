// Whether a past commit is a case: its tests pass on it, fail on its parent, and do both twice.
import { oneLine, tail } from '../base/text/prose.ts';
import { TEST } from '../record/checks.ts';
import { type CheckResult, judge } from '../toolchains/comparison.ts';
import { type Exam, examine, type Named } from './exam.ts';
import type { Case, Suite } from './folder.ts';
import { shortfallIn } from './marking.ts';

/** A repository with several apps or languages has a check named so for each further one. */
const isSuite = ({ name }: Named): boolean => name === TEST || name.startsWith('tests:');

/** Gives the case, or the reason that the commit is none. */
export async function prove(exam: Exam): Promise<Case | string> {
  const { subject, launch } = exam;
  const { commit, parent, commands } = subject;
  if (!launch.test) return 'No test command was found. Name one with --test.';
  const checks = Object.entries({ [TEST]: launch.test, ...launch.checks }).map(([name, command]) => ({
    name,
    command,
  }));

  const onCommit = await runOnCommit(exam, checks.filter(isSuite));
  const unreadable = onCommit.find(({ expected }) => !isReadable(expected));
  if (unreadable) return `Its tests fail on the commit itself: ${oneLine(tail(unreadable.expected.output, 200))}`;
  if (!(await failedAlready(exam, onCommit)))
    return 'It has failing tests that the parent does not, so no mission could end with it.';

  const onParent = await examine(exam, { code: parent }, onCommit);
  if (!onParent.some(doesWorse)) return 'Its tests do no worse on the parent.';
  const suites = onParent.map((pair): Suite => ({ ...pair[0], leastPassing: leastPassing(pair) }));
  const failsAgain = (await examine(exam, { code: parent }, suites)).some(doesWorse);
  if (!failsAgain || (await shortfallIn(exam, { code: commit }, suites)))
    return 'Its tests give different results from run to run.';

  const hopeless = await blockingChecks(
    exam,
    checks.filter((check) => !isSuite(check)),
  );
  const off = Object.fromEntries(hopeless.map((name) => [name, '']));
  return { ...subject, commands: { ...commands, checks: { ...commands.checks, ...off } }, suites };
}

type Proved = Omit<Suite, 'leastPassing'>;

async function runOnCommit(exam: Exam, suites: Named[]): Promise<Proved[]> {
  const run = async (commands: Named[]): Promise<Proved[]> =>
    (await examine(exam, { code: exam.subject.commit }, commands)).map(([suite, expected]) => ({ ...suite, expected }));
  const plain = await run(suites);
  const build = exam.launch.checks?.build;
  if (!build || plain.every(({ expected }) => expected.passed)) return plain;
  // Some projects' tests run what the build makes.
  return run(
    plain.map(({ name, command, expected }) => ({
      name,
      command: expected.passed ? command : `(${build}) && (${command})`,
    })),
  );
}

const doesWorse = ([{ expected }, result]: [Proved, CheckResult]): boolean =>
  judge(expected, result).standing === 'broken';

/** The real commit may have added tests inside its source files, which no crew is given. So the parent sets the bar. */
const leastPassing = (onParent: [Proved, CheckResult]): number => {
  const [{ expected }, { passedCount = 0 }] = onParent;
  return Math.min(expected.passedCount ?? 0, passedCount + (doesWorse(onParent) ? 1 : 0));
};

/** An old commit may fail a few tests on today's toolchain. It can still be used, if they are known one by one. */
const isReadable = ({ passed, failures, passedCount, cause }: CheckResult): boolean =>
  passed || (!!failures && !!passedCount && !cause);

/** Runs checks on the parent as a mission finds it, with its own tests. */
const runBefore = <Check extends Named>(exam: Exam, checks: Check[]): Promise<[Check, CheckResult][]> =>
  examine(
    { ...exam, subject: { ...exam.subject, commit: exam.subject.parent } },
    { code: exam.subject.parent },
    checks,
  );

/** A mission may leave failing only what failed before it. The baseline has no such rule, and would gain from the case. */
async function failedAlready(exam: Exam, suites: Proved[]): Promise<boolean> {
  const before = await runBefore(
    exam,
    suites.filter(({ expected }) => !expected.passed),
  );
  return before.every(([{ expected }, result]) => judge(result, expected).standing === 'known');
}

/** A check that fails from the start, in a way that cannot be compared, would block every crew and no baseline. */
async function blockingChecks(exam: Exam, checks: Named[]): Promise<string[]> {
  return (await runBefore(exam, checks))
    .filter(([, { passed, failures }]) => !passed && !failures)
    .map(([{ name }]) => name);
}
