// The one row that says how a mission stands.
import type { Insertable, Selectable, Updateable } from 'kysely';
import type { Role } from '../../workflows/crew.ts';
import { type MissionState, type Question, type Status, type Step, statusOf } from '../../workflows/status.ts';
import { InputError } from '../base/errors.ts';
import { oneLine } from '../base/text/prose.ts';
import { isShared } from './database.ts';
import type { Evidence } from './evidence.ts';
import type { Db, Tables } from './tables.ts';

export type Mission = Selectable<Tables['missions']>;
export type MissionChange = Updateable<Tables['missions']>;

export interface RecordedStep extends Step {
  /** Which of the workspace's work trees it has, while it is unfinished. */
  tree?: number;
  /** Which of the mission's workspaces that tree is in, and the commit that the step's work there builds on. */
  clone?: number;
  base?: string;
  /** Written before the push. The step is done only after it, and has none if it changed nothing. */
  commit?: string;
  /** A commit that was made for this step and given up, and that might yet have reached the branch. */
  lostCommit?: string;
  /** For a dropped step that had changed something: the file in the mission's folder that holds its work. */
  patch?: string;
  /** For a step that brings the base in. Once it has begun, `tree` is what git made of the merge, conflicts and all. */
  merge?: {
    branch: string;
    commit: string;
    tree?: string;
    conflicts?: string[];
    /** Those of the conflicts that no marker shows: a binary file, or one that a side has deleted. */
    unmarked?: string[];
  };
}

/** What a working mission is busy with. */
export interface Doing {
  role?: Role;
  text: string;
  step?: number;
  round?: number;
  /** When the next try is due, while the API is unavailable or a batch is waiting. */
  retryAt?: number;
}

/** Who may work on a step, and what they are doing. */
export interface LeaseState {
  fence: number;
  /** Attempts running that ended without a word, with no turn finished in between. */
  crashes: number;
  /** Lets a restarted worker hand back at once what a dead one held, without waiting for its heartbeat to time out. */
  holder?: { pid: number; taskToken: string };
  doing?: Doing;
  /** The most that the request in flight may cost, and when it will have ended even if its worker has died. */
  reserved?: { usd: number; until: number };
  /** The same for a renewal of the cache, which may be in flight beside it. */
  renewing?: LeaseState['reserved'];
}

/** Where a step is being worked on is the workspace's own business. */
type ShownStep = Omit<RecordedStep, 'tree' | 'clone' | 'base'> & { doing?: Doing };

export interface MissionStatus extends Status<ShownStep>, Evidence {
  title: string;
  repo: string;
  /** The mission that has to be done before this one begins. */
  waitingFor: string | null;
  pullRequest: string | null;
  budgetUsd: number | null;
  createdAt: number;
  endedAt: number | null;
  /** What the mission itself is busy with, or else its first working step. */
  doing: Doing | null;
  host: string | null;
  /** Where work that is not on the branch is kept, on `host`. */
  workspace: string | null;
  /** Why the mission failed or was stopped. */
  cause: string | null;
  /** It failed because of what it was given. */
  refused: boolean;
}

export const WORKING: MissionState[] = ['planning', 'running'];
export const UNFINISHED: MissionState[] = ['queued', ...WORKING, 'blocked'];

export const workflowIdOf = ({ id, workflow_id }: Mission): string => workflow_id ?? id;

export const stepsOf = (mission: Pick<Mission, 'steps'>): RecordedStep[] => JSON.parse(mission.steps);

export const questionsOf = (mission: Pick<Mission, 'questions'>): Question[] => JSON.parse(mission.questions);
export const leasesOf = (mission: Pick<Mission, 'leases'>): Record<number, LeaseState> => JSON.parse(mission.leases);

export const haveCommits = (steps: RecordedStep[]): boolean =>
  steps.some(({ state, commit }) => state === 'done' && commit);

export function stepAt(mission: Pick<Mission, 'steps'>, id: number): RecordedStep {
  const step = stepsOf(mission).find((other) => other.id === id);
  if (!step) throw new Error(`The record has no step ${id}.`);
  return step;
}

/** The change to a mission that changes one of its steps. */
export const withStep = (mission: Mission, id: number, change: Partial<RecordedStep>): { steps: string } => ({
  steps: JSON.stringify(stepsOf(mission).map((step) => (step.id === id ? { ...step, ...change } : step))),
});

/** All that a status needs. A list of thousands reads in half the time without the other columns. */
const SHOWN = [
  'id',
  'state',
  'cost_usd',
  'tests',
  'steps',
  'questions',
  'title',
  'repo',
  'awaits',
  'pull_request',
  'budget_usd',
  'created_at',
  'ended_at',
  'leases',
  'host',
  'workspace',
  'cause',
  'evidence',
  'refused',
] as const;

export function missionStatus(mission: Pick<Mission, (typeof SHOWN)[number]>): MissionStatus {
  const { id, state, tests, title, repo, host, workspace, cause } = mission;
  const leases = leasesOf(mission);
  const steps = stepsOf(mission).map(({ tree, clone, base, ...step }) => ({ ...step, doing: leases[step.id]?.doing }));
  return {
    ...statusOf({ id, state, costUsd: mission.cost_usd, tests, steps, questions: questionsOf(mission) }),
    title,
    repo,
    waitingFor: mission.awaits,
    pullRequest: mission.pull_request,
    budgetUsd: mission.budget_usd,
    createdAt: mission.created_at,
    endedAt: mission.ended_at,
    doing: Object.values(leases).find(({ doing }) => doing)?.doing ?? null,
    host,
    workspace,
    cause,
    refused: mission.refused === 1,
    ...(mission.evidence ? JSON.parse(mission.evidence) : { checks: [], proved: false, caveats: [] }),
  };
}

export const findMission = (db: Db, id: string): Promise<Mission | undefined> =>
  db.selectFrom('missions').selectAll().where('id', '=', id).executeTakeFirst();

export async function getMission(db: Db, id: string): Promise<Mission> {
  const mission = await findMission(db, id);
  if (!mission) throw new InputError(`There is no mission ${oneLine(id)}. \`bishop status\` lists them.`);
  return mission;
}

/** The row, for a transaction that will change it. Steps run side by side, so any other such transaction waits. */
export const lockMission = (tx: Db, id: string): Promise<Mission> =>
  tx
    .selectFrom('missions')
    .selectAll()
    .where('id', '=', id)
    .$if(isShared(tx), (query) => query.forUpdate())
    .executeTakeFirstOrThrow();

/** False if the id is taken. */
export async function addMission(db: Db, row: Insertable<Tables['missions']>): Promise<boolean> {
  // No path or URL has a NUL in it, and Postgres cannot store one. The mission is recorded, and then refused.
  const storable = (name: string): string => name.replaceAll('\0', '\ufffd').toWellFormed();
  const insert = db
    .insertInto('missions')
    .values({ ...row, repo: storable(row.repo), repository: storable(row.repository) });
  return !!(await insert
    .onConflict((conflict) => conflict.doNothing())
    .returning('id')
    .executeTakeFirst());
}

export async function updateMission(db: Db, id: string, change: MissionChange): Promise<void> {
  await db.updateTable('missions').set(change).where('id', '=', id).execute();
}

/** A mission that has ended stays as it ended, whatever a late activity has to say. */
export async function updateUnlessEnded(db: Db, id: string, change: MissionChange): Promise<void> {
  await db.updateTable('missions').set(change).where('id', '=', id).where('ended_at', 'is', null).execute();
}

const latest = (db: Db, most: number = 1e9) => db.selectFrom('missions').orderBy('created_at', 'desc').limit(most);

export const missionsIn = (db: Db, states: readonly MissionState[]): Promise<Mission[]> =>
  latest(db).selectAll().where('state', 'in', states).execute();

/** Blocked missions first, then working ones, then the latest `ended` that are over. */
export async function listMissions(db: Db, ended?: number, repositories?: string[]): Promise<MissionStatus[]> {
  const shown = (most?: number) =>
    latest(db, most)
      .select(SHOWN)
      .$if(!!repositories, (all) => all.where('repository', 'in', repositories ?? []));
  const unfinished = await shown().where('state', 'in', UNFINISHED).execute();
  // Asked for this way round, they come from the index by age, and need no sorting.
  const over = await shown(ended).where('state', 'not in', UNFINISHED).execute();
  unfinished.sort((a, b) => UNFINISHED.indexOf(b.state) - UNFINISHED.indexOf(a.state));
  // One that ended between the two reads is in both.
  const listed = new Set(unfinished.map(({ id }) => id));
  return [...unfinished, ...over.filter(({ id }) => !listed.has(id))].map(missionStatus);
}
