// Starts, checks and stops the background processes, from any command.

import { spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, messageOf } from '../activities/base/errors.ts';
import { kill } from '../activities/base/processes.ts';
import { compileCacheIn, inHome, packaged } from '../activities/base/settings/home.ts';
import { loadSettings } from '../activities/base/settings/load.ts';
import type { Settings } from '../activities/base/settings/schema.ts';
import { chosenRoute, NO_ROUTE } from '../activities/model/route.ts';
import {
  type BackgroundState,
  isAlive,
  lastState,
  logFile,
  type Parts,
  runFile,
  runFolder,
  runningState,
  supervisorLock,
} from './background-state.ts';
import { configuredCluster, embeddedAt, type Server } from './cluster.ts';
import { fingerprint } from './fingerprint.ts';
import { isLocked, whileLocked } from './lock.ts';
import { LOOPBACK } from './loopback.ts';
import { type Dialogue, ensurePrograms, type Program, SANDBOX_PROGRAMS } from './programs.ts';

const START_MS = 90_000;
const STOP_MS = 10_000;

export interface Background extends Server {
  ui: string | null;
  pids: Partial<BackgroundState['pids']>;
}

/** `worker` insists on one, where this machine is the only place for it. `either` starts one only if it can. */
export type Need = 'worker' | 'either' | 'server';

export async function ensureBackground(
  need: Need,
  dialogue: Dialogue,
  whileStarting?: () => void,
): Promise<Background> {
  const settings = need === 'either' ? settingsIfUsable(dialogue) : loadSettings();
  const cluster = await configuredCluster();
  const wanted: Parts = {
    server: !cluster,
    worker: need !== 'server' && settings && chosenRoute() ? fingerprint(settings, cluster) : undefined,
  };
  const state = await whileLocked(runFile('client.lock'), async () => {
    const running = await findSupervisor();
    // Without a key, a server can be used if it is running, and started only where that displaces no worker.
    if (wanted.server && !wanted.worker && !running?.parts.server && (need === 'worker' || running))
      throw new InputError(NO_ROUTE);
    if (!wanted.server && !wanted.worker) return running?.parts.server ? undefined : running;
    const changes = running ? changesSince(running.parts, wanted) : [];
    // A worker that has to start again never gets past settings that cannot be read.
    const mayGetReady = (): boolean => !!runningState() && (!!settings || !lastState()?.failure);
    const current = running && !changes.length && (await untilReady(mayGetReady));
    if (current) return current;

    const programs: Program[] = [
      ...(wanted.server ? ['temporal' as const] : []),
      ...(wanted.worker && settings?.sandbox.enabled ? SANDBOX_PROGRAMS : []),
    ];
    await ensurePrograms(programs, dialogue);
    if (running?.parts.worker && changes.length)
      dialogue.say(`Restarting the worker, because of a change in ${changes.join(' and ')}. Missions in flight go on.`);
    await stop();
    const started = start(wanted);
    whileStarting?.();
    return started;
  });
  const ports = cluster ? undefined : state?.ports;
  return {
    cluster: cluster ?? embeddedAt(ports?.grpc),
    embedded: !cluster,
    exposed: !cluster && !!state?.exposed,
    ui: ports ? `http://${LOOPBACK}:${ports.ui}` : (settings?.ui ?? null),
    pids: state?.pids ?? {},
  };
}

/** Stopping a mission must not wait for config.json to be mended. No worker starts on a guess at what it meant. */
function settingsIfUsable({ say }: Dialogue): Settings | undefined {
  try {
    return loadSettings();
  } catch (error) {
    say(`No worker can start until this is mended. ${messageOf(error)}`);
    return undefined;
  }
}

/** A shell that wants no worker, because it has no key, finds nothing wrong with one that runs. */
function changesSince(running: Parts, wanted: Parts): string[] {
  if (running.server !== wanted.server) return ['the Temporal cluster'];
  return Object.entries(wanted.worker ?? {}).flatMap(([name, hash]) => (running.worker?.[name] === hash ? [] : [name]));
}

/** The background has a working folder of its own, where a relative path would name nothing. */
function absolutePaths(): NodeJS.ProcessEnv {
  const names = ['NODE_EXTRA_CA_CERTS', 'GOOGLE_APPLICATION_CREDENTIALS', 'ANTHROPIC_IDENTITY_TOKEN_FILE'];
  return Object.fromEntries(names.map((name) => [name, process.env[name] && resolve(process.env[name])]));
}

async function start(parts: Parts): Promise<BackgroundState> {
  const log = openSync(logFile('supervisor'), 'w', 0o600);
  const supervisor = spawn(process.execPath, [packaged('#dist/supervisor.js'), JSON.stringify(parts)], {
    cwd: runFolder(),
    env: { NODE_COMPILE_CACHE: compileCacheIn(inHome()), ...process.env, ...absolutePaths(), BISHOP_HOME: inHome() },
    // A session of its own, so that closing the terminal stops nothing.
    detached: true,
    stdio: ['ignore', log, log],
  });
  closeSync(log);
  supervisor.unref();
  const state = await untilReady(() => supervisor.exitCode === null && !supervisor.signalCode);
  if (state) return state;
  const { failure, pids } = lastState() ?? {};
  if (!failure || pids?.supervisor !== supervisor.pid)
    throw new Error(`Bishop's background processes did not start. See ${inHome('logs')}.`);
  throw new (failure.badInput ? InputError : Error)(failure.message);
}

/** The state once everything is up, or nothing if the supervisor goes away first. */
async function untilReady(supervisorLives: () => boolean): Promise<BackgroundState | undefined> {
  for (const deadline = Date.now() + START_MS; supervisorLives(); await sleep(10)) {
    const state = runningState();
    if (state?.ready && Object.values(state.pids).every(isAlive)) return state;
    if (Date.now() > deadline)
      throw new Error(
        `${state?.failure?.message ?? "Bishop's background processes are not ready."} See ${inHome('logs')}.`,
      );
  }
  return undefined;
}

/** The running supervisor's state. One that is starting, or whose `run` folder was deleted, is about to publish it. */
async function findSupervisor(): Promise<BackgroundState | undefined> {
  for (const deadline = Date.now() + STOP_MS; ; await sleep(10)) {
    const state = runningState();
    if (state || !isLocked(supervisorLock())) return state;
    if (Date.now() > deadline)
      throw new Error(`Bishop's supervisor does not answer. End the process that has ${supervisorLock()} open.`);
  }
}

async function stop(): Promise<boolean> {
  const pid = (await findSupervisor())?.pids.supervisor;
  if (!pid) return false;
  if (isAlive(pid)) process.kill(pid, 'SIGTERM');
  // Release 0.1.0 holds only the second.
  const locks = [supervisorLock(), runFile('published.lock')];
  for (const deadline = Date.now() + STOP_MS; locks.some(isLocked); await sleep(10)) {
    if (Date.now() > deadline) kill(pid);
  }
  return true;
}

/** Says whether anything was running. */
export const stopBackground = (): Promise<boolean> => whileLocked(runFile('client.lock'), stop);
