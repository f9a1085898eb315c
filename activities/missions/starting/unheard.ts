// The signals that reached a run of a mission while no worker was there to record them.
import type { Client, WorkflowExecutionDescription } from '@temporalio/client';
import { defaultPayloadConverter } from '@temporalio/common';
import type { Unheard } from '../../../workflows/messages.ts';
import { missionIdOf } from '../../../workflows/status.ts';
import { readHumanWords } from '../../record/events.ts';
import { getMission, questionsOf } from '../../record/missions.ts';
import type { Db } from '../../record/tables.ts';
import { unstash } from '../../record/texts.ts';

/** None, unless the run was terminated for this reason. */
export async function unheardBy(
  db: Db,
  temporal: Client,
  { workflowId, runId }: WorkflowExecutionDescription,
  terminatedFor: string,
): Promise<Unheard[]> {
  const events = (await temporal.workflow.getHandle(workflowId, runId).fetchHistory()).events ?? [];
  if (events.at(-1)?.workflowExecutionTerminatedEventAttributes?.reason !== terminatedFor) return [];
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
