// The parts that the debrief and the report have in common.
import { branchOf } from '../../../workflows/contract.ts';
import { NAMES } from '../../../workflows/crew.ts';
import { code, inline, prose, section, table } from '../../text/markdown.ts';
import { bullets, count, dollars, duration, paragraphs } from '../../text/prose.ts';
import {
  acceptedSteps,
  assumptionsOf,
  criteriaOf,
  type Dossier,
  testChangesOf,
  waiversOf,
  warningsOf,
} from '../dossier.ts';
import type { MissionStatus } from '../missions.ts';
import { criticalIn } from '../rounds.ts';

export const listed = (heading: string, items: string[]): string =>
  section(heading, bullets(items.map((item) => inline(item))));

/** "step 3 of 10, in progress", or how the mission ended. */
export function standing({ state, steps }: MissionStatus): string {
  const done = steps.filter((step) => step.state === 'done').length;
  if (!steps.length) return state;
  if (state === 'running' && done === steps.length) return 'all steps accepted, debriefing';
  if (state === 'running' || state === 'blocked') {
    return `step ${Math.min(done + 1, steps.length)} of ${steps.length}, ${state === 'running' ? 'in progress' : state}`;
  }
  return `${state}, ${done} of ${count(steps.length, 'step')} accepted`;
}

export const TESTS: Record<MissionStatus['tests'], string> = {
  passing: 'The tests pass.',
  failing: 'The tests fail.',
  none: 'No tests were run.',
};

export function outcome(dossier: Dossier): string {
  const { status } = dossier;
  const took = duration((status.endedAt ?? Date.now()) - status.createdAt);
  const criteria = criteriaOf(dossier).map(({ criterion, check }) => [
    inline(criterion),
    check ? (check.met ? 'met' : '**not met**') : 'unchecked',
    inline(check?.evidence ?? ''),
  ]);
  return section(
    'Outcome',
    `Mission ${code(status.id)}: **${standing(status)}**. ${TESTS[status.tests]} It took ${took} and cost ${dollars(status.costUsd)}.`,
    status.cause && prose(status.cause),
    status.question && paragraphs('It is waiting for an answer:', prose(status.question.text)),
    status.endedAt && status.workspace && `Work that is not on the branch is kept in ${code(status.workspace)}.`,
    table(['Criterion', 'Result', 'Evidence'], criteria),
  );
}

export function commits(dossier: Dossier, heading: string): string {
  const steps = acceptedSteps(dossier).map(({ title, commit, round }) => {
    const by = `${NAMES[round.coder]}, ${count(round.round, 'round')}`;
    return `${code(commit.slice(0, 10))} **${inline(title)}** (${by}). ${inline(round.summary)}`;
  });
  return section(heading, steps.length && `On ${code(branchOf(dossier.status.id))}:`, bullets(steps));
}

/** What deserves a second look before a merge. */
export const cautions = (dossier: Dossier): string =>
  paragraphs(
    listed('Changed tests', testChangesOf(dossier)),
    listed('Assumptions', assumptionsOf(dossier.rounds)),
    listed(
      'Waived issues',
      waiversOf(dossier).map(({ id, summary, by }) => `${id}, waived by ${by}: ${summary}`),
    ),
    listed(
      'Open warnings',
      warningsOf(dossier).map(({ id, summary }) => `${id}: ${summary}`),
    ),
  );

/** Each critical issue, with the round in which it went away. */
export function corrections({ rounds }: Dossier): string {
  const fates = new Map<string, string>();
  for (const [i, round] of rounds.entries()) {
    const next = rounds[i + 1];
    const corrected =
      next?.step === round.step && next.review && `corrected by ${NAMES[next.coder]} in round ${next.round}`;
    for (const { id, summary } of criticalIn(round)) {
      fates.set(id, `${id} (${corrected || (round.waivedBy ? 'waived' : 'still open')}): ${summary}`);
    }
  }
  return listed('Mistakes and their corrections', [...fates.values()]);
}
