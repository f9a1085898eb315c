// Starts a mission's workflow again from its record: after `continue`, an upgrade, or the loss of a workflow or a host.
import type { Client, WorkflowExecutionDescription } from '@temporalio/client';
import { TASK_QUEUE } from '../../../workflows/contract.ts';
import { introductionOf } from '../../../workflows/details.ts';
import { hasEnded } from '../../../workflows/status.ts';
import { readArtifacts } from '../../record/artifacts.ts';
import { addEvent } from '../../record/events.ts';
import {
  getMission,
  lockMission,
  type Mission,
  type MissionChange,
  updateMission,
  workflowIdOf,
} from '../../record/missions.ts';
import type { Db } from '../../record/tables.ts';
import { stash } from '../../record/texts.ts';

const TERMINATED_FOR = 'Bishop is starting this mission again from its record.';

/**
 * From here on the mission's last workflow can change nothing. Any worker finishes the restart if the caller does not.
 * False if somebody else got there first.
 */
export async function markForRestart(
  db: Db,
  seen: Mission,
  why: string,
  change: MissionChange = {},
  more?: (tx: Db) => Promise<unknown>,
): Promise<boolean> {
  return db.transaction().execute(async (tx) => {
    const { id, state, run, needs_workflow } = await lockMission(tx, seen.id);
    // Somebody else has dealt with it.
    if (run !== seen.run || hasEnded(state) !== hasEnded(seen.state) || (needs_workflow && !hasEnded(state)))
      return false;
    const reopened = {
      state: state === 'blocked' ? state : 'queued',
      ended_at: null,
      cause: null,
      evidence: null,
      refused: 0,
    } as const;
    await updateMission(tx, id, { ...reopened, leases: '{}', needs_workflow: 1, ...change });
    await addEvent(tx, id, { kind: 'remark', text: why });
    await more?.(tx);
    return true;
  });
}

const unlessNotFound = (error: Error): undefined => {
  if (error.name !== 'WorkflowNotFoundError') throw error;
};

export const describeWorkflow = (temporal: Client, id: string): Promise<WorkflowExecutionDescription | undefined> =>
  temporal.workflow.getHandle(id).describe().catch(unlessNotFound);

export const firstRunOf = ({ raw }: WorkflowExecutionDescription): string | undefined =>
  raw.workflowExecutionInfo?.firstRunId ?? undefined;

export async function restart(db: Db, temporal: Client, id: string): Promise<void> {
  const mission = await getMission(db, id);
  if (!mission.needs_workflow || mission.ended_at) return;
  const workflowId = workflowIdOf(mission);
  const last = await describeWorkflow(temporal, workflowId);
  if (last?.status.name === 'RUNNING') {
    // Its successor has started, and has yet to take the mission up.
    if (firstRunOf(last) !== mission.run) return;
    const ended = temporal.workflow.getHandle(workflowId, last.runId).terminate(TERMINATED_FOR);
    await ended.catch(unlessNotFound);
  }

  const { request } = await readArtifacts(db, id);
  // Reading a history is slow, and so is loading what reads it.
  const wasCutShort = last && ['RUNNING', 'TERMINATED'].includes(last.status.name);
  const unheard = wasCutShort ? await (await import('./unheard.ts')).unheardBy(db, temporal, last, TERMINATED_FOR) : [];
  const args = [{ ...request, goal: await stash(db, request.goal) }, unheard];
  await temporal.workflow
    .start('mission', { workflowId, taskQueue: TASK_QUEUE, args, ...introductionOf(mission.title, request) })
    .catch((error: Error) => {
      if (error.name !== 'WorkflowExecutionAlreadyStartedError') throw error;
    });
}
