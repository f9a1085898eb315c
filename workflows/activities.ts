// The interface that activities implement. Everything here enters Temporal's history, so all of it is small.
// An activity that is asked for what the record already has gives that again, so any of them can be repeated.
import type { Answer, MissionInput } from './contract.ts';
import type { Ending, Question, Result, Step, TestState } from './status.ts';

/** Why work cannot go on without a human. `text` is left out where the record can say it better. */
export type Block = Pick<Question, 'reason'> & Partial<Omit<Question, 'id'>>;

/** Work stops for a human, or because its host or its workspace is gone. */
export type Halt = Block | { reason: 'host' };

export const isHalt = (outcome: object): outcome is Halt => 'reason' in outcome;

/** Says whose an activity is. The record takes orders from one run of a mission's workflow at a time. */
export interface Caller {
  mission: string;
  run: string;
}

export interface Place {
  step: number;
  round: number;
}

export interface Host {
  id: string;
  /** How long the host may stay away before another takes over. Never, for a mission that is tied to it. */
  graceMs?: number;
}

export const hostQueue = (host: string): string => `bishop-host-${host}`;

export interface Totals {
  costUsd: number;
  tests: TestState;
}

/** Where a mission stands. Every run of its workflow begins by reading this from the record. */
export interface Progress {
  steps: Step[];
  /** Steps that are done, and that neither notes nor a debrief have covered. */
  unnoted: number[];
  planWanted: boolean;
  /** Whether the human has given a new direction that no plan has heard. */
  steered: boolean;
  /** Whether the human reviews each plan, and whether the latest is waiting for that. */
  reviewPlan: boolean;
  planUnderReview: boolean;
  debriefed: boolean;
  questions: Question[];
  questionsAsked: number;
  totals: Totals;
  host?: Host;
  /** The mission that has to be done before this one begins. */
  awaits?: string;
  /** Whether it is to have a pull request, or has been sent to one, which new commits should reach. */
  ships?: boolean;
  /** The repository's name, where the cluster has Bishop's search attributes. */
  searchableAs?: string;
  ending?: Ending;
}

export interface Verdict {
  /** The open critical issues: the reviewer's, and those that the harness raises whatever the reviewer says. */
  critical: number;
  /** The reviewer has called for a new plan, and none has been made since. */
  replan: boolean;
}

/**
 * `refused`: the work conflicts with what has landed meanwhile, or fails the tests beside it. `sent back`: by the human.
 * `again`: the round has to be gone through again, for work that was lost or a review of the whole mission.
 */
export type Landing = 'landed' | 'refused' | 'sent back' | 'again';

/** What runs on the mission's own host, with its workspace. */
export interface HostWork {
  prepare(): { stepsAtOnce: number };
  /** Gives every step but those that are staying, which may have moved on meanwhile. */
  orchestrator(job: { staying: number[] }): { steps: Step[] };
  junior(job: Place): object;
  senior(job: Place): object;
  test(job: Place): { passed: boolean };
  reviewer(job: Place): Verdict;
  land(job: Place): { landing: Landing };
  /** `added` is a step to mend what fails on a fresh checkout. `replan` is the human's wish, on hearing what still fails. */
  prove(): { added: Step[]; replan: boolean };
  /** Notes on a step, or with none the debrief. */
  writer(job: { step?: number }): object;
  /** Opens or updates the pull request. If that fails, the mission is done all the same. */
  ship(): object;
  release(): object;
}

export type Job<Name extends keyof HostWork> = Caller &
  (Parameters<HostWork[Name]> extends [infer Given] ? Given : object);
export type Outcome<Name extends keyof HostWork> = ReturnType<HostWork[Name]> | Halt;

/** What an activity did and cost, for whoever reads the history. */
export interface Outline {
  says?: string;
  costUsd?: number;
}

export type HostActivities = {
  [Name in keyof HostWork]: (job: Job<Name>) => Promise<Outline & { outcome: Outcome<Name>; totals: Totals }>;
};

export type Channel = 'webhook' | 'command';

/** What needs only the record, and so runs on any worker. */
export interface SharedActivities {
  enrol(job: Caller & { input: MissionInput }): Promise<Progress>;
  /** Is tried again and again until the mission that this one comes after has ended. */
  follow(job: Caller): Promise<object | Block>;
  place(job: Caller): Promise<Host>;
  /** Opens a question, unless the human has already decided on this very plan or round. */
  ask(
    job: Caller & { id: string; block: Block },
  ): Promise<{ question: Question; channels: Channel[] } | { decided: Answer }>;
  /** Shows the mission as blocked, now that nothing in it can move. */
  rest(job: Caller): Promise<void>;
  /** Gives the questions that the answer closes: none, unless it is known to be the owner's. */
  answered(job: Caller & { key: string; id: string; answer: Answer }): Promise<{ closed: string[] }>;
  /** A new direction that is taken withdraws every open question. */
  steered(job: Caller & { key: string; text: string }): Promise<{ taken: boolean }>;
  ignored(job: Caller & { key: string; text: string }): Promise<void>;
  finish(
    job: Caller & Conclusion,
  ): Promise<{ channels: Channel[] } & Pick<Result, 'waivers' | 'caveats' | 'pullRequest'>>;
  notify(job: Notice): Promise<void>;
}

export interface Conclusion {
  mission: string;
  ending: Ending;
  cause?: string;
  /** It failed because of what it was given. */
  refused?: boolean;
}

export interface Notice {
  mission: string;
  channel: Channel;
  /** The question's id, or `end`. */
  about: string;
}

/** The failure type of a mission that was given something it cannot use. */
export const BAD_INPUT = 'BadInput';
export const NOTIFY_ATTEMPTS = 10;
