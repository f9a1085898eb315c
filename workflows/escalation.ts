import type { Halt } from './activities.ts';
import { type Assignment, reviewLoop } from './review-loop.ts';

/** The senior's rounds on one step. It never waits: a halt goes back to the mission, with the step's place. */
export async function escalation(assignment: Assignment): Promise<Assignment & { halt?: Halt }> {
  const halt = await reviewLoop(assignment, 'senior', assignment.step.lastRound);
  return { ...assignment, halt };
}
