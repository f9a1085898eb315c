// One long call: harness time at turn 150, and how much of its first 40 turns the cache serves.
import assert from 'node:assert/strict';
import { sum } from '../../activities/base/lists.ts';
import { handIn, read, write } from '../support/script.ts';
import { bareCall, promptTokens } from './bare-call.ts';
import { checkDone, requestsOf, withSite } from './missions.ts';
import { partPath, parts } from './sources.ts';
import type { Row } from './table.ts';
import { gaps, median, range, sample } from './timing.ts';

const READS = 160;

const turns = [...range(READS).map((i) => read(partPath(i))), write('read.txt', 'all\n'), handIn()];
const aroundTurn150 = (requests) => gaps(requests).slice(140, 160);

async function bishopCall(site) {
  const mission = site.mission({ files: parts(READS), crew: { junior: () => turns } });
  checkDone(mission, await mission.run(), { 'read.txt': 'all\n' });
  const requests = requestsOf(mission, 'junior');
  assert.equal(requests.length, turns.length);
  assert(mission.of('junior')[0].results[149].text.includes('part149Tier9'), 'The read did not give the whole file.');
  return requests;
}

export async function measure({ quick }): Promise<Row[]> {
  const pairs = await withSite((site) =>
    sample(quick ? 1 : 3, async () => {
      const requests = await bishopCall(site);
      const first40 = requests.slice(0, 40);
      const pair = {
        bishop: aroundTurn150(requests),
        bare: aroundTurn150(await bareCall(site, turns, requests)),
        tokens: promptTokens(requests[149]),
        cached: sum(first40.map(({ usage }) => usage.cache_read_input_tokens)) / sum(first40.map(promptTokens)),
      };
      // Kept, these would lengthen the API's garbage collections, and those can fall in a gap.
      for (const request of requests) request.body = undefined;
      return pair;
    }),
  );
  // Only the first call finds the cache empty.
  const [{ tokens, cached }] = pairs;
  return [
    {
      measure: `Turn 150 of a call (${Math.round(tokens / 1000)}k tokens)`,
      unit: 'ms',
      bishop: median(pairs.flatMap(({ bishop }) => bishop)),
      against: { name: 'a bare SDK loop', value: median(pairs.flatMap(({ bare }) => bare)) },
      goals: 'ratio',
      must: 2,
      aim: 1.2,
    },
    {
      measure: 'Cache reads as a share of input, over 40 turns',
      unit: 'share',
      bishop: cached,
      goals: 'floor',
      must: 0.9,
      aim: 0.95,
    },
  ];
}
