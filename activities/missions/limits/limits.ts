// The limits on a whole mission. Reaching one blocks it, with all its work kept.
import { Blocked } from '../../base/errors.ts';
import type { Limits } from '../../base/settings/schema.ts';
import { count } from '../../base/text/prose.ts';
import { type Mission, stepsOf } from '../../record/missions.ts';

export const workLeftMs = ({ worked_ms, hours_grants }: Mission, { hours }: Limits): number =>
  hours * hours_grants * 3_600_000 - worked_ms;

/** Checked before each request. The budget is kept in calls/budget.ts. */
export function checkAllowance(mission: Mission, limits: Limits): void {
  const hours = limits.hours * mission.hours_grants;
  if (workLeftMs(mission, limits) <= 0) {
    throw new Blocked('limit', `The mission has worked for ${count(hours, 'hour')}. Allow ${limits.hours} more?`, {
      limit: 'hours',
    });
  }
}

/** Checked before a step begins. */
export function checkStep(mission: Mission, limits: Limits, step: number): void {
  const steps = limits.steps * mission.steps_grants;
  const begun = stepsOf(mission).filter(({ id, state, tree }) => id === step || tree || state !== 'pending');
  if (begun.length <= steps) return;
  throw new Blocked(
    'limit',
    `The mission has taken ${count(steps, 'step')}, and its plan has more. Allow ${limits.steps} more?`,
    { limit: 'steps' },
  );
}
