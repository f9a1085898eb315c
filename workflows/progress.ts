// Where a mission stands: plain data, so that it can pass to a child workflow or to the next run.
import type { Block, Fault, Host } from './activities.ts';
import { branchOf, type Ending, type MissionState, type Question, type Status, type TestState } from './status.ts';

/** The first try and two fix rounds. */
export const JUNIOR_ROUNDS = 3;
export const SENIOR_ROUNDS = 2;

export interface Step {
  number: number;
  title: string;
  /** The round in progress, or the last one played. */
  round: number;
  lastRound: number;
  /** What happens next. `round` means that a new one begins, if any are left. */
  next: 'round' | 'code' | 'test' | 'review' | 'commit' | 'notes' | 'nothing';
  faults: Fault[];
  testsPassed?: boolean;
  waived?: boolean;
  ciApproved?: boolean;
}

/** All that a review loop needs to know of its mission. */
export interface Post {
  mission: string;
  host?: Host;
  /** As of the last accepted step. While they are passing, a failure is critical. */
  tests: TestState;
  costUsd: number;
}

export interface Progress {
  post: Post;
  /** The repository's name, where the cluster has Bishop's search attributes. */
  searchableAs?: string;
  prepared: boolean;
  clone: number;
  /** Plans made so far, whether one is being made, and whether another is owed after that. */
  plans: number;
  planning: boolean;
  planWanted: boolean;
  steps: Step[];
  escalations: number;
  questions: number;
  open?: { question: Question; block: Block };
  debriefed: boolean;
  ending?: Ending;
}

export const beginning = (mission: string): Progress => ({
  post: { mission, tests: 'none', costUsd: 0 },
  prepared: false,
  clone: 0,
  plans: 0,
  planning: false,
  planWanted: true,
  steps: [],
  escalations: 0,
  questions: 0,
  debriefed: false,
});

export const newStep = (number: number, title: string): Step => ({
  number,
  title,
  round: 0,
  lastRound: JUNIOR_ROUNDS + SENIOR_ROUNDS,
  next: 'round',
  faults: [],
});

export function beginRound(step: Step): void {
  step.round += 1;
  step.next = 'code';
}

export const currentStep = ({ steps }: Progress): Step | undefined => steps.find((step) => step.next !== 'nothing');

export function stateOf(progress: Progress): MissionState {
  if (progress.ending) return progress.ending;
  if (progress.open) return 'blocked';
  if (!progress.post.host) return 'queued';
  return progress.steps.length ? 'running' : 'planning';
}

export function statusOf(progress: Progress): Status {
  const { mission, costUsd, tests } = progress.post;
  return {
    id: mission,
    state: stateOf(progress),
    branch: branchOf(mission),
    costUsd,
    tests,
    steps: progress.steps.map(({ title, round, next }) => ({
      title,
      state: next === 'nothing' ? 'done' : round ? 'running' : 'pending',
      rounds: round,
      escalated: round > JUNIOR_ROUNDS,
    })),
    question: progress.open?.question ?? null,
  };
}
