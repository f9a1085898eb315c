// Commands that cannot hang, flood or outlive their call.
import { type ChildProcessByStdio, spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { isEmpty, killTree } from '../base/processes.ts';
import { lines } from '../base/text/prose.ts';
import { Output } from './output.ts';
import type { ToolResult } from './tool.ts';

/**
 * The shell starts ahead of time and waits for its command. `cat` gives it a real pipe, where Node's socket would
 * break `> /dev/stderr`. A background child keeps that pipe open, so the end is told by a mark and the exit code.
 * A control character leads the mark, which keeps `env` and `ps` from printing it.
 */
const WRAPPER = `{ bash --norc -c 'IFS= read -rd "" BISHOP_COMMAND; exec </dev/null; eval "$BISHOP_COMMAND"'
  printf '\\036%s%03d' "$1" $?; } 2>&1 | cat`;

interface Waiting {
  child: ChildProcessByStdio<Writable, Readable, null>;
  mark: string;
}

export class Shell {
  readonly #env: NodeJS.ProcessEnv;
  readonly #groups: Set<number> = new Set();
  /** The start of every command's mark. */
  readonly #mark: string;
  #next: Waiting | undefined;
  #hasRun: boolean = false;

  constructor(env: NodeJS.ProcessEnv, mark: string) {
    this.#env = env;
    this.#mark = mark;
  }

  warmUp(): Waiting {
    if (this.#next?.child.exitCode === null && !this.#next.child.signalCode) return this.#next;
    const mark = `${this.#mark}${process.hrtime.bigint()}-`;
    const env = { ...this.#env, BISHOP_MARK: mark };
    const child = spawn('/bin/sh', ['-c', WRAPPER, 'sh', mark], {
      env,
      detached: true,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    const { pid } = child;
    if (pid) {
      this.#groups.add(pid);
      // Once a group is empty its number may be given to a stranger.
      child.once('exit', () => isEmpty(pid) && this.#groups.delete(pid));
    }
    child.stdin.on('error', () => {});
    this.#next = { child, mark };
    return this.#next;
  }

  async run(command: string, seconds: number, tailBytes?: number): Promise<ToolResult> {
    if (command.includes('\0')) throw new Error('A command cannot contain a NUL character.');
    const { child, mark } = this.warmUp();
    this.#next = undefined;
    child.stdin.end(`${command}\0`);
    let timedOut = false;
    const timer = setTimeout(() => {
      timedOut = true;
      if (child.pid) killTree([child.pid], mark);
    }, seconds * 1000);
    const { output, code } = await outputUntil(`\x1e${mark}`, child.stdout, new Output(tailBytes));
    clearTimeout(timer);
    // After the result has gone back, so that it costs this turn nothing. Most sandboxes run only one command.
    if (this.#hasRun) setImmediate(() => this.warmUp());
    this.#hasRun = true;
    const killed = timedOut ? `[timed out after ${seconds} s, and was killed with all it started]` : '[killed]';
    return { text: lines(output.trimEnd(), code === undefined ? killed : `[exit code ${code}]`), error: code !== 0 };
  }

  killAll(): void {
    if (this.#groups.size) killTree([...this.#groups], this.#mark);
  }
}

/** Reads up to the mark and its three digits. What a background child writes after that is dropped. */
function outputUntil(mark: string, stream: Readable, output: Output): Promise<{ output: string; code?: number }> {
  return new Promise((resolve) => {
    const ending = mark.length + 3;
    let held: Buffer = Buffer.alloc(0);
    const finish = (last: Buffer, code?: number): void => {
      stream.removeAllListeners('data').removeAllListeners('close').resume();
      output.add(last);
      resolve({ output: output.toString(), code });
    };
    stream.on('close', () => finish(held));
    stream.on('data', (chunk: Buffer) => {
      const bytes = Buffer.concat([held, chunk]);
      const at = bytes.indexOf(mark);
      if (at >= 0 && at + ending <= bytes.length) {
        return finish(bytes.subarray(0, at), Number(bytes.toString('latin1', at + mark.length, at + ending)));
      }
      output.add(bytes.subarray(0, -ending));
      held = bytes.subarray(-ending);
    });
  });
}
