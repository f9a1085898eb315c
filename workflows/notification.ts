import { proxyActivities, startChild, uuid4 } from '@temporalio/workflow';
import { type Channel, NOTIFY_ATTEMPTS, type Notice, type SharedActivities } from './activities.ts';

const { notify } = proxyActivities<SharedActivities>({
  startToCloseTimeout: '1m',
  retry: { initialInterval: '1s', maximumInterval: '5m', maximumAttempts: NOTIFY_ATTEMPTS },
});

/** A workflow of its own, so that its retries and its failure are nothing to the mission. */
export async function notification(notice: Notice): Promise<void> {
  await notify(notice);
}

export async function announce(mission: string, about: string, channels: Channel[]): Promise<void> {
  for (const channel of channels) {
    await startChild(notification, {
      workflowId: `${mission}~notification-${uuid4()}`,
      args: [{ mission, about, channel }],
      staticSummary: `Notify by ${channel}`,
      parentClosePolicy: 'ABANDON',
      cancellationType: 'ABANDON',
    });
  }
}
