// Whether a check that fails is the work's fault: it is compared with the same check before the work, test by test.
import type { CheckRun } from './running.ts';

export interface CheckResult extends Omit<CheckRun, 'log'> {
  log?: string;
  /** What both passed and failed on this same tree: tests, or else the whole check by its name. */
  flaky?: string[];
}

/** `known` fails only as it did before. `unclear` failed before too, and the two failures cannot be compared. */
export type Standing = 'passing' | 'known' | 'unclear' | 'broken' | 'not run';

export interface JudgedCheck extends CheckResult {
  standing: Standing;
  newFailures?: string[];
  before?: Pick<CheckResult, 'passed' | 'output' | 'passedCount'>;
}

/** What is left of `failures` when each of `others` has taken one out. A diagnostic can occur twice in a file. */
function beyond(failures: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const id of others) left.set(id, (left.get(id) ?? 0) + 1);
  return failures.filter((id) => {
    const count = left.get(id) ?? 0;
    left.set(id, count - 1);
    return count <= 0;
  });
}

/** One result from a failing run and a second run of the same tree. Only what fails in both counts as failing. */
export function reconciled(first: CheckResult, second: CheckResult): CheckResult {
  if (second.passed) return { ...second, flaky: first.failures ?? [first.name] };
  if (!first.failures || !second.failures) return second.failures ? second : first;
  const onlySecond = beyond(second.failures, first.failures);
  const flaky = [...beyond(first.failures, second.failures), ...onlySecond];
  return flaky.length ? { ...second, failures: beyond(second.failures, onlySecond), flaky } : second;
}

/** What fails on either side of a merge. */
export function together(ours: CheckResult | undefined, theirs: CheckResult | undefined): CheckResult | undefined {
  if (!theirs || theirs.passed) return ours;
  if (!ours || ours.passed) return theirs;
  const failures = ours.failures && theirs.failures && [...ours.failures, ...beyond(theirs.failures, ours.failures)];
  return { ...ours, failures };
}

const NONE_RAN = '[No test ran, though some did before. The runner may no longer find them.]';

/** `flaky` are the tests that have been seen to flip, which are nobody's fault. */
export function judge(before: CheckResult | undefined, after: CheckResult, flaky: string[] = []): JudgedCheck {
  const earlier = before && { passed: before.passed, output: before.output, passedCount: before.passedCount };
  const judged = (standing: Standing, newFailures?: string[]): JudgedCheck => ({
    ...after,
    standing,
    newFailures,
    before: earlier,
  });
  if (after.passed && after.passedCount === 0 && before?.passedCount)
    return { ...judged('broken'), passed: false, output: `${after.output}\n${NONE_RAN}` };
  if (after.passed) return judged('passing');
  const known = !before || before.passed ? [] : before.failures;
  if (!known) return judged('unclear');
  // Results that could be read before, and cannot be now, hide whatever else is wrong.
  if (!after.failures) return judged('broken');
  const excused = new Set([...flaky, ...(before?.flaky ?? [])]);
  const fresh = beyond(after.failures, known).filter((id) => !excused.has(id));
  if (fresh.length) return judged('broken', fresh);
  // Two runs failed with no failure in common, as they do when a test's name holds a random value.
  return judged(after.failures.length ? 'known' : 'unclear');
}

export const isBroken = ({ standing }: JudgedCheck): boolean => standing === 'broken';

export const isRed = ({ standing }: JudgedCheck): boolean => standing !== 'passing' && standing !== 'not run';
