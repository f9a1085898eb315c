// Starts a mission's workflow again from its record: after `continue`, an upgrade, or the loss of a workflow or a host.
import type { Client, WorkflowExecutionDescription } from '@temporalio/client';
import { defaultPayloadConverter } from '@temporalio/common';
import { TASK_QUEUE } from '../../../workflows/contract.ts';
import { introductionOf } from '../../../workflows/details.ts';
import type { Unheard } from '../../../workflows/messages.ts';
import { hasEnded, missionIdOf } from '../../../workflows/status.ts';
import { readArtifacts } from '../../record/artifacts.ts';
import { addEvent, readHumanWords } from '../../record/events.ts';
import type { Mission, MissionChange } from '../../record/missions.ts';
import { getMission, lockMission, questionsOf, updateMission, workflowIdOf } from '../../record/missions.ts';
import type { Db } from '../../record/tables.ts';
import { stash, unstash } from '../../record/texts.ts';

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
  const args = [{ ...request, goal: await stash(db, request.goal) }, last ? await unheardBy(db, temporal, last) : []];
  await temporal.workflow
    .start('mission', { workflowId, taskQueue: TASK_QUEUE, args, ...introductionOf(mission.title, request) })
    .catch((error: Error) => {
      if (error.name !== 'WorkflowExecutionAlreadyStartedError') throw error;
    });
}

/** The signals that reached a run while no worker was there to record them. */
async function unheardBy(
  db: Db,
  temporal: Client,
  { workflowId, runId }: WorkflowExecutionDescription,
): Promise<Unheard[]> {
  const events = (await temporal.workflow.getHandle(workflowId, runId).fetchHistory()).events ?? [];
  if (events.at(-1)?.workflowExecutionTerminatedEventAttributes?.reason !== TERMINATED_FOR) return [];
  const lastAsked = events.findLastIndex(
    (event) => event.activityTaskScheduledEventAttributes?.activityType?.name === 'ask',
  );
  const isAsking = questionsOf(await getMission(db, missionIdOf(workflowId))).length > 0;
  const recorded = (await readHumanWords(db, missionIdOf(workflowId))).flatMap(({ question, text }) =>
    question ? [] : [text],
  );

  const unheard: Unheard[] = [];
  for (const [i, { workflowExecutionSignaledEventAttributes: signal }] of events.entries()) {
    const [payload] = signal?.input?.payloads ?? [];
    const value = payload ? defaultPayloadConverter.fromPayload(payload) : {};
    if (signal?.signalName === 'answer' && isAsking && i > lastAsked) unheard.push({ name: 'answer', value });
    if (signal?.signalName !== 'steer' || typeof value !== 'string') continue;
    const at = recorded.indexOf(await unstash(db, value.trim()));
    if (at < 0) unheard.push({ name: 'steer', value });
    else recorded.splice(at, 1);
  }
  return unheard;
}
