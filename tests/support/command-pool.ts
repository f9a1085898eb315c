// Loading the command takes far longer than most of what it does, so its processes are kept and used again.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const LOOP = fileURLToPath(new URL('command-loop.mjs', import.meta.url));
const withoutLastNewline = (text) => text.replace(/\n$/, '');

export class CommandPool {
  #processes = [];

  /** Gives `exitCode`, `stdout` and `stderr` as `Site.exec` does. A process runs one command at a time. */
  async run(command, args, { cwd, env }) {
    const surroundings = JSON.stringify([command, cwd, env]);
    const free = this.#processes.find((one) => !one.busy && one.surroundings === surroundings);
    const taken = free ?? this.#start(command, { cwd, env }, surroundings);
    taken.busy = true;
    taken.child.send(args);
    const [result] = await Promise.race([once(taken.child, 'message'), taken.ended]);
    if (!result) throw new Error(`The process ended in: bishop ${args.join(' ')}`);
    taken.busy = false;
    return { ...result, stdout: withoutLastNewline(result.stdout), stderr: withoutLastNewline(result.stderr) };
  }

  async close() {
    await Promise.all(this.#processes.splice(0).map(({ child, ended }) => child.kill('SIGKILL') && ended));
  }

  #start(command, options, surroundings) {
    const child = fork(LOOP, [command], {
      ...options,
      execArgv: ['--no-opt'],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    const started = { child, surroundings, ended: once(child, 'exit').then(() => []) };
    this.#processes.push(started);
    return started;
  }
}
