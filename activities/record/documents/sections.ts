// The parts that the debrief and the report have in common.
import { NAMES } from '../../../workflows/crew.ts';
import { branchOf } from '../../../workflows/status.ts';
import { code, inline, prose, section, table } from '../../base/text/markdown.ts';
import { bullets, clip, count, dollars, duration, paragraphs } from '../../base/text/prose.ts';
import {
  acceptedSteps,
  assumptionsOf,
  criteriaOf,
  type MissionRecord,
  packagesOf,
  testChangesOf,
  unmarkedConflictsOf,
  waiversOf,
  warningsOf,
} from '../mission-record.ts';
import { haveCommits, type MissionStatus } from '../missions.ts';
import { type CriterionCheck, criticalIn, labelOf } from '../rounds.ts';

/** As many items as fit in `room` characters, and then how many are left out. */
export function within(room: number, items: string[], where: string = 'in debrief.md'): string[] {
  let used = 0;
  const shown = items.filter((item) => {
    used += item.length;
    return used <= room;
  });
  return shown.length < items.length ? [...shown, `…and ${items.length - shown.length} more, ${where}`] : items;
}

export const listed = (heading: string, items: string[], room: number = Number.POSITIVE_INFINITY): string =>
  section(
    heading,
    bullets(
      within(
        room,
        items.map((item) => inline(item)),
      ),
    ),
  );

/** The state, with set-up told apart from the planning that follows it. */
export const phaseOf = ({ state, doing }: MissionStatus): string =>
  state === 'planning' && !doing?.role ? 'setting up' : state;

/** "step 3 of 10, in progress", or how the mission ended. */
export function standing(status: MissionStatus): string {
  const { state, steps: all } = status;
  const steps = all.filter((step) => step.state !== 'dropped');
  const done = steps.filter((step) => step.state === 'done').length;
  const begun = steps.filter((step) => step.state === 'running').length;
  if (!steps.length) return phaseOf(status);
  if (status.question?.reason === 'plan') return 'blocked, with a plan to approve';
  if (state === 'running' && done === steps.length) return 'all steps accepted, debriefing';
  const accepted = `${done} of ${count(steps.length, 'step')} accepted`;
  if (state !== 'running' && state !== 'blocked') return `${state}, ${accepted}`;
  const now = state === 'running' ? 'in progress' : state;
  return begun > 1
    ? `${accepted}, ${begun} ${now}`
    : `step ${Math.min(done + 1, steps.length)} of ${steps.length}, ${now}`;
}

const TESTS: Record<MissionStatus['tests'], string> = {
  passing: 'The tests pass.',
  failing: 'The tests fail.',
  none: 'No tests were run.',
};

/** Tests that pass on an untouched base say nothing of the mission. */
export const testsLine = ({ tests, steps }: MissionStatus): string =>
  haveCommits(steps) || tests === 'failing' ? TESTS[tests] : 'Nothing has been committed.';

export const resultOf = (check: CriterionCheck | undefined): string =>
  check ? { true: 'met', false: '**not met**', unknown: '**unknown**' }[`${check.met}`] : 'unchecked';

export function outcome(record: MissionRecord, limit: number = 2000): string {
  const { status } = record;
  const took = duration((status.endedAt ?? Date.now()) - status.createdAt);
  const criteria = criteriaOf(record).map(({ criterion, check }) => [
    inline(criterion, limit),
    resultOf(check),
    inline(check?.evidence ?? '', limit),
  ]);
  return section(
    'Outcome',
    `Mission ${code(status.id)}: **${standing(status)}**. ${testsLine(status)} It ${status.endedAt ? 'took' : 'has taken'} ${took} and cost ${dollars(status.costUsd)}.`,
    status.caveats.length && `**Mind:** ${inline(status.caveats.join('; '))}.`,
    status.cause && prose(clip(status.cause, 10 * limit)),
    ...status.questions.map(({ text }) => paragraphs('It is waiting for an answer:', prose(clip(text, 10 * limit)))),
    status.endedAt && status.workspace && `Work that is not on the branch is kept in ${code(status.workspace)}.`,
    table(['Criterion', 'Result', 'Evidence'], criteria),
  );
}

export function commits(record: MissionRecord, heading: string, room: number = Number.POSITIVE_INFINITY): string {
  const accepted = acceptedSteps(record);
  const share = Math.max(80, Math.min(2000, Math.floor(room / accepted.length) - 200));
  const steps = accepted.map(({ title, commit, round }) => {
    const by = `${NAMES[round.coder]}, ${count(round.round, 'round')}`;
    return `${commit ? code(commit.slice(0, 10)) : 'No change:'} **${inline(round.message?.subject ?? title)}** (${by}). ${inline(round.message?.body ?? round.summary, share)}`;
  });
  return section(
    heading,
    accepted.some(({ commit }) => commit) && `On ${code(branchOf(record.status.id))}:`,
    bullets(within(room, steps)),
  );
}

/** What deserves a second look before a merge. */
export const cautions = (record: MissionRecord, room?: number): string => {
  const waivers = waiversOf(record).map(({ id, summary, by }) => `${labelOf(id)}, waived by ${by}: ${summary}`);
  const warnings = warningsOf(record).map(({ id, summary }) => `${id}: ${summary}`);
  const dropped = record.status.steps
    .filter(({ state }) => state === 'dropped')
    .map(
      ({ id, title, patch }) =>
        `Step ${id}: ${title}${patch ? `. Its work is in ${patch}, in the mission's folder.` : ''}`,
    );
  return paragraphs(
    listed('Conflicts in which a side had to be chosen', unmarkedConflictsOf(record), room),
    listed('New packages', packagesOf(record), room),
    listed('Changed tests', testChangesOf(record), room),
    listed('Made, but not committed', [...new Set(acceptedSteps(record).flatMap(({ round }) => round.ignored))], room),
    listed('Assumptions', assumptionsOf(record.rounds), room),
    listed('Waived issues', waivers, room),
    listed('Open warnings', warnings, room),
    listed('Dropped steps', dropped, room),
  );
};

/** Each critical issue, with the round in which it went away. */
export function corrections({ rounds }: MissionRecord): string {
  const fates = new Map<string, string>();
  for (const [i, round] of rounds.entries()) {
    const next = rounds[i + 1];
    const corrected =
      next?.step === round.step && next.review && `corrected by ${NAMES[next.coder]} in round ${next.round}`;
    for (const { id, summary } of criticalIn(round)) {
      fates.set(id, `${labelOf(id)} (${corrected || (round.waivedBy ? 'waived' : 'still open')}): ${summary}`);
    }
  }
  return listed('Mistakes and their corrections', [...fates.values()]);
}
