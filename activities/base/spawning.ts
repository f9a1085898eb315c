// Starting a program means forking, which stalls a process as large as a worker for longer than most git commands take.
// So a worker has the spawner do it.
import { type ChildProcess, fork } from 'node:child_process';
import { type Ran, type Run, runHere } from './running.ts';
import { packaged } from './settings/home.ts';
import type { Order, Report } from './spawner.ts';

let spawner: ChildProcess | undefined;
let lastId = 0;
const waiting = new Map<number, (ran: Report['ran']) => void>();

/** Gives the function that stops it. Whenever there is none, programs are started from this process. */
export function startSpawner(): () => void {
  const child = fork(packaged('#dist/spawner.js'), {
    cwd: '/',
    env: {},
    execArgv: ['--single-threaded', '--max-semi-space-size=1'],
    serialization: 'advanced',
    stdio: 'ignore',
  });
  spawner = child;
  child.on('error', () => {}).on('message', ({ id, ran }: Report) => waiting.get(id)?.(ran));
  child.on('close', () => {
    for (const settle of waiting.values()) settle(new Error('The process that runs git has ended.'));
  });
  return () => child.kill();
}

/** What may have to be stopped is slow anyway, and is started here. */
export async function runProgram(run: Run, signal?: AbortSignal): Promise<Ran> {
  if (signal || !spawner?.connected) return runHere(run, signal);
  const id = ++lastId;
  spawner.send({ id, run } satisfies Order);
  const ran = await new Promise<Report['ran']>((resolve) => waiting.set(id, resolve));
  waiting.delete(id);
  if (ran instanceof Error) throw ran;
  return ran;
}

/** What a program prints. Throws if it exits with a code that is not `fine`. */
export async function outputOf(
  argv: string[],
  { input, fine = [0] }: { input?: string; fine?: number[] } = {},
): Promise<Buffer> {
  const { code, output, complaint } = await runProgram({ argv, input, env: { ...process.env } });
  if (code !== null && fine.includes(code)) return output;
  throw new Error(`${argv[0]} failed: ${complaint.trim().slice(-2000)}`);
}
