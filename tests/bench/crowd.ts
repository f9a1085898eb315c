// Many crew missions at once against one alone, with a model that takes its time.
import { setTimeout as sleep } from 'node:timers/promises';
import { CREW, EXPECTED, FILES, GOAL, TEST } from './crew-job.ts';
import { checkDone, startWorkflow, withSite, withTemporal } from './missions.ts';
import { meterProcessors } from './processes.ts';
import type { Row } from './table.ts';
import { range } from './timing.ts';

async function wallTime(site, temporal, count, turnMs) {
  // Counted from arrival, so that the API's own work is part of the model's turn.
  const think = ({ arrived }) => sleep(Math.max(0, arrived + turnMs - performance.now()));
  const missions = range(count).map(() => site.mission({ files: FILES, goal: GOAL, crew: CREW, fault: think }));
  const began = performance.now();
  const statuses = await Promise.all(
    missions.map(async (mission) => (await startWorkflow(temporal, mission, { test: TEST })).result()),
  );
  const ms = performance.now() - began;
  for (const [i, mission] of missions.entries()) checkDone(mission, statuses[i], EXPECTED);
  return ms;
}

export async function measure({ quick }): Promise<Row[]> {
  const [count, turnMs] = quick ? [4, 250] : [32, 2000];
  const compare = (site, background) =>
    withTemporal(background, async (temporal) => {
      // A worker's first mission is slow, which would flatter the ratio.
      await wallTime(site, temporal, 1, 0);
      const alone = await wallTime(site, temporal, 1, turnMs);
      const processorTime = meterProcessors(background);
      return { alone, together: await wallTime(site, temporal, count, turnMs), each: processorTime(count) };
    });
  const { alone, together, each } = await withSite(compare, { concurrency: count });
  return [
    {
      measure: `${count} crew missions at once, at ${turnMs / 1000} s a turn, with \`concurrency\` set to ${count}`,
      unit: 'ms',
      bishop: together,
      against: { name: 'one alone', value: alone },
      goals: 'ratio',
      must: 2,
      aim: 1.1,
      note: `Processor time for each of the ${count} missions: ${each}.`,
    },
  ];
}
