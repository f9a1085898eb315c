// The issues of a round: those that the harness raises, which no reviewer can waive, and the ids of the reviewer's own.

import { HOOKS, TEST } from '../../workflows/check-names.ts';
import { abridged } from '../base/text/abridged.ts';
import { oneLine } from '../base/text/prose.ts';
import { printablePath } from '../git/diff.ts';
import { verdictOn } from '../record/documents/checks.ts';
import type { Issue, Round } from '../record/rounds.ts';
import type { JudgedCheck } from '../toolchains/checks/comparison.ts';
import type { ReviewHandIn } from './hand-ins.ts';

const raised = (step: number, name: string, summary: string): Issue => ({
  id: `${step}.${name}`,
  severity: 'critical',
  summary,
});

export const conflictIssue = (step: number, files: string[]): Issue =>
  raised(
    step,
    'conflict',
    `The work has merge conflicts. Resolve them in: ${abridged(files, 40).map(printablePath).join(', ')}`,
  );

const unsettledIssue = (step: number, files: string[]): Issue =>
  raised(
    step,
    'sides',
    `No side has been chosen for these files, which conflict with no markers. Change each, or say in the summary why it stays: ${abridged(files, 40).map(printablePath).join(', ')}`,
  );

export const mergedIssue = (step: number, broken: JudgedCheck[]): Issue =>
  raised(
    step,
    'merged',
    `This step passed alone, and fails now that it is merged with the steps that landed first. ${broken.map(verdictOn).join(' ')}`,
  );

export const issueNameOf = (check: string): string => (check === TEST ? 'tests' : check);

function checkIssue({ step, checks, asCoded }: Round, check: JudgedCheck): Issue {
  const { name, before, newFailures } = check;
  const where = checks?.fresh && !HOOKS.includes(name) ? ' on a fresh checkout' : '';
  const merged = asCoded ? ', now that the work is merged with the steps that landed first' : '';
  const was = before?.passed ? ', and did not before this step' : '';
  const named = newFailures ? ` New: ${oneLine(abridged(newFailures, 10).join('; '), 1000)}` : '';
  return raised(step, issueNameOf(name), `${verdictOn(check).slice(0, -1)}${where}${merged}${was}.${named}`);
}

export interface Observed {
  changed: boolean;
  conflicted: string[];
  /** Conflicts with no markers, which the coder has neither changed nor spoken of. */
  unsettled: string[];
}

export function harnessIssues(round: Round, { changed, conflicted, unsettled }: Observed): Issue[] {
  const { step, stopped, noChangeReason, checks } = round;
  const issues = [
    stopped && raised(step, 'stopped', stopped),
    !stopped &&
      !changed &&
      !noChangeReason &&
      raised(step, 'empty', 'The step changes nothing, and the coder gave no `no_change_reason`.'),
    conflicted.length > 0 && conflictIssue(step, conflicted),
    unsettled.length > 0 && unsettledIssue(step, unsettled),
    ...(checks?.results ?? []).map((check) => check.standing === 'broken' && checkIssue(round, check)),
  ];
  return issues.flatMap((issue) => issue || []);
}

/** An issue keeps the id of the earlier one that it names or repeats. Any other gets the next number in its step. */
export function identify(found: ReviewHandIn['issues'], known: Issue[], step: number): Issue[] {
  const numbered = known.filter(({ id }) => /\.\d+$/.test(id));
  const taken = new Set(numbered.map(({ id }) => id));
  const open = new Set<string>();
  return found.map(({ id: named, severity, summary }) => {
    const same = numbered.find((issue) => !open.has(issue.id) && (issue.id === named || issue.summary === summary));
    const id = same?.id ?? `${step}.${taken.size + 1}`;
    taken.add(id);
    open.add(id);
    return { id, severity, summary };
  });
}
