import { existsSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { execaSync } from 'execa';

/** Whether a process is running. A zombie is not. */
export function isRunning(pid) {
  if (!existsSync('/proc/self'))
    return /^[^Z]/.test(execaSync('ps', ['-o', 'stat=', '-p', `${pid}`], { reject: false }).stdout);
  return /\) [^Z]/.test(quietly(() => readFileSync(`/proc/${pid}/stat`, 'utf8')));
}

/** The processes that are working in a folder, or name it in their command line. */
export function processesIn(folder) {
  if (!existsSync('/proc/self'))
    return execaSync('lsof', ['-t', '-d', 'cwd', '-a', '+D', folder], { reject: false, lines: true }).stdout;
  const about = (pid) =>
    quietly(() => `${readlinkSync(`/proc/${pid}/cwd`)} ${readFileSync(`/proc/${pid}/cmdline`, 'utf8')}`);
  return readdirSync('/proc').filter((pid) => Number(pid) && about(pid).includes(folder));
}

/** A process may end while it is being looked at. */
function quietly(look) {
  try {
    return look();
  } catch {
    return '';
  }
}
