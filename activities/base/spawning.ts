// Starting a program means forking, which stalls a process as large as a worker for longer than most git commands take.
// So a worker has the spawner do it.
import { type ChildProcess, fork } from 'node:child_process';
import { type Ran, type Run, runHere } from './running.ts';
import { packaged } from './settings/home.ts';
import type { Order, Report } from './spawner.ts';
import { tail } from './text/prose.ts';

class Spawner {
  readonly child: ChildProcess = fork(packaged('#dist/spawner.js'), {
    cwd: '/',
    env: {},
    execArgv: ['--single-threaded', '--max-semi-space-size=1'],
    serialization: 'advanced',
    stdio: 'ignore',
  });
  readonly #waiting: Map<number, (ran: Report['ran']) => void> = new Map();
  #lastId: number = 0;

  constructor() {
    this.child.on('error', () => {});
    this.child.on('message', ({ id, ran }: Report) => this.#waiting.get(id)?.(ran));
    this.child.on('disconnect', () => {
      for (const settle of this.#waiting.values()) settle(new Error('The process that runs git has ended.'));
    });
  }

  async run(run: Run): Promise<Ran> {
    const id = ++this.#lastId;
    this.child.send({ id, run } satisfies Order);
    const ran = await new Promise<Report['ran']>((resolve) => this.#waiting.set(id, resolve));
    this.#waiting.delete(id);
    if (ran instanceof Error) throw ran;
    return ran;
  }
}

let spawner: Spawner | undefined;

/** Gives the function that stops it. Whenever there is none, programs are started from this process. */
export function startSpawner(): () => void {
  spawner = new Spawner();
  const { child } = spawner;
  return () => void (child.connected && child.disconnect());
}

/** What may have to be stopped is slow anyway, and is started here. */
export const runProgram = (run: Run, signal?: AbortSignal): Promise<Ran> =>
  spawner?.child.connected && !signal ? spawner.run(run) : runHere(run, signal);

/** What a program prints. Throws if it exits with a code that is not `fine`. */
export async function outputOf(
  argv: string[],
  { input, fine = [0] }: { input?: string; fine?: number[] } = {},
): Promise<Buffer> {
  const { code, output, complaint } = await runProgram({ argv, input, env: { ...process.env } });
  if (code !== null && fine.includes(code)) return output;
  throw new Error(`${argv[0]} failed: ${tail(complaint.trim(), 2000)}`);
}
