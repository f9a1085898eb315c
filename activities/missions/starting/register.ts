import type { MissionInput } from '../../../workflows/contract.ts';
import { InputError } from '../../base/errors.ts';
import { oneLine, plain } from '../../base/text/prose.ts';
import { type Attachments, readArtifacts, writeArtifact } from '../../record/artifacts.ts';
import { takeTurns } from '../../record/database.ts';
import { addEvent } from '../../record/events.ts';
import { hasWords, resolveId } from '../../record/ids.ts';
import { addMission, getMission, type Mission } from '../../record/missions.ts';
import { index } from '../../record/search.ts';
import type { Db } from '../../record/tables.ts';

export interface Registration {
  id: string;
  input: MissionInput;
  /** What the repository is known as. */
  repository: string;
  /** The host that the mission is tied to, if it is already known. */
  host?: string;
  baseBranch?: string;
  /** The start of the id, which no other mission may have. */
  serial?: string;
  /** False if it came through a server that others can reach. */
  confirmed?: boolean;
  attachments?: Attachments;
}

export const titleOf = (goal: string): string =>
  oneLine(plain(goal).trim().split('\n', 1)[0]?.replace(/^#+ /, '') ?? '', 100);

/** Opens a mission's record, unless the id is taken. The client does it first, so that `status` works at once. */
export function register(db: Db, registration: Registration): Promise<boolean> {
  const { id, input, repository, host, baseBranch, serial, attachments, confirmed = true } = registration;
  const title = titleOf(input.goal);
  const row = { id, title, repo: input.repo, repository, host, pinned: host ? 1 : 0, budget_usd: input.budgetUsd };
  const fresh = { state: 'queued', created_at: Date.now(), needs_workflow: 0, confirmed: Number(confirmed) } as const;
  return db.transaction().execute(async (tx) => {
    if (serial && (await isTaken(tx, serial))) return false;
    if (!(await addMission(tx, { ...row, ...fresh, awaits: input.after, base_branch: baseBranch }))) return false;
    await writeArtifact(tx, id, 'request', input);
    if (attachments) await writeArtifact(tx, id, 'attachments', attachments);
    await addEvent(tx, id, { kind: 'started', text: `Mission started: ${title}` });
    return true;
  });
}

async function isTaken(tx: Db, serial: string): Promise<boolean> {
  await takeTurns(tx);
  const ids = await tx.selectFrom('missions').select('id').where('id', 'like', `${serial}%`).execute();
  return ids.some(({ id }) => hasWords(id, serial));
}

/** The whole id of the mission that a new one is to come after, if it can. */
export async function earlierMission(db: Db, { after, base, repo }: MissionInput): Promise<string | undefined> {
  if (!after) return undefined;
  const earlier = await getMission(db, await resolveId(db, after));
  if (base) throw new InputError(`A mission that comes after ${earlier.id} starts from its branch, so give no base.`);
  if (earlier.repo !== repo)
    throw new InputError(`${earlier.id} works on ${earlier.repo}, so a mission that comes after it must too.`);
  return earlier.id;
}

/** Takes back a registration that no workflow took up. */
export function unregister(db: Db, id: string): Promise<void> {
  return db.transaction().execute(async (tx) => {
    const { numDeletedRows } = await tx
      .deleteFrom('missions')
      .where('id', '=', id)
      .where('run', 'is', null)
      .executeTakeFirstOrThrow();
    if (!numDeletedRows) return;
    for (const table of ['artifacts', 'events'] as const)
      await tx.deleteFrom(table).where('mission', '=', id).execute();
  });
}

/** Lets search, and so the orchestrators of later missions, find a mission by its goal. */
export async function indexGoal(tx: Db, { id, repository, title }: Mission): Promise<void> {
  const { goal } = (await readArtifacts(tx, id)).request;
  await index(tx, { kind: 'mission', mission: id, repository, title, body: goal });
}
