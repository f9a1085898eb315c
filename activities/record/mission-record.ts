// Everything that the record holds on one mission, gathered for whoever writes about it.
import { isSettled } from '../../workflows/revision.ts';
import type { Step } from '../../workflows/status.ts';
import { paragraphs } from '../base/text/prose.ts';
import type { CheckResult } from '../toolchains/checks/comparison.ts';
import { type Artifacts, readArtifacts } from './artifacts.ts';
import { type HumanWord, readHumanWords } from './events.ts';
import { getMission, type MissionStatus, missionStatus } from './missions.ts';
import { type CriterionCheck, criticalIn, type Issue, type Round, readRounds } from './rounds.ts';
import type { Db, Tables } from './tables.ts';

export interface MissionRecord extends Artifacts {
  status: MissionStatus;
  /** The commit that the next step builds on. */
  head: string;
  rounds: Round[];
  words: HumanWord[];
}

export async function readMissionRecord(db: Db, mission: string): Promise<MissionRecord> {
  const row = await getMission(db, mission);
  return {
    status: missionStatus(row),
    head: row.head ?? '',
    ...(await readArtifacts(db, mission)),
    rounds: await readRounds(db, mission),
    words: await readHumanWords(db, mission),
  };
}

export const roundsOf = ({ rounds }: MissionRecord, step: number): Round[] =>
  rounds.filter((round) => round.step === step);

export interface AcceptedStep {
  id: number;
  title: string;
  /** Missing if the step changed nothing. */
  commit?: string;
  /** The round whose work was accepted. */
  round: Round;
}

/** In the order in which they landed. */
export function acceptedSteps({ status, rounds }: MissionRecord): AcceptedStep[] {
  const lastRounds = new Map(rounds.map((round) => [round.step, round]));
  const accepted = status.steps.flatMap(({ id, title, state, commit }) => {
    const round = lastRounds.get(id);
    return state === 'done' && round ? [{ id, title, commit, round }] : [];
  });
  return accepted.sort((a, b) => (a.round.landedAs ?? a.id) - (b.round.landedAs ?? b.id));
}

/** How the checks went on a commit of the mission's branch, or on its base. */
export const checksAt = (record: MissionRecord, commit: string | undefined): CheckResult[] =>
  acceptedSteps(record).find((step) => commit && step.commit === commit)?.round.checks?.results ??
  record.launch?.baseline ??
  [];

/** Every test that has been seen to pass and to fail on one tree. */
export function flakyIn({ launch, rounds, proof }: MissionRecord): string[] {
  const results = [launch?.baseline, ...rounds.map(({ checks }) => checks?.results), proof?.results];
  return [...new Set(results.flatMap((run) => run ?? []).flatMap(({ flaky = [] }) => flaky))];
}

/** Those whose failure is nobody's fault. In a coder's tree, a test may have flipped only because a build was stale. */
export const excusedIn = (record: MissionRecord): string[] =>
  flakyIn({ ...record, rounds: record.rounds.filter(({ checks }) => checks?.fresh) });

export const isOnlyStepLeft = (steps: Step[], step: number): boolean =>
  steps.every((other) => other.id === step || isSettled(other));

/** What a goal that was a question came to: the orchestrator's answer, or the findings of steps that changed nothing. */
export function answerOf(record: MissionRecord): string | undefined {
  const accepted = acceptedSteps(record);
  const onlyMeasured = record.status.state === 'done' && accepted.every(({ commit }) => !commit);
  const found = onlyMeasured ? accepted.map(({ round }) => round.summary) : [];
  return paragraphs(record.plan?.answer, ...found) || undefined;
}

/** Each criterion with its check, which is missing if the last accepted review left it out. */
export function criteriaOf(record: MissionRecord): { criterion: string; check?: CriterionCheck }[] {
  const checks = acceptedSteps(record).at(-1)?.round.review?.criteria ?? [];
  return (record.plan?.criteria ?? []).map((criterion) => ({
    criterion,
    check: checks.find((check) => check.criterion === criterion),
  }));
}

export const warningsOf = (record: MissionRecord): Issue[] =>
  acceptedSteps(record).flatMap(
    ({ round }) => round.review?.issues.filter((issue) => issue.severity === 'warning') ?? [],
  );

export const waiversOf = (record: MissionRecord): (Issue & { by: string })[] =>
  acceptedSteps(record).flatMap(({ round }) =>
    round.waivedBy ? criticalIn(round).map((issue) => ({ ...issue, by: round.waivedBy ?? '' })) : [],
  );

export const packagesOf = (record: MissionRecord): string[] =>
  acceptedSteps(record).flatMap(({ round }) => round.review?.packages ?? []);

export const testChangesOf = (record: MissionRecord): string[] =>
  acceptedSteps(record).flatMap(
    ({ id, round }) => round.review?.testChanges.map((line) => `Step ${id}: ${line}`) ?? [],
  );

export const assumptionsOf = (rounds: Round[]): string[] => [
  ...new Set(rounds.flatMap(({ step, assumptions }) => assumptions.map((text) => `Step ${step}: ${text}`))),
];

/** The findings that one mission filed, each as it was observed there. */
export const readSightings = (db: Db, mission: string): Promise<Tables['sightings'][]> =>
  db.selectFrom('sightings').selectAll().where('mission', '=', mission).orderBy('at').orderBy('finding').execute();

/** The files for which a coder had to choose between the mission's version and the base's. */
export const unmarkedConflictsOf = ({ status }: MissionRecord): string[] =>
  status.steps.flatMap(({ state, merge }) => (state === 'done' && merge?.unmarked) || []);
