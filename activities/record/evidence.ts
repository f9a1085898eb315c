// What a mission has proved about its branch, and what it has not.

import { HOOKS } from '../../workflows/check-names.ts';
import { count } from '../base/text/prose.ts';
import { isRed, type JudgedCheck, judge, type Standing } from '../toolchains/checks/comparison.ts';
import type { Checked } from './checks.ts';
import {
  acceptedSteps,
  criteriaOf,
  flakyIn,
  type MissionRecord,
  unmarkedConflictsOf,
  waiversOf,
} from './mission-record.ts';

export interface Evidence {
  /** `before` is null for a check that has no baseline, such as a hook. */
  checks: { name: string; before: 'passing' | 'failing' | null; after: Standing }[];
  /** Whether they ran on a fresh checkout of the last commit. */
  proved: boolean;
  /** In a few words each, whatever makes this less than a clean result. */
  caveats: string[];
}

/** The hooks of the last accepted round that ran any. A step that changes nothing runs none. */
export const lastHooks = (record: MissionRecord): JudgedCheck[] =>
  acceptedSteps(record)
    .map(({ round }) => round.checks?.results.filter(({ name }) => HOOKS.includes(name)) ?? [])
    .findLast((hooks) => hooks.length) ?? [];

/** The proof, if it is of the last commit, and otherwise the last accepted round's checks. The hooks follow them. */
export function finalChecks(record: MissionRecord): Checked<JudgedCheck> {
  const { proof, launch, head } = record;
  const last = acceptedSteps(record).at(-1)?.round.checks;
  const baseline = launch?.baseline ?? [];
  const others = [
    ...lastHooks(record),
    ...(launch?.leftOut ?? []).map((result) => ({ ...result, standing: 'not run' as const })),
  ];
  if (proof?.commit === head) return { ...proof, results: [...proof.results, ...others] };
  const results = (last?.results ?? baseline).filter(({ name }) => !HOOKS.includes(name));
  const judged = results.map((result) =>
    judge(
      baseline.find(({ name }) => name === result.name),
      result,
      flakyIn(record),
    ),
  );
  return { results: [...judged, ...others], fresh: false };
}

export function evidenceOf(record: MissionRecord): Evidence {
  const { results, fresh, unproved } = finalChecks(record);
  const checks = results.map(({ name, before, standing }) => ({
    name,
    before: before ? (before.passed ? ('passing' as const) : ('failing' as const)) : null,
    after: standing,
  }));
  const unknown = criteriaOf(record).filter(({ check }) => check?.met === 'unknown').length;
  const [waivers, flaky] = [waiversOf(record).length, flakyIn(record).length];
  const merges = record.status.steps.filter(({ merge }) => merge);
  const dropped = merges.at(-1)?.state === 'dropped' && merges.at(-1)?.merge;
  const sides = unmarkedConflictsOf(record).length;
  const caveats = [
    dropped && `the merge of ${dropped.branch} was dropped`,
    sides && `${count(sides, 'file')} could not be merged line by line`,
    ...results
      .filter(isRed)
      .map(
        ({ name, standing, before }) =>
          `${name} fails${standing === 'known' && !before?.passed ? ', as it did before' : ''}`,
      ),
    ...results.filter(({ standing }) => standing === 'not run').map(({ name }) => `${name} could not run`),
    waivers && `${count(waivers, 'issue')} waived`,
    flaky && count(flaky, 'flaky test'),
    unknown && `${unknown} of the criteria unknown`,
    unproved?.matters && 'set-up was not proved on a fresh checkout',
  ];
  return { checks, proved: fresh, caveats: caveats.flatMap((caveat) => caveat || []) };
}
