// The life of a mission: check the input, follow the rules until nothing is left, and close the record.
import { defineSearchAttributeKey } from '@temporalio/common';
import {
  ActivityFailure,
  ApplicationFailure,
  allHandlersFinished,
  CancellationScope,
  CancelledFailure,
  condition,
  continueAsNew,
  rootCause,
  setHandler,
  TemporalFailure,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type * as z from 'zod';
import { BAD_INPUT } from './activities.ts';
import { explain, MissionId, MissionInput } from './contract.ts';
import { anyWorker, onHost } from './dispatch.ts';
import { Human } from './human.ts';
import { statusQuery } from './messages.ts';
import { announce } from './notification.ts';
import { beginning, type Progress, stateOf, statusOf } from './progress.ts';
import { advance } from './rules.ts';
import type { Ending, Status } from './status.ts';

const STATE = defineSearchAttributeKey('BishopState', 'KEYWORD');
const REPOSITORY = defineSearchAttributeKey('BishopRepository', 'KEYWORD');

/** `carried` is for the mission itself, which moves to a new run when its history grows long. */
export async function mission(given: MissionInput, carried?: Progress): Promise<Status> {
  const input = checked(MissionInput, given);
  const progress = carried ?? beginning(checked(MissionId, workflowInfo().workflowId));
  const enrolled = carried ? Promise.resolve() : enrol(progress, input);
  const human = new Human(progress, enrolled);
  setHandler(statusQuery, () => statusOf(progress));
  await enrolled;

  try {
    while (!progress.debriefed || progress.planWanted || progress.open) {
      publishState(progress);
      if (progress.open) {
        await human.awaitAnswer();
      } else {
        const halt = await advance(progress, input);
        if (halt?.reason === 'host') abandonHost(progress);
        else if (halt) await human.ask(halt);
      }
      await condition(allHandlersFinished);
      if (workflowInfo().continueAsNewSuggested && !human.hasAnswered) await continueAsNew(input, progress);
    }
  } catch (error) {
    if (!(error instanceof TemporalFailure)) throw error;
    const cancelled = CancellationScope.current().consideredCancelled;
    await close(progress, cancelled ? 'cancelled' : 'failed', cancelled ? undefined : error);
    throw cancelled ? new CancelledFailure('The mission was cancelled.') : plainly(error);
  }
  await close(progress, 'done');
  return statusOf(progress);
}

function checked<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw ApplicationFailure.nonRetryable(
    `Bad mission input, expected { goal, repo }: ${explain(parsed.error)}`,
    BAD_INPUT,
  );
}

async function enrol(progress: Progress, input: MissionInput): Promise<void> {
  const job = { mission: progress.post.mission, run: workflowInfo().firstExecutionRunId, input };
  const { searchableAs } = await CancellationScope.nonCancellable(() => anyWorker('Open the record').enrol(job)).catch(
    (error: TemporalFailure) => Promise.reject(plainly(error)),
  );
  progress.searchableAs = searchableAs;
}

function abandonHost(progress: Progress): void {
  progress.post.host = undefined;
  progress.prepared = false;
}

function publishState(progress: Progress): void {
  const state = stateOf(progress);
  if (!progress.searchableAs || workflowInfo().typedSearchAttributes.get(STATE) === state) return;
  upsertSearchAttributes([
    { key: STATE, value: state },
    { key: REPOSITORY, value: progress.searchableAs },
  ]);
}

function close(progress: Progress, ending: Ending, failure?: TemporalFailure): Promise<void> {
  progress.ending = ending;
  progress.open = undefined;
  const { mission, host } = progress.post;
  return CancellationScope.nonCancellable(async () => {
    // A host that is away keeps its workspace; the mission does not wait for it.
    await onHost(
      { ...progress.post, host: host && { ...host, graceMs: 5000 } },
      'release',
      'Release the workspace',
      {},
    );
    const why = failure && plainly(failure);
    const job = { mission, ending, cause: why?.message, refused: why?.type === BAD_INPUT };
    const { channels } = await anyWorker(`Close the record: ${ending}`).finish(job);
    publishState(progress);
    await announce(mission, 'end', channels);
    await condition(allHandlersFinished);
  });
}

/** The failure itself, without Temporal's "Activity task failed" around it. */
const plainly = (error: TemporalFailure): ApplicationFailure =>
  error instanceof ActivityFailure && error.cause instanceof ApplicationFailure
    ? error.cause
    : ApplicationFailure.nonRetryable(rootCause(error) ?? error.message);
