// The background process that keeps the embedded server and the worker running. They cannot outlive it.
import { get } from 'node:http';
import writeFileAtomic from 'write-file-atomic';
import { packaged, userHome, userName } from '../activities/base/settings/home.ts';
import { pick } from '../activities/sandbox/toolchains.ts';
import {
  type BackgroundState,
  lastState,
  type Parts,
  runFile,
  type StartError,
  supervisorLock,
  type WorkerReport,
} from './background-state.ts';
import { embeddedAt, type Server } from './cluster.ts';
import { openGate } from './gate.ts';
import { takeLock, tryLock } from './lock.ts';
import { LOOPBACK } from './loopback.ts';
import { announcesReady, markServed, prepareDatabase } from './server.ts';
import { Supervised } from './supervised.ts';
import { WORKER_FLAGS } from './v8-tuning.ts';

/** Counted in ticks and not by the clock, so that a laptop's sleep is not taken for a frozen process. */
const SILENT_TICKS = 30;
/** A server that loses a race for a port fails once. One that fails this often at the start is broken. */
const FIRST_TRIES = 5;

const owner = tryLock(supervisorLock()) ?? process.exit(0);
const parts: Parts = JSON.parse(process.argv[2] ?? '');
const up = { server: !parts.server, worker: !parts.worker };
const state: BackgroundState = {
  parts,
  ready: false,
  ports: lastState()?.ports,
  exposed: false,
  pids: { supervisor: process.pid },
};
let server: Supervised | undefined;
let hasBeenReady = false;
let serverFailures = 0;
const silentTicks = { server: 0, worker: 0 };

/** With its home gone, nothing could find this process to stop it. Its children end with it. */
function exitIfHomeIsGone(): void {
  if (owner.isLost()) process.exit(1);
}

function publish(): void {
  exitIfHomeIsGone();
  state.ready = up.server && up.worker;
  hasBeenReady ||= state.ready;
  if (state.ready) state.failure = undefined;
  try {
    writeFileAtomic.sync(runFile('state.json'), JSON.stringify(state), { mode: 0o600, fsync: false });
  } catch (error) {
    // On a full disk, restarting things matters more than saying so.
    if (!hasBeenReady) throw error;
  }
}

/** A worker waits for this line before it connects, and reads no other. */
function introduce(): void {
  if (!server || !up.server || up.worker) return;
  const embedded: Server = { cluster: embeddedAt(state.ports?.grpc), embedded: true, exposed: state.exposed };
  worker?.child?.stdin.write(`${JSON.stringify(embedded)}\n`);
}

/** A failure at the start goes back to the user who is waiting. Later, it is outlasted. */
function fail(failure: StartError): void {
  state.failure = failure;
  publish();
  if (!hasBeenReady) void shutDown();
}

async function shutDown(): Promise<void> {
  await worker?.stop(3000);
  await server?.stop(300);
  published.release();
  owner.release();
  process.exit(0);
}

const superviseServer = (wrapper: string[]): Supervised =>
  new Supervised({
    name: 'server',
    command: () => ({
      argv: [...wrapper, process.execPath, packaged('#dist/relay.js'), prepareDatabase()],
      // For a uid with no passwd entry, the server starts only if it is told both.
      env: { ...pick(['PATH', 'TMPDIR']), USER: userName(), HOME: userHome() },
      ipc: true,
    }),
    onStart(relay) {
      silentTicks.server = 0;
      relay.on('message', ({ pid }: { pid?: number }) => {
        state.pids.server = pid;
        publish();
      });
    },
    onLine(line) {
      if (!announcesReady(line)) return;
      markServed();
      up.server = true;
      introduce();
      publish();
    },
    onExit(lastWords) {
      up.server = false;
      serverFailures += 1;
      if (serverFailures < FIRST_TRIES) publish();
      else fail({ message: `The Temporal server stopped: ${lastWords}`, badInput: false });
    },
  });

const superviseWorker = (): Supervised =>
  new Supervised({
    name: 'worker',
    command: () => ({
      argv: [
        process.execPath,
        ...WORKER_FLAGS,
        packaged('#dist/background-worker.js'),
        parts.server ? 'embedded' : 'cluster',
      ],
      // glibc would keep a heap for each of the Temporal SDK's threads.
      env: { MALLOC_ARENA_MAX: '2', ...process.env },
    }),
    onStart({ pid }) {
      state.pids.worker = pid;
      silentTicks.worker = 0;
      introduce();
      publish();
    },
    onLine(line) {
      silentTicks.worker = 0;
      const { ready, failure }: WorkerReport = line.startsWith('{') ? JSON.parse(line) : {};
      // A worker that fails because its server has just died is given another go.
      if (failure && up.server) fail(failure);
      if (!ready) return;
      up.worker = true;
      publish();
    },
    onExit(lastWords) {
      up.worker = false;
      if (hasBeenReady || !up.server) publish();
      else fail(state.failure ?? { message: `The worker stopped: ${lastWords}`, badInput: false });
    },
  });

publish();
let published = await takeLock(runFile('published.lock'));
// The worker takes longest to start, so it goes first.
const worker = parts.worker ? superviseWorker() : undefined;
process.on('SIGTERM', shutDown).on('SIGINT', shutDown);
if (parts.server) {
  const { ports, exposed, wrapper } = await openGate(state.ports, () => (up.server ? server?.child : undefined));
  Object.assign(state, { ports, exposed });
  server = superviseServer(wrapper);
}

/** The worker reports every second by itself. The server is asked, through its Web UI. */
function replaceWhatIsFrozen(): void {
  if (server && silentTicks.server % 5 === 4) {
    const answered = (): void => {
      silentTicks.server = 0;
    };
    get(`http://${LOOPBACK}:${state.ports?.ui}`, { agent: false }, (page) =>
      page
        .on('end', answered)
        .on('error', () => {})
        .resume(),
    ).on('error', () => {});
  }
  for (const [name, supervised] of [
    ['server', server],
    ['worker', worker],
  ] as const) {
    silentTicks[name] += 1;
    if (silentTicks[name] > SILENT_TICKS) supervised?.child?.kill('SIGKILL');
  }
}

/** Puts `run` back if it has been deleted. The worker was running in it, so that starts again. */
function restoreRunFolder(): void {
  if (!published.isLost()) return;
  publish();
  const retaken = tryLock(runFile('published.lock'));
  if (!retaken) return;
  published.release();
  published = retaken;
  worker?.child?.kill('SIGTERM');
}

setInterval(() => {
  exitIfHomeIsGone();
  restoreRunFolder();
  replaceWhatIsFrozen();
}, 1000);
