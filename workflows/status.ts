// How a mission stands, as anyone outside it sees it.
import { SET_UP } from './check-names.ts';
import { JUNIOR_ROUNDS } from './rules.ts';

export const branchOf = (mission: string): string => `bishop/${mission}`;

/** A Schedule ends each workflow id with a time, whose colons no branch's name can hold. */
export const missionIdOf = (workflowId: string): string => workflowId.replace(/T(\d\d):(\d\d):(\d\dZ)$/, 'T$1$2$3');

/** Without the noise that sums of fractions gather. */
export const tidyUsd = (usd: number): number => Math.round(usd * 1e9) / 1e9;

/** The amount in what a person typed, such as `10` or `$2.50`, or nothing if it is not one. */
export const dollarsIn = (text: string): number | undefined =>
  Number(/^\$?(\d+\.?\d*|\.\d+)$/.exec(text.trim())?.[1]) || undefined;

/** The total to suggest to a mission that has run out. */
export const largerBudget = (spentUsd: number): number => Math.ceil(spentUsd + Math.max(spentUsd, 5));

const ENDINGS = ['done', 'failed', 'cancelled'] as const;
export type Ending = (typeof ENDINGS)[number];
export type MissionState = 'queued' | 'planning' | 'running' | 'blocked' | Ending;
export const hasEnded = (state: MissionState): state is Ending => ENDINGS.some((ending) => ending === state);
export const isAtRest = (state: MissionState): boolean => state === 'blocked' || hasEnded(state);

export type TestState = 'passing' | 'failing' | 'none';

export interface Question {
  id: string;
  reason: 'question' | 'plan' | 'stuck' | 'budget' | 'api' | 'limit' | 'workspace' | 'confirm' | 'after' | 'checks';
  text: string;
  /** Whether there is something that `accept` would take as it stands. */
  acceptable: boolean;
  /** The step that waits for the answer. With none, the whole mission does. */
  step?: number;
  /** The limit on the mission that an answer grants again. */
  limit?: 'hours' | 'steps' | 'plans' | 'day';
  /** The checks that could not run before any work, or set-up. An answer can replace their commands. */
  failed?: string[];
}

const HEADLINES: Record<Question['reason'], string> = {
  question: 'The crew has a question',
  plan: 'The plan needs your approval',
  stuck: 'The work keeps failing its review',
  budget: 'The budget is spent',
  api: 'The model cannot be used',
  limit: 'A limit is reached',
  workspace: 'Something needs putting right',
  confirm: 'The mission needs your confirmation',
  checks: 'A check still fails',
  after: 'The mission before this one has stopped',
};

/** Why a mission is blocked, for someone who has not read the manual. */
export function headlineOf({ reason, acceptable, step, failed }: Pick<Question, 'reason'> & Partial<Question>): string {
  const headline = reason === 'workspace' && acceptable ? 'A change needs your approval' : HEADLINES[reason];
  if (failed?.includes(SET_UP)) return 'Installing the dependencies failed';
  return step ? `${headline}, in step ${step}` : headline;
}

export interface Step {
  /** From 1. A step that has begun keeps its id, whatever happens to the plan. */
  id: number;
  title: string;
  /** The steps that must be done before this one starts. */
  needs: number[];
  state: 'pending' | 'running' | 'done' | 'dropped';
  /** The rounds played so far, the one in progress included. */
  rounds: number;
}

export interface Status<Shown extends Step = Step> {
  id: string;
  state: MissionState;
  branch: string;
  costUsd: number;
  tests: TestState;
  steps: (Shown & { escalated: boolean })[];
  /** The first of `questions`. */
  question: Question | null;
  /** Every open question. Other steps may be working meanwhile. */
  questions: Question[];
}

/** What a mission's workflow returns. */
export interface Result extends Status {
  /** The critical issues that a human let through, a line each. */
  waivers: string[];
  /** Whatever makes it less than a clean result, such as a check that still fails. */
  caveats: string[];
  pullRequest?: string;
}

type Facts<Shown extends Step> = Pick<Status, 'id' | 'state' | 'costUsd' | 'tests' | 'questions'> & { steps: Shown[] };

/** The workflow and the record both give their facts to this, so that the two statuses have one shape. */
export const statusOf = <Shown extends Step>({ steps, ...facts }: Facts<Shown>): Status<Shown> => ({
  ...facts,
  costUsd: tidyUsd(facts.costUsd),
  branch: branchOf(facts.id),
  steps: steps.map((step) => ({ ...step, escalated: step.rounds > JUNIOR_ROUNDS })),
  question: facts.questions[0] ?? null,
});
