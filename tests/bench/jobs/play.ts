// Plays a job to its end, on Bishop or on Claude Code, and gives the time, the bill and the requests.
import assert from 'node:assert/strict';
import { sum } from '../../../activities/base/lists.ts';
import { checkDone, withSite } from '../missions.ts';
import { CLAUDE_CODE, runPeer } from '../peers.ts';
import { thinking } from '../timing.ts';
import { crewFor, type Job } from './job.ts';

export interface Outcome {
  ms: number;
  usd: number;
  requests: { role?: string; usd: number }[];
}

/** From the command's start to its exit, on a worker that is up, with an empty cache. */
export const onBishop = (job: Job, { turnMs = 0, flags = [], batches = {} }): Promise<Outcome> =>
  withSite(async (site) => {
    Object.assign(site.api.batches, batches);
    const mission = site.mission({ files: job.files, goal: job.goal, crew: crewFor(job), fault: thinking(turnMs) });
    const launched = performance.now();
    const status = await mission.run('--test', job.test, ...flags);
    const ms = performance.now() - launched;
    checkDone(mission, status, job.expected);
    assert.equal(status.tests, 'passing');
    assert.deepEqual(
      status.steps.map(({ rounds }) => rounds),
      job.steps.map(({ rounds }) => rounds.length),
    );
    return { ms, usd: site.api.billed, requests: mission.requests };
  });

export async function onClaudeCode({ files, expected, goal }: Job, way, turnMs): Promise<Outcome> {
  const { requests, launched, ended } = await runPeer(CLAUDE_CODE, { files, expected, goal, turnMs, ...way });
  assert.equal(requests.length, way.requests, 'it did not take the turns of its script');
  return { ms: ended - launched, usd: sum(requests.map(({ usd }) => usd)), requests };
}
