// The interface that activities implement. Everything here enters Temporal's history, so all of it is small.
import type { Answer, MissionInput } from './contract.ts';
import type { Ending, Question, TestState } from './status.ts';

/** Why a mission cannot go on without a human. */
export interface Block {
  reason: Question['reason'];
  /** Left out where the record can say it better: a plan to review, a stuck step. */
  text?: string;
  /** The mission-wide limit that an answer grants again. */
  limit?: 'hours' | 'steps';
  acceptable?: boolean;
}

/** A mission's work stops for a human, or because its host or its workspace is gone. */
export type Halt = Block | { reason: 'host' };

export const isHalt = (outcome: object): outcome is Halt => 'reason' in outcome;

/** What fails a round whatever the reviewer says: rules 4, 5 and 9 of docs/how-it-works.md. */
export type Fault = 'tests' | 'empty' | 'stopped';

export interface Place {
  step: number;
  round: number;
}

export interface Coded {
  changed: boolean;
  /** The coder gave a `no_change_reason`. */
  explained: boolean;
  /** The call hit a limit before it handed in. */
  stopped: boolean;
}

export interface Host {
  id: string;
  /** How long the host may stay away before another takes over. Never, for a mission that is tied to it. */
  graceMs?: number;
}

export const hostQueue = (host: string): string => `bishop-host-${host}`;

export type Channel = 'webhook' | 'command';

/** What runs on the mission's own host, with its workspace. */
export interface HostWork {
  /** `clone` counts the workspaces made so far, and `committed` is the last step whose commit this one has. */
  prepare(): { tests: TestState; clone: number; committed: number };
  orchestrator(job: { revision: number }): { titles: string[] };
  junior(job: Place): Coded;
  senior(job: Place): Coded;
  test(job: Place): { passed: boolean };
  reviewer(job: Place & { faults: Fault[]; last: boolean }): { critical: number };
  commit(job: Place & { waived: boolean; ciApproved: boolean }): object;
  writer(job: { step: number } | { debriefOf: number }): object;
  release(): object;
}

export type Job<Name extends keyof HostWork> = { mission: string } & (Parameters<HostWork[Name]> extends [infer Given]
  ? Given
  : object);
export type Outcome<Name extends keyof HostWork> = ReturnType<HostWork[Name]> | Halt;

export type HostActivities = {
  [Name in keyof HostWork]: (job: Job<Name>) => Promise<{ outcome: Outcome<Name>; costUsd: number }>;
};

/** What needs only the record, and so runs on any worker. */
export interface SharedActivities {
  enrol(job: { mission: string; run: string; input: MissionInput }): Promise<{ searchableAs?: string }>;
  place(job: { mission: string }): Promise<Host>;
  ask(job: { mission: string; id: string; block: Block }): Promise<{ text: string; channels: Channel[] }>;
  answered(job: { mission: string; id: string; answer: Answer; limit?: Block['limit'] }): Promise<void>;
  steered(job: { mission: string; key: string; text: string }): Promise<void>;
  ignored(job: { mission: string; key: string; text: string }): Promise<void>;
  finish(job: Conclusion): Promise<{ channels: Channel[] }>;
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
