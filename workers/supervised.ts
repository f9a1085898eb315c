import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { once } from 'node:events';
import { basename, dirname } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { createStream, type RotatingFileStream } from 'rotating-file-stream';
import { spawnTethered } from '../activities/base/tether.ts';
import { logFile, runFolder } from './background-state.ts';

/** How to start a process, and what to do with news of it. */
export interface Supervision {
  name: string;
  command(): { argv: string[]; env: NodeJS.ProcessEnv; ipc?: boolean };
  onStart(child: ChildProcessWithoutNullStreams): void;
  onLine(line: string): void;
  /** `lastWords` is the end of what it wrote to standard error. */
  onExit(lastWords: string): void;
}

/** A process that is started again whenever it ends, with a bounded log. */
export class Supervised {
  child: ChildProcessWithoutNullStreams | undefined;
  readonly log: RotatingFileStream;
  readonly #stopping: AbortController = new AbortController();
  readonly #ended: Promise<void>;

  constructor(supervision: Supervision) {
    const path = logFile(supervision.name);
    // A full disk must not take the supervisor down with the log.
    this.log = createStream(basename(path), { path: dirname(path), size: '5M', rotate: 2, mode: 0o600 }).on(
      'error',
      () => {},
    );
    this.#ended = this.#keepRunning(supervision);
  }

  async stop(graceMs: number): Promise<void> {
    this.#stopping.abort();
    this.child?.kill('SIGTERM');
    const force = setTimeout(() => this.child?.kill('SIGKILL'), graceMs);
    await this.#ended;
    clearTimeout(force);
  }

  async #keepRunning({ command, onStart, onLine, onExit }: Supervision): Promise<void> {
    const { signal } = this.#stopping;
    for (let quickExits = 0; !signal.aborted;) {
      const { argv, ...options } = command();
      const started = performance.now();
      const child = spawnTethered(argv, { cwd: runFolder(), ...options });
      let lastWords = '';
      child.stderr.on('data', (chunk: Buffer) => {
        lastWords = `${lastWords}${chunk}`.slice(-1000);
        this.log.write(chunk);
      });
      createInterface({ input: child.stdout }).on('line', onLine);
      this.child = child;
      onStart(child);
      await once(child, 'close');
      this.child = undefined;
      if (!signal.aborted) onExit(lastWords.trim());
      quickExits = performance.now() - started < 3000 ? quickExits + 1 : 0;
      await sleep(Math.min(100 * (2 ** quickExits - 1), 3000), undefined, { signal }).catch(() => {});
    }
  }
}
