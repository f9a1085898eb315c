// Where every measure runs: a network with only loopback, a clean environment, and a temp folder of its own.
import { mkdtempSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { kill } from '../../activities/tools/process-tree.ts';
import { removeFolder } from '../../activities/workspace/layout.ts';
import { PEERS_FOLDER } from './peers.ts';

/** Runs this program again with one more flag, and gives its exit code. */
export async function rerunIsolated(flag) {
  const temp = realpathSync(mkdtempSync(join(tmpdir(), 'bench-')));
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1), flag];
  // Ctrl-C ends the measures. This process stays to clear away what they left.
  process.on('SIGINT', () => {});
  const { exitCode } = await execa('bwrap', ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent', ...again], {
    env: { PATH: process.env.PATH, HOME: temp, TMPDIR: temp, LANG: 'C.UTF-8', BISHOP_BENCH_PEERS: PEERS_FOLDER },
    extendEnv: false,
    stdio: 'inherit',
    reject: false,
  });
  for (const { pid } of processesAtHomeIn(temp)) kill(pid);
  await removeFolder(temp);
  return exitCode ?? 1;
}

function describeProcess(pid) {
  try {
    const [status, environment] = ['status', 'environ'].map((name) => readFileSync(`/proc/${pid}/${name}`, 'utf8'));
    const field = (name) => Number(new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(status)?.[1]);
    const home = /(?:^|\0)HOME=([^\0]*)/.exec(environment)?.[1];
    return [{ pid: Number(pid), parent: field('PPid'), home, megabytes: field('VmRSS') / 1024 }];
  } catch {
    // It has ended, or is another user's.
    return [];
  }
}

/** The processes whose home is in a folder, which finds detached ones too, and all their descendants. */
export function processesAtHomeIn(folder) {
  const all = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap(describeProcess);
  const found = new Set(all.filter(({ home }) => `${home}/`.startsWith(`${folder}/`)));
  for (const { pid } of found) for (const child of all) if (child.parent === pid) found.add(child);
  return [...found];
}
