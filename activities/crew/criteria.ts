// The last review must say of every acceptance criterion whether it is met.
import type * as z from 'zod';
import type { CriterionCheck } from '../record/rounds.ts';
import { ReviewHandIn } from './hand-ins.ts';

type Given = NonNullable<ReviewHandIn['criteria']>;

const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** A criterion is named by its number, by its wording or by both. Case and punctuation count only to tell two apart. */
function criterionNamed(given: string | number, planned: string[]): string | undefined {
  const said = letters(`${given}`);
  const alike = planned.filter((criterion, i) =>
    [`${i + 1}`, `criterion${i + 1}`, letters(criterion), `${i + 1}${letters(criterion)}`].includes(said),
  );
  return alike.length > 1 ? alike.find((criterion) => criterion === given) : alike[0];
}

/** The checks in the plan's own wording and order. An unmet one that the plan lacks is kept, since it is still an issue. */
export function asPlanned(given: Given, planned: string[]): CriterionCheck[] {
  const matched = planned.flatMap((criterion) => {
    const checks = given.filter((check) => criterionNamed(check.criterion, planned) === criterion);
    const check = checks.find(({ met }) => met === false) ?? checks[0];
    return check ? [{ ...check, criterion }] : [];
  });
  const others = given.filter((check) => check.met === false && !criterionNamed(check.criterion, planned));
  return [...matched, ...others.map((check) => ({ ...check, criterion: `${check.criterion}` }))];
}

/** A review that fails the round or calls for a new plan is not the last after all, and may leave them out. */
export const lastReviewHandIn = (planned: string[]): z.ZodType<ReviewHandIn> =>
  ReviewHandIn.superRefine(({ issues, criteria = [], replan }, context) => {
    const checks = asPlanned(criteria, planned);
    if (
      replan?.trim() ||
      issues.some(({ severity }) => severity === 'critical') ||
      checks.some(({ met }) => met === false)
    )
      return;
    const missing = planned.flatMap((text, i) =>
      checks.some(({ criterion }) => criterion === text) ? [] : [`${i + 1}. ${text}`],
    );
    if (!missing.length) return;
    const message = `Give every criterion, by its number, as met, not met or "unknown". These are missing: ${missing.join(' ')}`;
    context.addIssue({ code: 'custom', path: ['criteria'], message });
  });
