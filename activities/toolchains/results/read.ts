// From a check's log to its failures, one by one, and whether they are the whole story.
import { sum } from '../../base/lists.ts';
import { type Failure, type Format, occurrences } from './format.ts';
import { JAVASCRIPT_RUNNERS } from './javascript.ts';
import { readJunit } from './junit.ts';
import { LINTERS } from './linters.ts';
import { RUNNERS } from './runners.ts';

export interface Results {
  failures: Failure[];
  /** Whether nothing went wrong but these, and nothing was left unrun because of them. */
  complete: boolean;
  passedCount?: number;
  /** It fell short of a level of coverage, and no failure was seen. */
  onlyCoverage?: boolean;
}

interface Reading extends Results {
  format: Format;
  /** How many runs of the tool had failures. */
  failedRuns: number;
}

const FORMATS = [JAVASCRIPT_RUNNERS, RUNNERS, LINTERS].flatMap((table) => Object.values(table));
/** The log was cut, the command was killed, or a runner of many packages gave up at the first that failed. */
const CUT_SHORT =
  /^\[(\d+ bytes dropped|killed|timed out .*|exit code 1(2[6-9]|[3-5]\d))\]$|RECURSIVE_RUN_FIRST_FAIL|^ *ERROR +run failed|^npm (error|ERR!) +(in )?workspace.*\n(npm .*\n)*npm .* command .*&&|^lerna ERR!|^ *NX +Running target|Segmentation fault|core dumped|heap out of memory/m;
const STOPS_EARLY =
  /\s--(bail|fail-?fast|exitfirst|maxfail|stop-on-\w+)\b|\s-failfast|\b(mocha|jest)\b.* -b\b|^yarn workspaces|^(run-p|turbo|nx|lerna|for|while)\b/;
/** Such as minified code, on which a pattern could take very long. */
const LONG_LINE = /^(.{1000}).+/gm;
const FAILED_PACKAGE = /^npm (error|ERR!) +(in )?workspace\b|^.*: Failed$|^\S+ \S+: Exited with code [1-9]/gm;
/** Beside the tests, a project may demand a level of coverage. */
const LOW_COVERAGE = /coverage.*(threshold|not (me+t|reached)|less than fail-under)|does not meet.*threshold/i;

/** `commands` are the plain commands that the check stands for, and `reports` any JUnit XML that it wrote. */
export function readResults(whole: string, commands: string[], reports: string = ''): Results {
  const log = whole.replace(LONG_LINE, '$1');
  const readings = FORMATS.map((format) => readAs(format, log));
  const seen = readings.filter(({ failures, failedRuns }) => failures.length || failedRuns);
  // A test may print what looks like the output of another tool.
  const called = seen.filter(({ format }) => commands.some((command) => format.program.test(command)));
  const failing = called.length ? called : seen;
  const counts = readings.flatMap(({ passedCount }) => passedCount ?? []);
  const passedCount = counts.length ? sum(counts) : undefined;
  const ranToEnd = !CUT_SHORT.test(log) && !LOW_COVERAGE.test(log) && !commands.some((one) => STOPS_EARLY.test(one));

  const reported = !failing.length && reports ? readJunit(reports) : undefined;
  if (reported?.failures.length) {
    const complete = ranToEnd && commands.length === 1 && !/^FAILURE: Build|BUILD FAILURE|Interrupted/m.test(log);
    return { failures: reported.failures, complete, passedCount: reported.passed };
  }
  const complete =
    ranToEnd &&
    failing.some(({ failures }) => failures.length) &&
    failing.every((reading) => reading.complete && cameLast(reading, commands)) &&
    occurrences(FAILED_PACKAGE, log) <= sum(failing.map(({ failedRuns }) => failedRuns));
  const onlyCoverage = !failing.length && LOW_COVERAGE.test(log);
  return { failures: failing.flatMap(({ failures }) => failures), complete, passedCount, onlyCoverage };
}

function readAs(format: Format, log: string): Reading {
  const { summary, incomplete } = format;
  const failures = format.failures(log);
  const runs = [...(summary ? log.matchAll(summary) : [])].map(({ groups = {} }) => {
    const numbers = (kind: string): number[] =>
      Object.entries(groups).flatMap(([name, value]) => (name.startsWith(kind) ? Number(value ?? 0) : []));
    const failed = sum(numbers('failed'));
    const passed = groups.total ? [Number(groups.total) - failed - sum(numbers('skipped'))] : numbers('passed');
    return { failed, passed };
  });
  const passed = runs.flatMap((run) => run.passed);
  const counted = failures.filter(({ id }) => !format.uncounted?.test(id));
  const beyond = sum(runs.map(({ failed }) => failed)) - counted.length;
  const addsUp = !summary || (runs.length > 0 && beyond >= 0 && beyond <= (format.unlisted?.(log) ?? 0));
  return {
    format,
    failures,
    complete: addsUp && failures.length > 0 && !incomplete?.(log),
    failedRuns: summary ? runs.filter(({ failed }) => failed).length : Math.min(failures.length, 1),
    passedCount: format.passed?.(log) ?? (passed.length ? sum(passed) : undefined),
  };
}

/** In `a && b`, failures of `a` say nothing of `b`. A command that is not followed may be such a script inside. */
function cameLast({ format }: Reading, commands: string[]): boolean {
  const steps = commands.filter((command) => !/^(grep|tee)\b/.test(command));
  const at = steps.findIndex((command) => format.program.test(command));
  return at < 0 ? steps.length === 1 && !Object.values(LINTERS).includes(format) : at === steps.length - 1;
}
