import { type Halt, isHalt } from './activities.ts';
import { type Coder, NAMES } from './crew.ts';
import { onHost } from './dispatch.ts';
import { beginRound, type Post, type Step } from './progress.ts';

export interface Assignment {
  post: Post;
  step: Step;
  /** The last step's review also checks the mission's criteria. */
  last: boolean;
}

/**
 * Plays rounds of code, tests and review until one passes, `lastRound` has failed, or something halts.
 * The step keeps its place, so a halted loop can be entered again.
 */
export async function reviewLoop(assignment: Assignment, coder: Coder, lastRound: number): Promise<Halt | undefined> {
  const { step } = assignment;
  while (step.next !== 'commit') {
    if (step.next === 'round') {
      if (step.round >= lastRound) return undefined;
      beginRound(step);
    }
    const stage = step.next === 'code' ? code : step.next === 'test' ? test : review;
    const halt = await stage(assignment, coder);
    if (halt) return halt;
  }
  return undefined;
}

async function code({ post, step }: Assignment, coder: Coder): Promise<Halt | undefined> {
  const work = await onHost(post, coder, label(step, `${NAMES[coder]} codes`), placeOf(step));
  // A step that the limit kept from starting can still be steered away.
  if ('limit' in work && work.limit === 'steps') Object.assign(step, { round: 0, next: 'round' });
  if (isHalt(work)) return work;
  step.faults = work.stopped ? ['stopped'] : work.changed || work.explained ? [] : ['empty'];
  step.next = post.tests === 'none' ? 'review' : 'test';
  return undefined;
}

async function test({ post, step }: Assignment): Promise<Halt | undefined> {
  const run = await onHost(post, 'test', label(step, 'the tests run'), placeOf(step));
  if (isHalt(run)) return run;
  step.testsPassed = run.passed;
  if (!run.passed && post.tests === 'passing') step.faults.push('tests');
  step.next = 'review';
  return undefined;
}

async function review({ post, step, last }: Assignment): Promise<Halt | undefined> {
  const job = { ...placeOf(step), faults: step.faults, last };
  const found = await onHost(post, 'reviewer', label(step, `${NAMES.reviewer} reviews`), job);
  if (isHalt(found)) return found;
  step.next = found.critical === 0 && step.faults.length === 0 ? 'commit' : 'round';
  return undefined;
}

export const placeOf = (step: Step): { step: number; round: number } => ({ step: step.number, round: step.round });

const label = (step: Step, doing: string): string => `Step ${step.number}, round ${step.round}: ${doing}`;
