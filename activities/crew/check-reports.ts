// How the checks are put in a brief: the failures that matter and the path of the whole log, and never the log.

import { HOOKS, TEST } from '../../workflows/check-names.ts';
import { abridged } from '../base/text/abridged.ts';
import { codeBlock } from '../base/text/markdown.ts';
import { bullets, count, lines, oneLine, type Part, paragraphs, tail } from '../base/text/prose.ts';
import { verdictOn } from '../record/documents/checks.ts';
import type { CheckResult, JudgedCheck, Standing } from '../toolchains/checks/comparison.ts';

export const FRESH_CHECKOUT =
  'The checks ran on a fresh checkout of the work, set up again with no network. It has only what git will commit: ' +
  'no ignored file that a coder made, no empty folder, and no change to installed packages or to HOME.';

const listOf = (failures: string[]): string => bullets(abridged(failures, 30).map((id) => oneLine(id, 300)));

export function checkReport(check: JudgedCheck): string {
  const { standing, output, log, failures = [], newFailures, before, flaky, passedCount, cause } = check;
  const fewer = (before?.passedCount ?? 0) - (passedCount ?? Number.POSITIVE_INFINITY);
  const details: Record<Standing, Part[]> = {
    passing: [check.name === TEST && codeBlock(tail(output, 500))],
    known: [`These failed before this step too:\n${listOf(failures)}`],
    unclear: [
      'Judge from the two whether this step has made it worse. Before the step:',
      codeBlock(before?.output ?? ''),
      'Now:',
      codeBlock(output),
    ],
    broken: [newFailures && before && !before.passed && `These are new:\n${listOf(newFailures)}`, codeBlock(output)],
    'not run': [cause],
  };
  return paragraphs(
    verdictOn(check),
    ...details[standing],
    standing !== 'broken' && fewer > 0 && `${count(fewer, 'test')} fewer passed than before this step.`,
    flaky &&
      `These both passed and failed on this same work, so they are flaky, and not the coder's doing:\n${listOf(flaky)}`,
    standing !== 'passing' && log && `The whole log is in ${log}`,
  );
}

/** What already fails where a step or a plan begins. */
export function failingAlready(results: CheckResult[]): string {
  const failing = results.filter(({ passed, name }) => !passed && !HOOKS.includes(name));
  return paragraphs(
    ...failing.map(({ name, failures, output, log }) =>
      lines(
        verdictOn({ name, standing: 'broken' }),
        failures ? listOf(failures) : codeBlock(output),
        log && `The whole log is in ${log}`,
      ),
    ),
  );
}
