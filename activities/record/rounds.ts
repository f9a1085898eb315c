// What happened in each round: the work, the tests and the review.
import type { Place } from '../../workflows/activities.ts';
import type { Coder } from '../../workflows/crew.ts';
import type { JudgedCheck } from '../toolchains/checks/comparison.ts';
import type { Checked } from './checks.ts';
import type { Db } from './tables.ts';
import type { StoredVisual } from './visuals.ts';

export interface Issue {
  /** The same in every round that the issue stays open. */
  id: string;
  severity: 'critical' | 'warning';
  summary: string;
}

export interface CriterionCheck {
  criterion: string;
  met: boolean | 'unknown';
  evidence: string;
}

export interface Review {
  issues: Issue[];
  criteria?: CriterionCheck[];
  files: string[];
  testChanges: string[];
  /** The packages that the step adds. 0.1.0 noted none. */
  packages?: string[];
  /** A call for a new plan. `revision` is the plan that is to hear it. */
  replan?: { why: string; revision: number };
}

export interface Round extends Place {
  coder: Coder;
  /** Which of the mission's workspaces it was played in. */
  clone: number;
  /** The git tree that was tested and reviewed, and that is committed if the round passes. */
  tree: string;
  /** The tree that the coder left, if the steps that landed meanwhile have since been merged into `tree`. */
  asCoded?: string;
  summary: string;
  assumptions: string[];
  replies: { id: string; reply: string }[];
  screenshots?: StoredVisual[];
  noChangeReason?: string;
  /** The limit that ended the call before a hand-in. */
  stopped?: string;
  /** Files that the coder wrote and git ignores. */
  ignored: string[];
  /** Why the coder thinks that the plan should change. */
  replan?: string;
  /** Files that conflicted with steps which landed first, and that have conflict markers in `tree`. */
  conflicts?: string[];
  /** The commit's message, as this round or an earlier one worded it. With no subject, that is the step's title. */
  message?: { subject?: string; body: string };
  /** New files that no tool wrote and no command named. They are leftovers if the checks turn out to write them. */
  unclaimed?: string[];
  /** Set before the checks first run, since a run that was cut off may have left files behind. */
  checksBegun?: boolean;
  /** The checks and the team's hooks. */
  checks?: Checked<JudgedCheck>;
  /** Whether no other step is left, so that its review also checks the mission's criteria. */
  last?: boolean;
  review?: Review;
  /** The review that it passed before it turned out to be the last. */
  earlierReview?: Review;
  /** Its step was the first to land, or the second, and so on. */
  landedAs?: number;
  /** Who took this round's work in spite of its critical issues. */
  waivedBy?: string;
}

export const criticalIn = (round: Round | undefined): Issue[] =>
  round?.review?.issues.filter((issue) => issue.severity === 'critical') ?? [];

/** What people see. The id of an issue that the harness raised, such as `1.empty`, is for the crew. */
export const labelOf = (id: string): string => (/^\d+\.\d+$/.test(id) ? id : `Step ${Number.parseInt(id, 10)}`);

export const issueLine = ({ id, severity, summary }: Issue): string => `${id} (${severity}): ${summary}`;

export async function readRounds(db: Db, mission: string, step?: number): Promise<Round[]> {
  const all = db.selectFrom('rounds').select('body').where('mission', '=', mission).orderBy('step').orderBy('round');
  const rows = await (step ? all.where('step', '=', step) : all).execute();
  return rows.map(({ body }) => JSON.parse(body));
}

export const findRound = (rounds: Round[], { step, round }: Place): Round | undefined =>
  rounds.find((played) => played.step === step && played.round === round);

export function roundAt(rounds: Round[], place: Place): Round {
  const found = findRound(rounds, place);
  if (!found) throw new Error(`The record has no round ${place.round} of step ${place.step}.`);
  return found;
}

export async function writeRound(db: Db, mission: string, round: Round): Promise<void> {
  const body = JSON.stringify(round);
  await db
    .insertInto('rounds')
    .values({ mission, step: round.step, round: round.round, body })
    .onConflict((conflict) => conflict.columns(['mission', 'step', 'round']).doUpdateSet({ body }))
    .execute();
}
