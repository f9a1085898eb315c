// A mission's larger documents, each stored whole under its name.
import type { MissionInput } from '../../workflows/contract.ts';
import type { JudgedCheck } from '../toolchains/checks/comparison.ts';
import type { Launch } from '../toolchains/survey.ts';
import type { Checked } from './checks.ts';
import type { Db } from './tables.ts';
import type { StoredVisual } from './visuals.ts';

export interface Plan {
  criteria: string[];
  /** Every step, those that earlier plans began included. */
  steps: { id: number; title: string; instructions: string; files?: string[] }[];
  approach?: string;
  /** To a goal that is a question. */
  answer?: string;
}

/** The files that came with the goal. */
export interface Attachments<Shown = StoredVisual> {
  texts: { name: string; text: string }[];
  visuals: Shown[];
}

export interface Artifacts {
  request: MissionInput;
  attachments?: Attachments;
  launch?: Launch;
  plan?: Plan;
  /** The writer's running context. */
  notes?: string;
  debrief?: string;
  /** Where `continue` found the branch, until the mission has taken in what the user added. */
  foundAt?: string | null;
  /** The user's own commits on the branch, a line each. */
  usersCommits?: string[];
  /** The checks on a fresh checkout of the branch's last commit, each set against the baseline. */
  proof?: Checked<JudgedCheck> & { commit: string };
}

export async function readArtifacts(db: Db, mission: string): Promise<Artifacts> {
  const rows = await db.selectFrom('artifacts').select(['name', 'body']).where('mission', '=', mission).execute();
  return Object.fromEntries(rows.map(({ name, body }) => [name, JSON.parse(body)])) as unknown as Artifacts;
}

export async function writeArtifact<Name extends keyof Artifacts>(
  db: Db,
  mission: string,
  name: Name,
  artifact: Artifacts[Name],
): Promise<void> {
  const body = JSON.stringify(artifact);
  await db
    .insertInto('artifacts')
    .values({ mission, name, body })
    .onConflict((conflict) => conflict.columns(['mission', 'name']).doUpdateSet({ body }))
    .execute();
}
