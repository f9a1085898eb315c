// How activities are scheduled: on which queue, with which timeouts, and under what name in the Web UI.
import { ActivityFailure, proxyActivities, scheduleActivity, TimeoutFailure } from '@temporalio/workflow';
import {
  type HostActivities,
  type HostWork,
  hostQueue,
  type Job,
  type Outcome,
  type SharedActivities,
} from './activities.ts';
import type { Post } from './progress.ts';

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
  post: Post,
  name: Name,
  summary: string,
  job: Omit<Job<Name>, 'mission'>,
): Promise<Outcome<Name>> {
  if (!post.host) return { reason: 'host' };
  try {
    const { outcome, costUsd } = await scheduleActivity<Awaited<ReturnType<HostActivities[Name]>>>(
      name,
      [{ mission: post.mission, ...job }],
      {
        summary,
        taskQueue: hostQueue(post.host.id),
        scheduleToStartTimeout: post.host.graceMs,
        // The mission's own limits bound the work; the heartbeat finds a dead worker.
        startToCloseTimeout: '365 days',
        heartbeatTimeout: '5s',
        retry: { initialInterval: '100ms', maximumInterval: '1s' },
        cancellationType: 'WAIT_CANCELLATION_COMPLETED',
      },
    );
    post.costUsd = costUsd;
    return outcome;
  } catch (error) {
    if (nobodyCame(error)) return { reason: 'host' };
    throw error;
  }
}

const nobodyCame = (error: unknown): boolean =>
  error instanceof ActivityFailure &&
  error.cause instanceof TimeoutFailure &&
  error.cause.timeoutType === 'SCHEDULE_TO_START';
