// The life of a mission: open the record, work until nothing is left, and close it.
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
  setCurrentDetails,
  setHandler,
  TemporalFailure,
  upsertSearchAttributes,
  workflowInfo,
} from '@temporalio/workflow';
import type * as z from 'zod';
import { BAD_INPUT, type Caller, type Progress } from './activities.ts';
import { explain, MissionId, MissionInput } from './contract.ts';
import { type Asides, detailsOf } from './details.ts';
import { anyWorker } from './dispatch.ts';
import { Hosting } from './hosting.ts';
import { Human } from './human.ts';
import { Line } from './line.ts';
import { askForPatience, listen } from './listening.ts';
import { statusQuery, type Unheard } from './messages.ts';
import { announce } from './notification.ts';
import { schedule } from './schedule.ts';
import { type Ending, type MissionState, missionIdOf, type Result, type Status, statusOf } from './status.ts';
import type { MissionRun } from './task.ts';

const STATE = defineSearchAttributeKey('BishopState', 'KEYWORD');
const REPOSITORY = defineSearchAttributeKey('BishopRepository', 'KEYWORD');

/** Every run begins from the record, whether the mission is new or an earlier run has ended, been lost or grown long. */
export async function mission(given: MissionInput, unheard: Unheard[] = []): Promise<Result> {
  const input = checked(MissionInput, given);
  const { workflowId, firstExecutionRunId: run } = workflowInfo();
  const caller = { mission: checked(MissionId, missionIdOf(workflowId)), run };
  const status = (facts: Pick<Progress, 'steps' | 'questions' | 'totals'>, state: MissionState): Status =>
    statusOf({ id: caller.mission, state, ...facts.totals, steps: facts.steps, questions: facts.questions });
  setHandler(statusQuery, () => status({ steps: [], questions: [], totals: { costUsd: 0, tests: 'none' } }, 'queued'));
  askForPatience();

  const state = await open(caller, input);
  const { progress, human } = state;
  const now = (): Status => status(progress, stateOf(state));
  setHandler(statusQuery, now);
  void CancellationScope.nonCancellable(() => keepDetailed(input, state, now));
  void CancellationScope.nonCancellable(() => keepSearchable(state));
  try {
    await listen(human, unheard, now);
    if ((await schedule(state)) === 'new run') {
      await condition(allHandlersFinished);
      return await continueAsNew<typeof mission>(input);
    }
  } catch (error) {
    if (!(error instanceof TemporalFailure)) throw error;
    const cancelled = CancellationScope.current().consideredCancelled;
    await close(caller, state, cancelled ? 'cancelled' : 'failed', cancelled ? undefined : plainly(error));
    throw cancelled ? new CancelledFailure('The mission was cancelled.') : plainly(error);
  }
  const closing = await close(caller, state, 'done');
  return { ...now(), ...closing };
}

function checked<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  throw ApplicationFailure.nonRetryable(
    `Bad mission input, expected { goal, repo }: ${explain(parsed.error)}`,
    BAD_INPUT,
  );
}

async function open(caller: Caller, input: MissionInput): Promise<MissionRun> {
  const enrol = (): Promise<Progress> => anyWorker('Open the record').enrol({ ...caller, input });
  const progress = await CancellationScope.nonCancellable(enrol).catch((error) => Promise.reject(plainly(error)));
  return {
    progress,
    human: new Human(caller, progress),
    hosting: new Hosting(caller, progress),
    tasks: new Set(),
    landing: new Line(),
    noting: new Line(),
  };
}

function stateOf({ progress, human, hosting }: MissionRun): MissionState {
  if (progress.ending) return progress.ending;
  if (human.isAwaited) return 'blocked';
  if (!hosting.host || hosting.awaits) return 'queued';
  return progress.steps.length ? 'running' : 'planning';
}

/** Keeps the mission's page in the Web UI current. That adds nothing to the history. */
async function keepDetailed(input: MissionInput, { human, hosting }: MissionRun, status: () => Status): Promise<void> {
  const asides = (): Asides => ({ isPreparing: hosting.isPreparing, refusal: human.refusal });
  const facts = (): string => JSON.stringify([status(), asides()]);
  while (true) {
    const shown = facts();
    setCurrentDetails(detailsOf(status(), input, asides()));
    await condition(() => facts() !== shown);
  }
}

/** Lets Temporal's list be filtered by state and repository, for as long as the workflow runs. */
async function keepSearchable(mission: MissionRun): Promise<void> {
  const repository = mission.progress.searchableAs;
  while (repository) {
    await condition(() => stateOf(mission) !== workflowInfo().typedSearchAttributes.get(STATE));
    upsertSearchAttributes([
      { key: STATE, value: stateOf(mission) },
      { key: REPOSITORY, value: repository },
    ]);
  }
}

function close(
  caller: Caller,
  mission: MissionRun,
  ending: Ending,
  failure?: ApplicationFailure,
): Promise<Omit<Result, keyof Status>> {
  Object.assign(mission.progress, { ending, questions: [] });
  return CancellationScope.nonCancellable(async () => {
    if (ending === 'done' && mission.progress.ships) await mission.hosting.windUp('ship', 'Open the pull request');
    await mission.hosting.windUp('release', 'Release the workspace');
    const job = { ...caller, ending, cause: failure?.message, refused: failure?.type === BAD_INPUT };
    const { channels, ...closing } = await anyWorker(`Close the record: ${ending}`).finish(job);
    await announce(caller.mission, 'end', channels);
    await condition(allHandlersFinished);
    return closing;
  });
}

/** The failure itself, without Temporal's "Activity task failed" around it. */
const plainly = (error: TemporalFailure): ApplicationFailure =>
  error instanceof ActivityFailure && error.cause instanceof ApplicationFailure
    ? error.cause
    : ApplicationFailure.nonRetryable(rootCause(error) ?? error.message);
