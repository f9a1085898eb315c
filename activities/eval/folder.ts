// An evaluation keeps all that it has in a folder of its own, so that none of it enters the user's record.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { MissionInput } from '../../workflows/contract.ts';
import type { EvaluationEnding, Stop } from '../../workflows/evaluation.ts';
import type { Trial } from '../../workflows/trial-order.ts';
import { inHome } from '../base/settings/home.ts';
import type { Roles } from '../base/settings/schema.ts';
import type { Rule } from '../lessons/directives.ts';
import type { CheckResult } from '../toolchains/checks/comparison.ts';

/** The repository whose history is used. */
export interface History {
  /** Its path on this machine. */
  repo: string;
  /** The user's own copies of it, which hold the answers, and which no sandbox may see. */
  checkouts: string[];
  /** The variables of the user's shell that choose toolchains. */
  shell: Record<string, string>;
  commands: Pick<MissionInput, 'test' | 'setup' | 'folder'>;
}

/** A past commit whose tests fail on its parent. */
export interface Case {
  commit: string;
  parent: string;
  /** The commit's message. */
  goal: string;
  /** What its trials are launched with. */
  commands: Pick<MissionInput, 'test' | 'setup' | 'folder' | 'checks'>;
  suites: Suite[];
}

/** A test command that proved a case. */
export interface Suite {
  name: string;
  command: string;
  /** How it went on the commit itself. */
  expected: CheckResult;
  /** The fewest tests that pass on a solution, or 0 if the output has no count. */
  leastPassing: number;
}

export interface Crew {
  name: string;
  roles: Roles;
  directives: Pick<Rule, 'rule' | 'role'>[];
  /** For the baseline, whose one model stands in the junior's place. */
  alone?: boolean;
}

export interface Plan {
  /** The path or URL that the user named, with no password. */
  repo: string;
  /** What the repository is known as. */
  repository: string;
  history: History;
  cases: Case[];
  crews: Crew[];
  budgetUsd: number;
  /** The most that one trial may spend. */
  trialBudgetUsd: number;
}

export interface TrialResult extends Trial {
  /** `void` is a trial that says nothing about its crew, so that its case counts for none. */
  outcome: 'solved' | 'unsolved' | 'void';
  /** Why it is not solved. */
  stop?: Stop;
  costUsd: number;
  workedMs: number;
  rounds: number;
  escalations: number;
}

interface Files {
  plan: Plan;
  results: TrialResult[];
  ending: EvaluationEnding;
}

export const inEvaluation = (id: string, ...parts: string[]): string => inHome('evals', id, ...parts);

/** For the clones, which go when the evaluation ends. */
export const scratchOf = (id: string): string => inEvaluation(id, 'scratch');

export function readPart<Name extends keyof Files>(id: string, name: Name): Files[Name] | undefined {
  const path = inEvaluation(id, `${name}.json`);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
}

export const writePart = <Name extends keyof Files>(id: string, name: Name, value: Files[Name]): Promise<void> =>
  writeFileAtomic(inEvaluation(id, `${name}.json`), JSON.stringify(value), { mode: 0o600 });

const has = (id: string, name: keyof Files): boolean => existsSync(inEvaluation(id, `${name}.json`));

/** The evaluations that have been started, oldest first. */
export const evaluationIds = (): string[] =>
  (existsSync(inHome('evals')) ? readdirSync(inHome('evals')) : []).filter((id) => has(id, 'plan')).sort();

export const unfinishedEvaluations = (): string[] => evaluationIds().filter((id) => !has(id, 'ending'));

/** Each evaluation is a host of its own, with its own task queue. */
export const hostOf = (machine: string, id: string): string => `${machine}-${id}`;

export const trialId = (id: string, trial: Trial): string => `${id}-case-${trial.case + 1}-crew-${trial.crew + 1}`;

export const crewOf = ({ crews }: Plan, mission: string): Crew | undefined =>
  crews[Number(/-crew-(\d+)$/.exec(mission)?.[1]) - 1];

export const trialFolder = (id: string, mission: string): string => join(inEvaluation(id, 'trials'), mission);
