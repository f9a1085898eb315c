// The output of JavaScript's test runners.

import { between, type Format, listed, occurrences, shows, tidied, underHeadings } from './format.ts';
import { NODE_SPEC } from './node-spec.ts';
import { TAP } from './tap.ts';

const jestFailures = underHeadings(
  /^ ?FAIL +(?:\.\/)?(.*?)(?: \([\d.]+ m?s.*\))?$/gm,
  listed(/^ {2}● (?!Console$)(.*)/gm, /\n(?=\S| PASS)/),
);

export const JAVASCRIPT_RUNNERS: Record<string, Format> = {
  tap: TAP,
  node: NODE_SPEC,
  jest: {
    program: /\b(jest|react-scripts test)\b/,
    // A long run repeats its failures at the end.
    failures: (log) => jestFailures(log.replace(/^Summary of all failing tests$[\s\S]*?(?=^Test Suites:)/gm, '')),
    summary: /^Tests: +(?:(?<failed>\d+) failed, )?(?:\d+ (?:skipped|todo), )*(?:(?<passed>\d+) passed, )?\d+ total/gm,
    uncounted: /> Test suite failed to run$/,
    incomplete: shows(/A jest worker process|Jest worker encountered|^Test Suites:.* \d+ of \d+ total/m),
  },
  vitest: {
    program: /\bvitest\b/,
    failures: listed(/^ FAIL {2}(.* > .*|.* \[ .* \])$/gm, /\n⎯/),
    summary: /^ +Tests {2}(?:(?<failed>\d+) failed)?(?: \| )?(?:(?<passed>\d+) passed)?.*\(\d+\)$/gm,
    uncounted: / \[ .* \]$/,
    incomplete: shows(/⎯ Unhandled (Errors?|Rejection)/),
  },
  mocha: {
    program: /\b_?mocha\b/,
    failures: tidied(
      between(
        /^ {2}\d+ failing\n[\s\S]*?(?=^ {2}\d+ passing|(?![\s\S]))/gm,
        listed(/^ {2}\d+\) ((?:.*\n {6,}(?! )){0,20}?.*):$/gm, /\n(?=\S)/),
      ),
      /\n +/g,
      ' > ',
    ),
    summary: /^ {2}(?<passed>\d+) passing.*(?:\n {2}\d+ pending)?(?:\n {2}(?<failed>\d+) failing)?/gm,
    // A failed hook leaves its suite's tests unrun.
    incomplete: shows(/^ +(\d+\) )?"(before|after) (all|each)" hook.*:$|^ {2}\d+\) Uncaught error outside/m),
  },
  ava: {
    program: /\bava\b/,
    failures: between(/^ {2}─\n[\s\S]*?^ {2}─$/gm, listed(/(?<=^ {2}─\n\n|\n\n\n\n) {2}(\S.*)/gm, /\n {2}─/)),
    summary: /^ {2}(?:(?<failed>\d+) tests? failed|(?<passed>\d+) tests? passed)$/gm,
    passed: (log) => (/^ {2}\d+ tests? (failed|passed)$/m.test(log) ? occurrences(/^ {2}✔ /gm, log) : undefined),
    incomplete: shows(
      /^ {2}(\d+ (uncaught exception|unhandled rejection|hooks? failed|tests? remained pending)|`--fail-fast`|✘ (?!\[fail\]))/m,
    ),
  },
  bun: {
    program: /^bun test\b/,
    // The message comes before the name.
    failures: (log) =>
      underHeadings(/^(?:::group::)?(\S+\.[cm]?[jt]sx?):$/gm, (file) =>
        file.split(/(?<=^\((?:pass|fail|skip|todo)\).*\n)/m).flatMap((message) => {
          const id = /^\(fail\) (.*?)(?: \[[\d.]+m?s\])?$/m.exec(message)?.[1];
          return id ? [{ id, message }] : [];
        }),
      )(log.replace(/^\d+ tests? failed:\n(\(fail\).*\n)*/gm, '')),
    summary: /^ +(?<passed>\d+) pass\n(?: +\d+ (?:skip|todo|filtered out)\n)* +(?<failed>\d+) fail$/gm,
    incomplete: shows(/^# Unhandled error between tests|^Bailed out/m),
  },
  deno: {
    program: /^deno test\b/,
    failures: between(/^ ERRORS $[\s\S]*?^ FAILURES $/gm, listed(/^(.*) => (\S+?):\d+:\d+$/gm, /\n FAILURES/)),
    summary: /^(?:ok|FAILED) \| (?<passed>\d+) passed(?: \(\d+ steps?\))? \| (?<failed>\d+) failed/gm,
    incomplete: shows(/\(uncaught error\)/),
  },
};
