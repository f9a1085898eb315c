// The output of other languages' test runners.
import {
  between,
  explainedBy,
  type Failure,
  type Format,
  listed,
  occurrences,
  shows,
  tidied,
  underHeadings,
} from './format.ts';

/** A package's output comes before the line that names it. */
const goPackages = (log: string): string[] => log.split(/(?<=^(?:ok {2}|FAIL)\t.*\n)/m);

function goFailures(log: string): Failure[] {
  const named = listed(/^ *--- FAIL: (\S+).*/gm, /\n(?! )/);
  return goPackages(log).flatMap((part) => {
    const name = /^FAIL\t(\S+)/m.exec(part)?.[1];
    return named(part).map(({ id, message }) => ({ id: `${name} > ${id}`, message }));
  });
}

export const RUNNERS: Record<string, Format> = {
  pytest: {
    program: /\bpy\.?test\b/,
    failures: explainedBy(
      listed(/^_+ (?:ERROR (?:at \w+ of|collecting) )?(\S.*?) _+$/gm, /\n[=-]{3,} \w/),
      between(
        /^=+ short test summary info =+\n[\s\S]*?^(=+ )?\d+ \w+.* in [\d.]+s/gm,
        listed(/^(?:FAILED|ERROR) ([^[\n]+?(?:\[.*?\].*?)?)(?: - .*)?$/gm),
      ),
      (id, title) => id.replaceAll('::', '.').endsWith(title.replaceAll('::', '.')),
    ),
    summary:
      /^(?:=+ )?(?=\d+ (?:failed|passed|error|skipped))(?:(?<failed>\d+) failed)?(?:(?:, )?(?<passed>\d+) passed)?.*?(?:(?<failed2>\d+) errors?)?(?:, \d+ \w+ passed)? in [\d.]+s\b/gm,
    incomplete: shows(/^!+ .* !+$|^INTERNALERROR/m),
  },
  unittest: {
    program: /\bunittest\b|manage\.py test/,
    failures: listed(/^={70}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): (.*)/gm, /\n-{70}\nRan /),
    summary:
      /^Ran (?<total>\d+) tests? in .*\n\n(?:OK|FAILED)(?: \((?:failures=(?<failed>\d+))?(?:, )?(?:errors=(?<failed2>\d+))?(?:, )?(?:skipped=(?<skipped>\d+))?)?/gm,
    incomplete: shows(/^ERROR: setUp(Class|Module) /m),
  },
  cargo: {
    program: /^cargo( \+\S+)? test\b/,
    failures: tidied(
      underHeadings(
        /^ +(?:Running|Doc-tests) (.*)/gm,
        listed(/^---- (.*) stdout ----$/gm, /\n(?:stack backtrace:|failures:)/),
      ),
      / \(line \d+\)|-[\da-f]{16}(?=\))|(?<=\()\S*\/deps\//g,
    ),
    summary: /^test result: \w+\. (?<passed>\d+) passed; (?<failed>\d+) failed/gm,
    // Only with --no-fail-fast does cargo go on, and count the targets at the end.
    incomplete: (log) =>
      Number(/^error: (\d+) targets? failed/m.exec(log)?.[1]) !== occurrences(/^test result: FAILED/gm, log),
  },
  go: {
    program: /^go test\b/,
    failures: goFailures,
    incomplete: (log) =>
      /^(panic|fatal error): |\[(build|setup) failed\]/m.test(log) ||
      // A package whose tests all ran ends with the bare word.
      goPackages(log).some((part) => /^FAIL\t/m.test(part) && !/^ *--- FAIL: [\s\S]*^FAIL\n[\s\S]*^FAIL\t/m.test(part)),
  },
  phpunit: {
    program: /\bphpunit\b/,
    failures: tidied(
      between(
        /^There (was|were) \d+ (error|failure)s?:\n[\s\S]*?^(--|ERRORS!|FAILURES!)$/gm,
        listed(/^\d+\) (\S+::.*)/gm, /\n(--|\w+!)$/),
      ),
      /(?<= with data set (#\d+|".*?")) \(.*/,
    ),
    summary:
      /^(?:Tests: |OK \()(?<total>\d+)(?:, Assertions: \d+| tests?)(?:, Errors: (?<failed>\d+))?(?:, Failures: (?<failed2>\d+))?(?:.*Skipped: (?<skipped>\d+))?/gm,
    incomplete: (log) => !/\(100%\)$/m.test(log),
  },
  rspec: {
    program: /\brspec\b/,
    failures: explainedBy(
      listed(/^ {2}\d+\) (.*)/gm, /\n(?=\S)/),
      listed(/^rspec '?([^\s:[]+)\S* # (.*)/gm),
      (id, title) => id.endsWith(title),
    ),
    summary: /^(?<total>\d+) examples?, (?<failed>\d+) failures?(?:, (?<skipped>\d+) pending)?/gm,
    incomplete: shows(/errors? occurred outside of examples/),
  },
  minitest: {
    program: /^(ruby|rake|(bin\/)?rails)\b/,
    failures: listed(/^(?: +\d+\) )?(?:Failure|Error):\n(.+#.+?)(?: \[.*\])?:$/gm, /\n\n/),
    summary:
      /^(?<total>\d+) runs, \d+ assertions, (?<failed>\d+) failures, (?<failed2>\d+) errors, (?<skipped>\d+) skips/gm,
    incomplete: shows(/^Interrupted/m),
  },
  'test-unit': {
    program: /^(ruby|rake)\b/,
    failures: listed(/^={70,}\n(?:Failure|Error):\s+(\S.*?\([\w:]+\))/gm, /\n={70,}/),
    summary:
      /^(?<total>\d+) tests, \d+ assertions, (?<failed>\d+) failures, (?<failed2>\d+) errors, \d+ pendings, (?<skipped>\d+) omissions/gm,
  },
  surefire: {
    program: /\bmvnw?\b/,
    failures: listed(/^\[ERROR\] (?!Tests run:)(\S.*?)(?: --)? +Time elapsed: .*<<< (?:FAILURE|ERROR)!$/gm, /\n\[/),
    summary:
      /^\[\w+\] Tests run: (?<total>\d+), Failures: (?<failed>\d+), Errors: (?<failed2>\d+), Skipped: (?<skipped>\d+)(?:, Flakes: \d+)?$/gm,
    incomplete: shows(
      /^\[INFO\] .* SKIPPED$|^\[ERROR\] (COMPILATION ERROR|Failed to execute goal (?!\S*surefire)|.*forked VM terminated)/m,
    ),
  },
  gradle: {
    program: /\bgradlew?\b/,
    failures: listed(/^(\w.* > .*) FAILED$/gm, /\n\n/),
    summary: /^(?<total>\d+) tests? completed, (?<failed>\d+) failed(?:, (?<skipped>\d+) skipped)?/gm,
    incomplete: (log) =>
      occurrences(/^\* What went wrong:/gm, log) !== occurrences(/^> There were failing tests/gm, log),
  },
  ctest: {
    program: /^ctest\b/,
    failures: listed(
      /^ *\d+\/\d+ Test +#\d+: (.*?) \.*(?:\*\*\*(?!Skipped|Not Run \(Disabled)|Subprocess|Child).*/gm,
      /\n +Start +\d+:|\n\d+% tests/,
    ),
    summary: /^\d+% tests passed(?:, (?<failed>\d+) tests failed)? out of (?<total>\d+)/gm,
  },
  dotnet: {
    program: /^dotnet test\b/,
    failures: listed(/^ {2}Failed (.*) \[[^\]]*\]$/gm, /\n(?=\S)/),
    summary: /^(?:Passed|Failed)! +- Failed: +(?<failed>\d+), Passed: +(?<passed>\d+)/gm,
    incomplete: shows(/: error [A-Z]+\d+:|test run was aborted/i),
  },
};
