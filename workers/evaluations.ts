// While an evaluation is under way it has a worker of its own, in this process, with its own task queue and record.
import { setTimeout as sleep } from 'node:timers/promises';
import { type Logger, Worker, type WorkerOptions } from '@temporalio/worker';
import { messageOf } from '../activities/base/errors.ts';
import { packaged } from '../activities/base/settings/home.ts';
import { hostOf, inEvaluation, readPart, unfinishedEvaluations } from '../activities/eval/folder.ts';
import { evaluationSettings } from '../activities/eval/settings.ts';
import type { Services } from '../activities/missions/services.ts';
import { describeWorkflow } from '../activities/missions/starting/restart.ts';
import { openSqlite } from '../activities/record/database.ts';
import { hostQueue } from '../workflows/activities.ts';
import { handBackOrphans } from './reconcile.ts';
import { StayAwake } from './stay-awake.ts';

const pause = (signal: AbortSignal): Promise<void> => sleep(1000, undefined, { signal }).catch(() => {});

export async function serveEvaluations(
  services: Services,
  common: Partial<WorkerOptions>,
  log: Logger,
  stopping: AbortSignal,
): Promise<void> {
  const served = new Map<string, Promise<unknown>>();
  const awake = new StayAwake();
  for (; !stopping.aborted; await pause(stopping)) {
    for (const id of unfinishedEvaluations().filter((id) => !served.has(id))) {
      const serving = serve(id, services, common, stopping).catch((error) => log.warn(`${id}: ${messageOf(error)}`));
      served.set(
        id,
        serving.finally(() => served.delete(id)),
      );
    }
    awake.set(served.size > 0);
  }
  awake.set(false);
  await Promise.all(served.values());
}

async function serve(id: string, own: Services, common: Partial<WorkerOptions>, stopping: AbortSignal): Promise<void> {
  const [{ evaluationActivities }, { closeEvaluation }] = await Promise.all([
    import('../activities/eval/activities.ts'),
    import('../activities/eval/trials.ts'),
  ]);
  const plan = readPart(id, 'plan');
  if (!plan) return;
  const db = await openSqlite(inEvaluation(id, 'record.db'));
  const services: Services = {
    ...own,
    db,
    settings: evaluationSettings(own.settings, plan),
    host: hostOf(own.host, id),
    searchable: false,
    refreshFolder() {},
  };
  const untilOver = async (): Promise<void> => {
    await handBackOrphans(services);
    while (!stopping.aborted && (await describeWorkflow(own.temporal, id))?.status.name === 'RUNNING')
      await pause(stopping);
  };
  try {
    const worker = await Worker.create({
      ...common,
      taskQueue: hostQueue(services.host),
      activities: evaluationActivities({ id, plan, services }),
      workflowBundle: { codePath: packaged('#dist/workflows.js') },
      stickyQueueScheduleToStartTimeout: '1s',
      maxHeartbeatThrottleInterval: '1s',
    });
    await worker.runUntil(untilOver);
    const cause = 'Its workflow was terminated, or Temporal has lost it.';
    if (!stopping.aborted) await closeEvaluation(id, plan, db, { state: 'cancelled', cause });
  } finally {
    await db.destroy();
  }
}
