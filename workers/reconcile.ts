// Keeps the record and Temporal in step. A workflow that was ended from outside ends its mission, and a mission that has
// lost its workflow or its host is started again.
import { existsSync, rmSync } from 'node:fs';
import { ApplicationFailure } from '@temporalio/client';
import { credentialFile } from '../activities/git/git.ts';
import { openWorkspace } from '../activities/git/workspace.ts';
import { conclude } from '../activities/missions/ending.ts';
import type { Services } from '../activities/missions/services.ts';
import { describeWorkflow, firstRunOf, markForRestart, restart } from '../activities/missions/starting/restart.ts';
import { isShared } from '../activities/record/database.ts';
import {
  findMission,
  getMission,
  leasesOf,
  type Mission,
  type MissionChange,
  missionsIn,
  UNFINISHED,
  WORKING,
  workflowIdOf,
} from '../activities/record/missions.ts';
import { layoutOf, rootOf } from '../activities/sandbox/layout.ts';
import { hasEnded, missionIdOf } from '../workflows/status.ts';
import { isAlive } from './background-state.ts';

/** A client registers a mission, then starts its workflow. This long after, it is not going to. */
const START_MS = 60_000;
/** Temporal's list of workflows lags behind them, and clocks differ. */
const OVERLAP_MS = 30_000;

export type Reconciler = Pick<Services, 'db' | 'temporal' | 'host'>;

export async function reconcile(services: Reconciler, mission: Mission): Promise<void> {
  const { db, temporal, host } = services;
  const { id, run, created_at } = mission;
  const workflow = await describeWorkflow(temporal, workflowIdOf(mission));
  const status = workflow?.status.name;
  // A machine that is pointed at the wrong cluster must not take the whole team's missions there.
  const isOwn = !isShared(db) || mission.host === host || hasWorkspaceHere(mission);
  if (mission.needs_workflow) return workflow || isOwn ? restart(db, temporal, id) : undefined;

  const restartFor = (why: string, change?: MissionChange): Promise<void> =>
    markForRestart(db, mission, `${why} It goes on from its record.`, change).then(() => restart(db, temporal, id));
  if (run && (!workflow || firstRunOf(workflow) !== run)) {
    // Any workflow that is there is one that the mission has left behind, and has to end first.
    if (isOwn) await restartFor('Temporal has lost this mission.', { run: workflow ? firstRunOf(workflow) : run });
  } else if (status === 'RUNNING' || status === 'CONTINUED_AS_NEW' || status === 'PAUSED') {
    if (isOwn && mission.host && mission.host !== host) await restartFor(`Its host is now known as ${host}.`, { host });
  } else if (run || status === 'TERMINATED' || Date.now() - created_at > START_MS) {
    const stopped = status === 'TERMINATED' || status === 'CANCELLED';
    const cause = status
      ? `Its workflow ended in Temporal: ${status.toLowerCase().replace('_', ' ')}.`
      : 'Its workflow was never started.';
    // It may have been started again, and that is what ended this workflow.
    const now = await getMission(db, id);
    if (now.run !== run || now.needs_workflow) return;
    await conclude(db, {
      mission: id,
      ending: stopped ? 'cancelled' : status === 'COMPLETED' && run ? 'done' : 'failed',
      cause,
    });
  }
}

const hasWorkspaceHere = (mission: Mission): boolean =>
  !!openWorkspace(mission) || (!!mission.pinned && existsSync(rootOf(mission.id)));

/** One look at every unfinished mission. */
export async function reconcileAll(services: Services, stopping: AbortSignal): Promise<void> {
  for (const { id } of await missionsIn(services.db, UNFINISHED)) {
    const mission = stopping.aborted ? undefined : await findMission(services.db, id);
    if (mission && !mission.ended_at) await reconcile(services, mission);
  }
}

/** Comes before a worker takes any task, so that it is never asked to replay an earlier version's history. */
export async function restartMarked(services: Reconciler): Promise<void> {
  for (const mission of await missionsIn(services.db, UNFINISHED)) {
    if (mission.needs_workflow) await reconcile(services, mission);
  }
}

/** A look at those that Temporal lists as cut short since a time, which costs the same however many are blocked. */
export async function reconcileSince(services: Services, since: number): Promise<void> {
  const { db, temporal } = services;
  const closed = `CloseTime > '${new Date(since - OVERLAP_MS).toISOString()}'`;
  const query = `WorkflowType = 'mission' AND ExecutionStatus IN ('Terminated', 'TimedOut', 'Failed') AND ${closed}`;
  for await (const { workflowId } of temporal.workflow.list({ query })) {
    const id = missionIdOf(workflowId);
    const mission = await findMission(db, id);
    if (mission && !hasEnded(mission.state)) await reconcile(services, mission);
    // Its host never ran the release that would have removed this.
    if ((await findMission(db, id))?.ended_at) rmSync(credentialFile(layoutOf(id)), { force: true });
  }
  for (const mission of await missionsIn(db, ['queued'])) {
    if (mission.needs_workflow || (!mission.run && Date.now() - mission.created_at > START_MS))
      await reconcile(services, mission);
  }
}

/** Fails the attempts that a dead worker of this host was making, so that their retries need not wait for a timeout. */
export async function handBackOrphans({ db, temporal, host }: Services): Promise<void> {
  for (const mission of await missionsIn(db, WORKING)) {
    for (const { holder } of mission.host === host ? Object.values(leasesOf(mission)) : []) {
      if (!holder || isAlive(holder.pid)) continue;
      const failure = ApplicationFailure.create({ message: 'The worker died', nextRetryDelay: 1 });
      // Temporal may have timed it out already.
      await temporal.activity.fail(Buffer.from(holder.taskToken, 'base64'), failure).catch(() => {});
    }
  }
}
