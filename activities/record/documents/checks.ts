// How the checks are told: in the report, in the log, and in a line.

import { HOOKS, SET_UP, TEST } from '../../../workflows/check-names.ts';
import { abridged } from '../../base/text/abridged.ts';
import { code, codeBlock, inline, section, table } from '../../base/text/markdown.ts';
import { bullets, clip, lines, paragraphs, tail } from '../../base/text/prose.ts';
import { type CheckResult, isRed, type JudgedCheck, type Standing } from '../../toolchains/checks/comparison.ts';
import type { Launch } from '../../toolchains/survey.ts';
import type { Checked } from '../checks.ts';
import { type Evidence, finalChecks } from '../evidence.ts';
import { flakyIn, type MissionRecord } from '../mission-record.ts';
import { listed } from './sections.ts';

export const STANDINGS: Record<Standing, string> = {
  passing: 'passes',
  known: 'fails, with no new failure',
  unclear: 'fails, and the failures cannot be compared',
  broken: 'fails',
  'not run': 'could not run',
};

export const caveatsLine = ({ caveats }: Evidence): string => (caveats.length ? `Mind: ${caveats.join('; ')}.` : '');

const subjectOf = (name: string): string =>
  name === TEST ? 'The tests' : HOOKS.includes(name) ? `The ${name} hook` : `The check ${name}`;

/** A sentence on one check, such as "The tests pass." */
export function verdictOn({ name, standing }: Pick<JudgedCheck, 'name' | 'standing'>): string {
  const verb = name === TEST ? STANDINGS[standing].replace(/^(pass|fail)e?s/, '$1') : STANDINGS[standing];
  return `${subjectOf(name)} ${verb}.`;
}

/** For the log: every verdict, and then a little of each failure. */
export function describeChecks({ results, fresh, unproved }: Checked<JudgedCheck>): string {
  return lines(
    `${results.map(verdictOn).join(' ')}${fresh ? ' That was on a fresh checkout.' : ''}`,
    unproved?.text,
    ...results.map(({ flaky }) => flaky && `Flaky: ${abridged(flaky, 10).join('; ')}`),
    ...results.map(({ passed, cause, output }) => !passed && (cause ?? clip(output, 600))),
  );
}

function commandOf({ checks, test, setup }: Launch, name: string): string {
  if (HOOKS.includes(name)) return "the team's hook";
  const commands: Record<string, string | undefined> = { ...checks, [TEST]: test, [SET_UP]: setup };
  return commands[name] ? code(clip(commands[name], 200)) : '';
}

/** Each check before and after, and where they ran. */
export function checksTable(record: MissionRecord): string {
  const { launch } = record;
  const { results, fresh } = finalChecks(record);
  if (!launch || !results.length) return 'No tests were run, so only the reviews stand behind this work.';
  const rows = results.map((check) => [
    inline(check.name),
    commandOf(launch, check.name),
    check.before ? (check.before.passed ? 'passed' : '**failed**') : '',
    isRed(check) ? `**${STANDINGS[check.standing]}**` : STANDINGS[check.standing],
  ]);
  const where = fresh
    ? `They ran on a fresh checkout of the last commit, ${code(record.head.slice(0, 10))}.`
    : record.head !== launch.base && 'They ran in the tree that the work was done in, and not on a fresh checkout.';
  return paragraphs(table(['Check', 'Command', 'Before', 'After'], rows), where);
}

export const knownFailures = (record: MissionRecord): string[] =>
  finalChecks(record).results.flatMap(({ name, failures = [], newFailures }) => {
    const isNew = new Set(newFailures);
    return failures.map((id) => `${name}: ${id}${isNew.has(id) ? ' (new)' : ''}`);
  });

export function checksSection(record: MissionRecord, room?: number): string {
  const { results, unproved } = finalChecks(record);
  const outputs = results
    .filter(({ name, passed, failures }) => (passed ? name === TEST : !failures))
    .map(({ name, passed, output, cause }) =>
      paragraphs(`${inline(name)}:`, codeBlock(cause ?? tail(output, passed ? 400 : 1500))),
    );
  return paragraphs(
    section('Checks', checksTable(record), unproved && inline(unproved.text), ...outputs.slice(0, 4)),
    listed('Known failures', knownFailures(record), room),
    listed('Flaky tests', flakyIn(record), room),
  );
}

/** What the user is told of the checks before any work. */
export function describeBaseline(results: CheckResult[], leftOut: CheckResult[] = []): string {
  const told = results.map(({ name, passed, failures, output, flaky }) => {
    const verdict = `${verdictOn({ name, standing: passed ? 'passing' : 'broken' }).slice(0, -1)} before the mission`;
    if (passed) return lines(`${verdict}.`, flaky && `Flaky: ${abridged(flaky, 10).join('; ')}`);
    if (failures)
      return lines(`${verdict}. A failure beyond these will fail its round:`, bullets(abridged(failures, 10)));
    return lines(
      `${verdict}, in a way that cannot be compared test by test. If that is still so at the end, you are asked.`,
      tail(output, 600),
    );
  });
  return lines(
    ...told,
    ...leftOut.map(({ name, cause }) => `${subjectOf(name)} cannot run, and is left out. ${cause}`),
  );
}
