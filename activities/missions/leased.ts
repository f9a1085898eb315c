// What every activity on a mission's host has in common: a heartbeat, the lease, and faults turned into blocks.
import { ApplicationFailure, Context, log } from '@temporalio/activity';
import type { Block, Halt, HostWork, Job, Outcome, Outline, Totals } from '../../workflows/activities.ts';
import { Blocked, InputError, messageOf } from '../base/errors.ts';
import { holdReserve, isDiskFull, spendReserve } from '../base/reserve.ts';
import { tryAgainIn } from '../base/retry.ts';
import { inHome } from '../base/settings/home.ts';
import { clip } from '../base/text/prose.ts';
import { openWorkspace, type Workspace } from '../git/workspace.ts';
import { flush } from '../record/database.ts';
import { lastEventId } from '../record/events.ts';
import { stash } from '../record/texts.ts';
import { Lease } from './lease.ts';
import { outlineOf } from './outline.ts';
import type { Services } from './services.ts';
import { totalsOf } from './starting/progress.ts';

/** An unforeseen error may be a passing one, such as a dropped connection, so it gets this many tries. */
const TRIES = 3;
/** Attempts running that ended with their worker, with no turn finished in between. */
const MOST_CRASHES = 12;

export type Work<Name extends keyof HostWork> = (lease: Lease, job: Job<Name>) => Promise<Outcome<Name>>;
export type WorkspaceWork<Name extends keyof HostWork> = (
  lease: Lease,
  workspace: Workspace,
  job: Job<Name>,
) => Promise<Outcome<Name>>;

export const inWorkspace =
  <Name extends keyof HostWork>(work: WorkspaceWork<Name>): Work<Name> =>
  async (lease, job) => {
    const workspace = openWorkspace(lease.mission);
    return workspace ? work(lease, workspace, job) : { reason: 'host' };
  };

/** The attempts at each lease in this process. A new one lets the last finish the turn that it has paid for. */
const attempts = new Map<string, { last: Promise<unknown>; lease?: Lease }>();

export function leased<Name extends keyof HostWork>(
  services: Services,
  work: Work<Name>,
  { tidying = false }: { tidying?: boolean } = {},
): (job: Job<Name>) => Promise<Outline & { outcome: Outcome<Name>; totals: Totals }> {
  return async (job) => {
    const context = Context.current();
    const heartbeat = setInterval(() => context.heartbeat(), 500);
    const { step } = job as { step?: number };
    const name = `${job.mission} ${step}`;
    const line = attempts.getOrInsert(name, { last: Promise.resolve() });
    context.cancelled.catch(() => line.lease?.abortIfTold(context));
    const attempt = line.last.then(async () => {
      const lease = await Lease.take(services, context, job, !tidying).catch((error) => {
        if (isDiskFull(error)) spendReserve();
        throw error;
      });
      line.lease = lease;
      let before = 0;
      const outcome = await holding(lease, step, async () => {
        before = await lastEventId(services.db, job.mission);
        if (!tidying) checkFitToWork(lease);
        return work(lease, job);
      });
      await flush(services.db);
      const outline = await outlineOf(services.db, job.mission, step, before);
      return { ...outline, outcome, totals: totalsOf(lease.mission) };
    });
    const settled = attempt.catch(() => {});
    line.last = settled;
    await settled;
    clearInterval(heartbeat);
    if (line.last === settled) attempts.delete(name);
    return attempt;
  };
}

function checkFitToWork({ mission, crashes }: Lease): void {
  if (!mission.confirmed) throw new Blocked('confirm', '', { acceptable: true });
  holdReserve();
  if (crashes <= MOST_CRASHES) return;
  throw new Blocked(
    'workspace',
    `The worker has died ${MOST_CRASHES} times at the same point. Its logs are in ${inHome('logs')}.`,
  );
}

async function holding<Value>(
  lease: Lease,
  step: number | undefined,
  work: () => Promise<Value>,
): Promise<Value | Halt> {
  let outcome: Value | Halt;
  try {
    outcome = await work();
  } catch (caught) {
    const error: unknown = lease.signal.aborted ? lease.signal.reason : caught;
    const halt = await haltFor(lease, error);
    if (!halt) {
      const foreseen = lease.signal.aborted || error instanceof ApplicationFailure;
      if (foreseen) lease.note({ crashes: 0 });
      await lease.release();
      throw foreseen ? error : tryAgainIn(500 * (lease.crashes + 1), clip(messageOf(error), 1000));
    }
    // A limit on the mission stops every step, and one answer sees to them all.
    outcome = halt.reason === 'budget' || halt.limit ? halt : { ...halt, step };
  }
  lease.note({ crashes: 0, doing: undefined });
  await lease.release();
  return outcome;
}

/** The block that an error calls for, or nothing if Temporal should have it. */
async function haltFor(lease: Lease, error: unknown): Promise<Block | undefined> {
  if (lease.signal.aborted || error instanceof ApplicationFailure) return undefined;
  if (error instanceof Blocked) return { ...error.block, text: await stash(lease.db, error.message) };
  if (isDiskFull(error)) {
    spendReserve();
    return {
      reason: 'workspace',
      text: `The disk is full (${clip(messageOf(error), 500)}). Free some space in ${inHome()}.`,
    };
  }
  log.warn('An activity failed', { error: error instanceof Error ? error.stack : error });
  if (lease.crashes < TRIES && !(error instanceof InputError)) return undefined;
  return { reason: 'workspace', text: await stash(lease.db, messageOf(error)) };
}
