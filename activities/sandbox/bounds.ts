// Bounds on memory, processes and disk. They are watched, since no limit that an ordinary user can set covers them:
// one on address space breaks WebAssembly and Java, root ignores the one on processes, and there is none for a folder.
import { availableParallelism, totalmem } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Settings } from '../base/settings/schema.ts';
import { diskUsage, exceedMemory, freeSpace, processesOf, threadsOf } from './usage.ts';

export interface Bounds {
  memoryGb: number;
  processes: number;
  diskGb: number;
}

const GB = 2 ** 30;
const LOOK_EVERY_MS = 500;
/** What is left to the rest of the machine, and to the record, however high the bound on disk is. */
const LEAST_FREE = GB;

export function boundsOf({ sandbox }: Settings): Bounds {
  const memory = Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY);
  return {
    memoryGb: sandbox.memoryGb ?? Math.max(4, Math.round(memory / GB / 2)),
    processes: sandbox.processes ?? Math.max(4096, 256 * availableParallelism()),
    diskGb: sandbox.diskGb,
  };
}

/** A sandbox's first process, the mark on its commands, and the folders that it fills. */
export interface Watched {
  pid: number;
  mark: string;
  folders: [string, ...string[]];
}

/** Resolves with the bound that was hit, in words, or with nothing once `signal` aborts. */
export async function watchBounds(bounds: Bounds, watched: Watched, signal: AbortSignal): Promise<string | undefined> {
  const checks = [checkOfProcesses(bounds, watched), checkOfDisk(bounds, watched.folders)];
  // Apart, so that memory is still watched while a large folder is measured.
  const repeat = async (check: Check): Promise<string | undefined> => {
    while (await sleep(LOOK_EVERY_MS, true, { signal, ref: false }).catch(() => false)) {
      // A look can fail while the machine is short of something, and the next may not.
      const hit = await check().catch(() => undefined);
      if (hit) return hit;
    }
    return undefined;
  };
  return Promise.race(checks.map(repeat));
}

type Check = () => Promise<string | undefined>;

const over = (what: string, setting: keyof Bounds): string => `${what} (sandbox.${setting} in config.json)`;

function checkOfProcesses({ processes, memoryGb }: Bounds, { pid, mark }: Watched): Check {
  return async () => {
    const inside = await processesOf(pid, mark, LOOK_EVERY_MS * 0.9);
    if (threadsOf(inside) > processes) return over(`it had more than ${processes} processes and threads`, 'processes');
    if (exceedMemory(inside, memoryGb * GB)) return over(`it used more than ${memoryGb} GB of memory`, 'memoryGb');
    return undefined;
  };
}

/** Measuring folders is slow, so it waits until the disk has lost enough room to matter. */
function checkOfDisk({ diskGb }: Bounds, folders: Watched['folders']): Check {
  let mostFree = freeSpace(folders[0]);
  let lastSize = Number.POSITIVE_INFINITY;
  return async () => {
    const free = freeSpace(folders[0]);
    mostFree = Math.max(mostFree, free);
    if (mostFree - free <= Math.min(GB, (diskGb * GB) / 4, mostFree / 4)) return undefined;
    const size = await diskUsage(folders);
    const grew = size > lastSize;
    [mostFree, lastSize] = [free, size];
    if (size > diskGb * GB) return over(`its files took more than ${diskGb} GB of disk`, 'diskGb');
    return grew && free < LEAST_FREE ? 'it was filling a disk that has less than 1 GB left' : undefined;
  };
}
