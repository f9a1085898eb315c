// Bishop's side of a measure: a machine of its own, and missions that must really be done.
import assert from 'node:assert/strict';
import { Client, Connection } from '@temporalio/client';
import { TASK_QUEUE } from '../../workflows/contract.ts';
import { Site } from '../support/site.ts';

/** Lends a new site with its server and worker up. Its scripted API has an empty cache. */
export async function withSite(use, settings?) {
  const site = await new Site().open({ settings });
  try {
    const result = await use(site, await site.json('up'));
    assert.deepEqual(site.api.refused, [], 'The API refused a request.');
    return result;
  } finally {
    await site.close();
  }
}

export async function withTemporal({ address }, use) {
  const connection = await Connection.connect({ address });
  try {
    return await use(new Client({ connection }));
  } finally {
    await connection.close();
  }
}

let started = 0;

/** Starts a mission as any Temporal client can. Its handle waits without polling the record. */
export function startWorkflow(temporal, { goal, repo }, more = {}) {
  const options = { workflowId: `bench-${++started}`, taskQueue: TASK_QUEUE, args: [{ goal, repo, ...more }] };
  return temporal.workflow.start('mission', options);
}

/** It blocks while git runs, so it is for after the timing. `files` is what the branch must hold. */
export function checkDone(mission, status, files) {
  assert.equal(status.state, 'done', `${status.id} is ${status.state}. ${status.question?.text ?? ''}`);
  const failed = mission.calls.flatMap(({ results }) => results).find(({ error }) => error);
  assert(!failed, `A tool failed: ${failed?.text}`);
  mission.branch = status.branch;
  for (const [path, content] of Object.entries(files)) assert.equal(mission.file(path), content);
}

/** What the usual scripted crew leaves after a step. */
export const usualWork = (step = 1) => ({ [`step-${step}.txt`]: 'round 1\n' });

export const requestsOf = (mission, role) => mission.requests.filter((request) => request.role === role);
