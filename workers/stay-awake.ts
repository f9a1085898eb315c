import { type ChildProcess, spawn } from 'node:child_process';

/** Each holds off idle sleep for as long as `cat` runs, which is until its input closes, with this process at the latest. */
const INHIBITORS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['caffeinate', '-i', 'cat'],
  linux: ['systemd-inhibit', '--what=idle', '--who=Bishop', '--why=A mission is working', 'cat'],
};

export class StayAwake {
  #inhibitor: ChildProcess | undefined;

  set(awake: boolean): void {
    const [program, ...args] = INHIBITORS[process.platform] ?? [];
    if (awake && program) {
      // A system without the program offers no way, and that is no fault.
      this.#inhibitor ??= spawn(program, args, { stdio: ['pipe', 'ignore', 'ignore'] }).on('error', () => {});
    } else {
      this.#inhibitor?.stdin?.destroy();
      this.#inhibitor = undefined;
    }
  }
}
