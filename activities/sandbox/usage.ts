// What a sandbox's processes and files take up, measured from outside.
import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, statfsSync } from 'node:fs';
import { promisify } from 'node:util';
import { sum } from '../base/lists.ts';
import { MEMORY_FOLDERS } from './bubblewrap.ts';

export interface Process {
  pid: number;
  parent: number;
  /** On Linux its name. On macOS its command line and environment. */
  label: string;
  threads: number;
  /** With all the memory that it shares with others. */
  bytes: number;
}

const KB = 1024;
const output = (program: string, args: string[]): Promise<string> =>
  promisify(execFile)(program, args, { maxBuffer: 2 ** 28 }).then(
    ({ stdout }) => stdout,
    // du complains of files that went while it counted, and still gives its sum.
    (error) => error.stdout ?? '',
  );

/** A process may end while it is looked at. */
function unlessGone<Value>(look: () => Value): Value[] {
  try {
    return [look()];
  } catch {
    return [];
  }
}

const field = (text: string, name: string): number =>
  Number(new RegExp(`^${name}:\\s*(\\d+)`, 'm').exec(text)?.[1] ?? 0);

function linuxProcess(pid: number): Process {
  const status = readFileSync(`/proc/${pid}/status`, 'latin1');
  const bytes = (field(status, 'VmRSS') + field(status, 'VmSwap')) * KB;
  return {
    pid,
    parent: field(status, 'PPid'),
    label: status.split('\n', 1).join(),
    threads: field(status, 'Threads'),
    bytes,
  };
}

async function listProcesses(): Promise<Process[]> {
  if (process.platform === 'linux') {
    const pids = readdirSync('/proc').map(Number).filter(Boolean);
    return pids.flatMap((pid) => unlessGone(() => linuxProcess(pid)));
  }
  const table = await output('/bin/ps', [
    'axeww',
    ...['pid=', 'ppid=', 'rss=', 'command='].flatMap((name) => ['-o', name]),
  ]);
  return [...table.matchAll(/^ *(\d+) +(\d+) +(\d+) (.*)$/gm)].map(([, pid, parent, size, label = '']) => ({
    pid: Number(pid),
    parent: Number(parent),
    label,
    threads: 1,
    bytes: Number(size) * KB,
  }));
}

let latest: { at: number; all: Promise<Process[]> } | undefined;

/** `root` and all below it, and what has left it but carries `mark`. All sandboxes share a list up to `maxAgeMs` old. */
export async function processesOf(root: number, mark: string, maxAgeMs: number): Promise<Process[]> {
  if (!latest || performance.now() - latest.at > maxAgeMs) latest = { at: performance.now(), all: listProcesses() };
  const all = await latest.all;
  const children = new Map<number, Process[]>(all.map(({ parent }) => [parent, []]));
  for (const one of all) children.get(one.parent)?.push(one);
  const found = new Set(all.filter(({ pid, label }) => pid === root || label.includes(mark)));
  for (const { pid } of found) for (const child of children.get(pid) ?? []) found.add(child);
  return [...found];
}

export const threadsOf = (processes: Process[]): number => sum(processes.map(({ threads }) => threads));

/** Whether they hold more than `bound`, with the files that the sandbox keeps in memory. */
export function exceedMemory(processes: Process[], bound: number): boolean {
  const room = bound - filesInMemory(processes);
  if (sum(processes.map(({ bytes }) => bytes)) <= room) return false;
  // That sum is cheap, but counts what Postgres or a forked Python shares once for each process.
  return process.platform !== 'linux' || sum(processes.flatMap(({ pid }) => unlessGone(() => shareOf(pid)))) > room;
}

/** Mapped files are left out, since the kernel can drop them at any time. */
function shareOf(pid: number): number {
  const rollup = readFileSync(`/proc/${pid}/smaps_rollup`, 'latin1');
  return (field(rollup, 'Pss') - field(rollup, 'Pss_File') + field(rollup, 'SwapPss')) * KB;
}

const TMPFS = 0x01021994;

function filesInMemory(processes: Process[]): number {
  const runner = processes.find(({ label }) => label === 'Name:\tbishop-runner');
  const folders = runner ? [...MEMORY_FOLDERS, '/dev'].map((path) => `/proc/${runner.pid}/root${path}`) : [];
  const stats = folders.flatMap((folder) => unlessGone(() => statfsSync(folder)));
  return sum(stats.filter(({ type }) => type === TMPFS).map(({ blocks, bfree, bsize }) => (blocks - bfree) * bsize));
}

export function freeSpace(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

export async function diskUsage(folders: string[]): Promise<number> {
  const sizes = (await output('du', ['-skx', ...folders])).match(/^\d+/gm) ?? [];
  return sum(sizes.map(Number)) * KB;
}
