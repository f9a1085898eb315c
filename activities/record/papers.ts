// A mission's larger documents, each stored whole under its name.
import type { MissionInput } from '../../workflows/contract.ts';
import type { Limits, Roles } from '../settings/schema.ts';
import type { TestRun } from './rounds.ts';
import type { Db } from './tables.ts';

/** What was fixed when the mission began. */
export interface Launch {
  base: string;
  setup?: string;
  test?: string;
  limits: Limits;
  /** The repository's own choice of models. */
  roles: Roles;
  /** AGENTS.md and CLAUDE.md. */
  instructions: { name: string; text: string }[];
  map: string;
  baseline?: TestRun;
}

export interface Plan {
  criteria: string[];
  /** Every step, the accepted ones of earlier plans included. */
  steps: { title: string; instructions: string }[];
  approach?: string;
}

export interface Papers {
  request: MissionInput;
  launch?: Launch;
  plan?: Plan;
  /** The writer's running context. */
  notes?: string;
  debrief?: string;
}

export async function readPapers(db: Db, mission: string): Promise<Papers> {
  const rows = await db.selectFrom('papers').select(['name', 'body']).where('mission', '=', mission).execute();
  return Object.fromEntries(rows.map(({ name, body }) => [name, JSON.parse(body)])) as unknown as Papers;
}

export async function writePaper<Name extends keyof Papers>(
  db: Db,
  mission: string,
  name: Name,
  paper: Papers[Name],
): Promise<void> {
  const body = JSON.stringify(paper);
  await db
    .insertInto('papers')
    .values({ mission, name, body })
    .onConflict((conflict) => conflict.columns(['mission', 'name']).doUpdateSet({ body }))
    .execute();
}
