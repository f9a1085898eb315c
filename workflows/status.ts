// How a mission stands, as anyone outside it sees it.

export const branchOf = (mission: string): string => `bishop/${mission}`;

const ENDINGS = ['done', 'failed', 'cancelled'] as const;
export type Ending = (typeof ENDINGS)[number];
export type MissionState = 'queued' | 'planning' | 'running' | 'blocked' | Ending;
export const hasEnded = (state: MissionState): state is Ending => ENDINGS.some((ending) => ending === state);
export const isAtRest = (state: MissionState): boolean => state === 'blocked' || hasEnded(state);

export type TestState = 'passing' | 'failing' | 'none';

export interface Question {
  id: string;
  reason: 'question' | 'plan' | 'stuck' | 'budget' | 'api' | 'limit' | 'workspace';
  text: string;
  /** Whether there is a plan or a step that `accept` would take as it stands. */
  acceptable: boolean;
}

export interface StepStatus {
  title: string;
  state: 'pending' | 'running' | 'done';
  rounds: number;
  escalated: boolean;
}

export interface Status {
  id: string;
  state: MissionState;
  branch: string;
  costUsd: number;
  tests: TestState;
  steps: StepStatus[];
  question: Question | null;
}
