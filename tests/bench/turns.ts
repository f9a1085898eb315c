// Harness time over a read, an edit and a shell turn.
import assert from 'node:assert/strict';
import { readlinkSync } from 'node:fs';
import { sum } from '../../activities/base/lists.ts';
import { bash, edit, handIn, read, text } from '../support/script.ts';
import { bareCall } from './bare-call.ts';
import { checkDone, requestsOf, withSite } from './missions.ts';
import { CLAUDE_CODE, figureOf, PI, runPeer, toolResults, turnOf } from './peers.ts';
import { partPath, parts } from './sources.ts';
import { type Row, shown } from './table.ts';
import { gaps, median, range, sample } from './timing.ts';

const CYCLES = 20;
const NETWORK = '/proc/self/ns/net';

const files = parts(CYCLES);
const expected = Object.fromEntries(
  Object.entries(files).map(([path, code]) => [path, code.replace('draft', 'final')]),
);
const work = [
  ...range(CYCLES)
    .map(partPath)
    .flatMap((path) => [read(path), edit(path, 'draft', 'final'), bash(`grep revision ${path}`)]),
  bash(`readlink ${NETWORK}`),
];

/** One call's gaps, once its results show that each tool worked, and whether in a sandbox. */
function checkedGaps(requests, sandboxed) {
  const results = toolResults(requests.at(-1)).map((result) => result.text);
  assert(requests.length === work.length + 1, `it made ${requests.length} requests for ${work.length + 1} turns`);
  for (const i of range(CYCLES)) {
    assert(results[3 * i].includes(`part${i}Tier9`), 'a read did not give the whole file');
    assert(results[3 * i + 2].includes("revision = 'final'"), 'a command did not see the edit');
  }
  const hasOwnNetwork = !results.at(-1).includes(readlinkSync(NETWORK));
  assert(hasOwnNetwork === sandboxed, `its commands ran ${sandboxed ? 'outside' : 'in'} a sandbox`);
  return gaps(requests).slice(0, 3 * CYCLES);
}

function figure(calls) {
  const medians = range(3).map((kind) => median(calls.flat().filter((_, turn) => turn % 3 === kind)));
  return { value: sum(medians), split: medians.map((ms) => shown(ms, 'ms')).join(' / ') };
}

export async function measure({ quick }): Promise<Row[]> {
  const calls = quick ? 1 : 3;
  const turns = [...work, handIn()];
  const [bishop, bare] = await withSite(async (site) => {
    const recorded = await sample(calls, async () => {
      const mission = site.mission({ files, crew: { junior: () => turns } });
      checkDone(mission, await mission.run(), expected);
      return requestsOf(mission, 'junior');
    });
    const replayed = await sample(calls, (i) => bareCall(site, turns, recorded[i]));
    return [
      figure(recorded.map((requests) => checkedGaps(requests, true))),
      figure(replayed.map((requests) => gaps(requests).slice(0, 3 * CYCLES))),
    ];
  });
  const job = { files, expected, goal: 'Mark each part final', script: (r) => work[turnOf(r)] ?? text('Done.') };
  const peer = (which, sandboxed) =>
    figureOf(which, async () =>
      figure(await sample(calls, async () => checkedGaps((await runPeer(which, job)).requests, sandboxed))),
    );
  const [claude, pi] = [await peer(CLAUDE_CODE, true), await peer(PI, false)];

  const splits = [{ name: 'Bishop', ...bishop }, claude, pi].filter(({ split }) => split);
  const note = `Read / edit / shell turn: ${splits.map(({ name, split }) => `${name}, ${split}`).join('; ')}.`;
  const row = { unit: 'ms', bishop: bishop.value, goals: 'ratio' };
  return [
    { ...row, measure: 'A read, an edit and a shell turn, both sandboxed', against: claude, must: 0.2, aim: 0.1, note },
    { ...row, measure: 'The same, against a peer with no sandbox', against: pi, must: 0.75, aim: 0.5 },
    { ...row, measure: 'The same, against no tools and no journal', against: { name: 'a bare SDK loop', ...bare } },
  ];
}
