// What the bench's own processes use, read from /proc.
import { readdirSync, readFileSync } from 'node:fs';
import { shown } from './table.ts';

const MS_PER_TICK = 10;

function describe(pid) {
  try {
    const [status, environment] = ['status', 'environ'].map((name) => readFileSync(`/proc/${pid}/${name}`, 'utf8'));
    const field = (name) => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(status)?.[1]);
    const title = /^Name:\s+(.*)/.exec(status)?.[1];
    const home = /(?:^|\0)HOME=([^\0]*)/.exec(environment)?.[1];
    return [{ pid: Number(pid), parent: field('PPid'), title, home, megabytes: field('VmRSS') / 1024 }];
  } catch {
    // It has ended, or is another user's.
    return [];
  }
}

const allProcesses = () =>
  readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(describe);

/** The processes whose home is in a folder, which finds detached ones too, and all their descendants. */
export function processesAtHomeIn(folder) {
  const all = allProcesses();
  const found = new Set(all.filter(({ home }) => `${home}/`.startsWith(`${folder}/`)));
  for (const { pid } of found) for (const child of all) if (child.parent === pid) found.add(child);
  return [...found];
}

function processorMs(pid) {
  const fields = readFileSync(`/proc/${pid}/stat`, 'latin1').split(') ').at(-1).split(' ');
  const [user, system, childUser, childSystem] = fields.slice(11, 15).map((ticks) => ticks * MS_PER_TICK);
  return { own: user + system, children: childUser + childSystem };
}

/** Gives a function that says how much processor time each of some missions has taken since now. */
export function meterProcessors({ pids }) {
  const spawnerPid = allProcesses().find(
    ({ parent, title }) => parent === pids.worker && title === 'bishop-spawner',
  ).pid;
  const read = () => {
    const [worker, spawner, server] = [pids.worker, spawnerPid, pids.server].map(processorMs);
    const children = worker.children + spawner.own + spawner.children;
    return { 'the worker': worker.own, 'children that it waited for': children, Temporal: server.own };
  };
  const before = read();
  return (missions) =>
    Object.entries(read())
      .map(([who, ms]) => `${who}, ${shown((ms - before[who]) / missions, 'ms')}`)
      .join('; ');
}
