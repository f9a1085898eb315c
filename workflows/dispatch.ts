// How activities are scheduled: on which queue, with which timeouts, and under what name in the Web UI.
import { ActivityFailure, proxyActivities, scheduleActivity, TimeoutFailure } from '@temporalio/workflow';
import {
  type Caller,
  type Host,
  type HostActivities,
  type HostWork,
  hostQueue,
  type Job,
  type Outcome,
  type SharedActivities,
  type Totals,
} from './activities.ts';

/** A mission's workspace on its host. It is plain data, so that it can pass to a child workflow. */
export interface Workplace extends Caller {
  host: Host;
  /** Kept up to date with each activity's result. */
  totals: Totals;
}

export const anyWorker = (summary: string): SharedActivities =>
  proxyActivities<SharedActivities>({
    summary,
    startToCloseTimeout: '10s',
    retry: { initialInterval: '500ms', maximumInterval: '10s' },
    // Otherwise one could write to the record after a cancelled mission had closed it.
    cancellationType: 'WAIT_CANCELLATION_COMPLETED',
  });

/** Runs an activity on the mission's host. Retries are for kills and outages; every other fault returns as a halt. */
export async function onHost<Name extends keyof HostWork>(
  { mission, run, host, totals }: Workplace,
  name: Name,
  summary: string,
  job: Omit<Job<Name>, keyof Caller>,
): Promise<Outcome<Name>> {
  try {
    const result = await scheduleActivity<Awaited<ReturnType<HostActivities[Name]>>>(name, [{ mission, run, ...job }], {
      summary,
      taskQueue: hostQueue(host.id),
      scheduleToStartTimeout: host.graceMs,
      // The mission's own limits bound the work; the heartbeat finds a dead worker.
      startToCloseTimeout: '365 days',
      heartbeatTimeout: '5s',
      retry: { initialInterval: '100ms', maximumInterval: '1s' },
      cancellationType: 'WAIT_CANCELLATION_COMPLETED',
    });
    update(totals, result.totals);
    return result.outcome;
  } catch (error) {
    if (nobodyCame(error)) return { reason: 'host' };
    throw error;
  }
}

/** Results of steps that run side by side may arrive out of order. */
export function update(totals: Totals, { costUsd, tests }: Totals): void {
  Object.assign(totals, { costUsd: Math.max(totals.costUsd, costUsd), tests });
}

const nobodyCame = (error: unknown): boolean =>
  error instanceof ActivityFailure &&
  error.cause instanceof TimeoutFailure &&
  error.cause.timeoutType === 'SCHEDULE_TO_START';
