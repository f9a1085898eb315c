// Everything that the record holds on one mission, gathered for whoever writes about it.
import { type HumanWord, readHumanWords } from './events.ts';
import { getMission, type MissionStatus, statusOf } from './missions.ts';
import { type Papers, readPapers } from './papers.ts';
import { type CriterionCheck, criticalIn, type Issue, type Round, readRounds } from './rounds.ts';
import type { Db } from './tables.ts';

export interface Dossier extends Papers {
  status: MissionStatus;
  rounds: Round[];
  words: HumanWord[];
}

export async function readDossier(db: Db, mission: string): Promise<Dossier> {
  return {
    status: statusOf(await getMission(db, mission)),
    ...(await readPapers(db, mission)),
    rounds: await readRounds(db, mission),
    words: await readHumanWords(db, mission),
  };
}

export const roundsOf = ({ rounds }: Dossier, step: number): Round[] => rounds.filter((round) => round.step === step);

export interface AcceptedStep {
  number: number;
  title: string;
  commit: string;
  /** The round whose work was committed. */
  round: Round;
}

export function acceptedSteps(dossier: Dossier): AcceptedStep[] {
  const lastRounds = new Map(dossier.rounds.map((round) => [round.step, round]));
  return dossier.status.steps.flatMap(({ title, state, commit }, i) => {
    const round = lastRounds.get(i + 1);
    return state === 'done' && commit && round ? [{ number: i + 1, title, commit, round }] : [];
  });
}

/** The commit that the next step builds on. */
export const headOf = (dossier: Dossier): string => acceptedSteps(dossier).at(-1)?.commit ?? dossier.launch?.base ?? '';

/** Each criterion with its check, which is missing if the last accepted review left it out. */
export function criteriaOf(dossier: Dossier): { criterion: string; check?: CriterionCheck }[] {
  const checks = acceptedSteps(dossier).at(-1)?.round.review?.criteria ?? [];
  return (dossier.plan?.criteria ?? []).map((criterion) => ({
    criterion,
    check: checks.find((check) => check.criterion === criterion),
  }));
}

export const warningsOf = (dossier: Dossier): Issue[] =>
  acceptedSteps(dossier).flatMap(
    ({ round }) => round.review?.issues.filter((issue) => issue.severity === 'warning') ?? [],
  );

export const waiversOf = (dossier: Dossier): (Issue & { by: string })[] =>
  acceptedSteps(dossier).flatMap(({ round }) =>
    round.waivedBy ? criticalIn(round).map((issue) => ({ ...issue, by: round.waivedBy ?? '' })) : [],
  );

export const testChangesOf = (dossier: Dossier): string[] =>
  acceptedSteps(dossier).flatMap(
    ({ number, round }) => round.review?.testChanges.map((line) => `Step ${number}: ${line}`) ?? [],
  );

export const assumptionsOf = (rounds: Round[]): string[] => [
  ...new Set(rounds.flatMap(({ step, assumptions }) => assumptions.map((text) => `Step ${step}: ${text}`))),
];
