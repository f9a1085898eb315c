// A worker listens on two queues: the shared one, and its own host's, where the workspaces are.
import { Client } from '@temporalio/client';
import { msToTs } from '@temporalio/common';
import { type Logger, NativeConnection, Worker, type WorkerOptions } from '@temporalio/worker';
import { InputError } from '../activities/base/errors.ts';
import { hostId, packaged } from '../activities/base/settings/home.ts';
import { loadSettings } from '../activities/base/settings/load.ts';
import type { Settings } from '../activities/base/settings/schema.ts';
import { startSpawner } from '../activities/base/spawning.ts';
import type { Services } from '../activities/missions/services.ts';
import { sharedActivities } from '../activities/missions/shared.ts';
import { chosenRoute, NO_ROUTE } from '../activities/model/route.ts';
import { openRecord, recordId } from '../activities/record/database.ts';
import type { Db } from '../activities/record/tables.ts';
import { hostQueue } from '../workflows/activities.ts';
import { TASK_QUEUE } from '../workflows/contract.ts';
import { type Server, unreachable } from './cluster.ts';
import { serveEvaluations } from './evaluations.ts';
import { watchHome } from './home-watch.ts';
import { FolderKeeper, keepHouse } from './housekeeping.ts';
import { checkOneRecord, identityOf, peersOf } from './peers.ts';
import { restartMarked } from './reconcile.ts';
import { installRuntime } from './runtime.ts';

export interface RunningWorker {
  /** The Temporal server that it listens to. */
  address: string;
  /** Settles when the worker has stopped. */
  stopped: Promise<void>;
  /** Hands back what is in flight, for the next worker to resume, and stops. */
  stop(): Promise<void>;
}

/** The embedded server would otherwise forget a mission a day after it ends. */
const RETENTION_SECONDS = 10 * 365 * 24 * 3600;

/** The server may still be starting. */
export async function createWorker(server: Server | Promise<Server>): Promise<RunningWorker> {
  if (!chosenRoute()) throw new InputError(NO_ROUTE);
  const settings = loadSettings();
  const log = installRuntime(settings);
  const { cluster, embedded, exposed } = await server;
  const { connectionOptions, namespace } = cluster;
  const connection = await NativeConnection.connect(connectionOptions).catch((error) => {
    throw unreachable(connectionOptions.address, error);
  });
  let db: Db | undefined;
  const stopSpawner = startSpawner();
  const disconnect = (): Promise<unknown> => Promise.all([db?.destroy(), connection.close(), stopSpawner()]);
  try {
    db = await openRecord();
    const stopping = new AbortController();
    const { running } = await listen({ db, settings, log, embedded, exposed, connection, namespace }, stopping);
    log.info('Worker ready', { host: hostId(), address: connectionOptions.address, namespace });
    const stopped = running.finally(disconnect);
    const stop = (): Promise<void> => {
      stopping.abort();
      return stopped;
    };
    return { address: connectionOptions.address, stopped, stop };
  } catch (error) {
    await disconnect();
    throw error;
  }
}

interface WorkerContext {
  db: Db;
  settings: Settings;
  log: Logger;
  embedded: boolean;
  exposed: boolean;
  connection: NativeConnection;
  namespace: string;
}

/** Starts polling. `running` settles once `stopping` has been aborted, or a part has failed, and all has wound down. */
async function listen(
  { db, settings, log, embedded, exposed, connection, namespace }: WorkerContext,
  stopping: AbortController,
): Promise<{ running: Promise<void> }> {
  const temporal = new Client({ connection, namespace });
  const own = { host: hostId(), record: await recordId(db) };
  if (embedded) await keepHistories(temporal);
  else checkOneRecord(await peersOf(temporal), own);

  const folders = new FolderKeeper(db, log);
  const services: Services = {
    db,
    temporal,
    settings,
    host: own.host,
    searchable: embedded || (await hasSearchAttributes(temporal)),
    exposed,
    refreshFolder: (mission) => folders.refresh(mission),
  };
  await restartMarked(services);
  const common: Partial<WorkerOptions> = {
    connection,
    namespace,
    identity: identityOf(own),
    // Each open poll of a frozen worker swallows a task until that times out, so there are as few as can be.
    maxConcurrentActivityTaskPolls: 1,
    maxConcurrentWorkflowTaskPolls: 2,
  };
  const created = await Promise.allSettled([
    Worker.create({
      ...common,
      taskQueue: TASK_QUEUE,
      activities: sharedActivities(services),
      workflowBundle: { codePath: packaged('#dist/workflows.js') },
      // A blocked mission that falls out of the cache costs nothing here, and is replayed when it is answered.
      maxCachedWorkflows: Math.max(50, settings.concurrency * 3),
      stickyQueueScheduleToStartTimeout: '1s',
    }),
    hostWorker(services, common),
  ]);
  const workers = created.flatMap((made) => (made.status === 'fulfilled' ? [made.value] : []));
  const failed = created.find((made) => made.status === 'rejected');
  if (failed) {
    // A worker lets go of its connection only by being run and stopped.
    await Promise.all(workers.map((worker) => worker.runUntil(Promise.resolve())));
    throw failed.reason;
  }

  stopping.signal.addEventListener('abort', () => {
    for (const worker of workers) if (worker.getState() === 'RUNNING') worker.shutdown();
  });
  const parts = [
    ...workers.map((worker) => worker.run()),
    keepHouse(services, own, log, stopping.signal),
    serveEvaluations(services, common, log, stopping.signal),
    watchHome(stopping.signal),
  ];
  const running = Promise.race(parts).finally(async () => {
    stopping.abort();
    await Promise.allSettled(parts);
    await folders.flush();
  });
  return { running };
}

/** The model's SDK and the sandbox load here, while the other worker waits for its workflow thread to start. */
async function hostWorker(services: Services, common: Partial<WorkerOptions>): Promise<Worker> {
  const { checkSandbox } = await import('../activities/sandbox/check.ts');
  const [, { hostActivities }] = await Promise.all([
    checkSandbox(services.settings),
    import('../activities/missions/host.ts'),
  ]);
  return Worker.create({
    ...common,
    taskQueue: hostQueue(services.host),
    activities: hostActivities(services),
    // Missions queue for room in the record. A full queue here would look like a host that has gone.
    maxConcurrentActivityTaskExecutions: services.settings.concurrency * (services.settings.stepsAtOnce + 1) + 100,
    // A cancel arrives only with a heartbeat.
    maxHeartbeatThrottleInterval: '1s',
  });
}

async function keepHistories({ workflowService, options: { namespace } }: Client): Promise<void> {
  const { config } = await workflowService.describeNamespace({ namespace });
  if (Number(config?.workflowExecutionRetentionTtl?.seconds) >= RETENTION_SECONDS) return;
  await workflowService.updateNamespace({
    namespace,
    config: { workflowExecutionRetentionTtl: msToTs(RETENTION_SECONDS * 1000) },
  });
}

/** Setting an attribute that the cluster lacks would stall a workflow for good, so this asks first. */
const hasSearchAttributes = (temporal: Client): Promise<boolean> =>
  temporal.workflow.count(`BishopState = 'none' AND BishopRepository = 'none'`).then(
    () => true,
    () => false,
  );
