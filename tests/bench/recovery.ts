// How long a mission stands still after kill -9 of its worker.
import { firstTime } from '../support/script.ts';
import { checkDone, usualWork, withSite } from './missions.ts';
import type { Row } from './table.ts';
import { median, sample } from './timing.ts';

async function standstill(site) {
  const mission = site.mission({ fault: firstTime(({ role, turn }) => role === 'junior' && turn === 1, 'hold') });
  await mission.run('--detach');
  const held = await mission.held();
  const { pids } = await site.json('up');
  const killed = performance.now();
  process.kill(pids.worker, 'SIGKILL');
  checkDone(mission, await mission.rest(), usualWork());
  return mission.requests[mission.requests.indexOf(held) + 1].arrived - killed;
}

export async function measure({ quick }): Promise<Row[]> {
  const bishop = median(await withSite((site) => sample(quick ? 1 : 5, () => standstill(site))));
  return [{ measure: 'From kill -9 of the worker to the next request', unit: 'ms', bishop, must: 15_000, aim: 3000 }];
}
