import { existsSync, readdirSync, readFileSync } from 'node:fs';

export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It has already gone.
  }
}

/**
 * Kills a process group. Where there is a /proc, it also kills what has left the group:
 * descendants, and daemons that still carry `mark` in their environment.
 */
export function killTree(leader: number, mark: string): void {
  const pids = existsSync('/proc/self') ? readdirSync('/proc').map(Number).filter(Boolean) : [];
  const processes = pids.flatMap((pid) => {
    try {
      const [, parent] = readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ').at(-1)?.split(' ') ?? [];
      return [{ pid, parent: Number(parent), marked: readFileSync(`/proc/${pid}/environ`, 'latin1').includes(mark) }];
    } catch {
      return [];
    }
  });
  const doomed = new Set([leader, ...processes.filter(({ marked }) => marked).map(({ pid }) => pid)]);
  for (const pid of doomed) for (const child of processes) if (child.parent === pid) doomed.add(child.pid);
  for (const pid of [-leader, ...doomed]) kill(pid);
}
