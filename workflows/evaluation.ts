// An evaluation: every crew tries every case, one trial at a time, until the cases or the budget run out.
import {
  ApplicationFailure,
  CancellationScope,
  executeChild,
  isCancellation,
  proxyActivities,
  rootCause,
  TemporalFailure,
} from '@temporalio/workflow';
import type { MissionInput } from './contract.ts';
import { FIRST_TRIAL, type Trial, trialAfter } from './trial-order.ts';

/** Why a trial's mission did not finish. For a block, `reason` is the block's. */
export interface Stop {
  reason: string;
  text: string;
}

export interface EvaluationActivities {
  /** Makes the trial's repository, and gives it no more to spend than the evaluation has left. */
  openTrial(trial: Trial): Promise<{ id: string; workflow: 'mission' | 'baseline'; input: MissionInput }>;
  /** Runs the real tests on what the trial made. Gives an `ending` if the evaluation cannot go on. */
  scoreTrial(trial: Trial & { stop?: Stop }): Promise<{ isVoid: boolean; ending?: EvaluationEnding }>;
  closeEvaluation(ending: EvaluationEnding): Promise<void>;
}

export interface EvaluationEnding {
  state: 'done' | 'cancelled' | 'failed';
  /** Why it ended before its last trial. */
  cause?: string;
}

const { openTrial, scoreTrial, closeEvaluation } = proxyActivities<EvaluationActivities>({
  // The limit on a command bounds the work; the heartbeat finds a dead worker.
  startToCloseTimeout: '365 days',
  heartbeatTimeout: '10s',
  retry: { initialInterval: '1s', maximumInterval: '1m', maximumAttempts: 10 },
  cancellationType: 'WAIT_CANCELLATION_COMPLETED',
});

export async function evaluation(size: { cases: number; crews: number }): Promise<EvaluationEnding> {
  const ending = await runTrials(size.cases, size.crews).catch((error): EvaluationEnding => {
    if (!(error instanceof TemporalFailure)) throw error;
    return isCancellation(error) ? { state: 'cancelled' } : { state: 'failed', cause: rootCause(error) };
  });
  await CancellationScope.nonCancellable(() => closeEvaluation(ending));
  return ending;
}

async function runTrials(cases: number, crews: number): Promise<EvaluationEnding> {
  for (let trial = FIRST_TRIAL; trial.case < cases;) {
    const { id, workflow, input } = await openTrial(trial);
    const stop = await executeChild(workflow, { workflowId: id, args: [input] }).then(() => undefined, stopOf);
    const { isVoid, ending } = await scoreTrial({ ...trial, stop });
    if (ending) return ending;
    trial = trialAfter(trial, crews, isVoid);
  }
  return { state: 'done' };
}

function stopOf(error: unknown): Stop {
  if (!(error instanceof TemporalFailure) || CancellationScope.current().consideredCancelled) throw error;
  const reason = (error.cause instanceof ApplicationFailure && error.cause.type) || 'interrupted';
  return { reason, text: rootCause(error) ?? error.message };
}
