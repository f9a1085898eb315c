import { readdirSync, readFileSync } from 'node:fs';
import { Worker } from '@temporalio/worker';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openStage, workflowBundle } from './stage.ts';

const HISTORIES = new URL('../histories/', import.meta.url);
/** Missions of a tenth of the size are held to a tenth of each limit. */
const SCALE = 10;
/** Temporal warns at 10,240 events or 10 MB, and ends a run at 51,200 or 50 MB. */
const MOST = { events: 5000 / SCALE, bytes: 2e6 / SCALE };
/** Temporal suggests a new run at 4,096 events. */
const NEW_RUN_AT = Math.floor(4096 / SCALE);

const KINDS =
  'clean parallel escalated waived blocked cancelled failing limits host-lost new-run evaluation baseline'.split(' ');

let stage;
beforeAll(async () => {
  stage = await openStage({ 'limit.historyCount.suggestContinueAsNew': NEW_RUN_AT });
});
afterAll(() => stage.close());

/** The longest history among a mission's runs, followed back from the last. */
async function longestRun(id) {
  const longest = { events: 0, bytes: 0, runs: 0 };
  for (let runId; ; longest.runs += 1) {
    const handle = stage.client.workflow.getHandle(id, runId);
    const { historyLength, historySize } = await handle.describe();
    Object.assign(longest, {
      events: Math.max(longest.events, historyLength),
      bytes: Math.max(longest.bytes, historySize),
    });
    runId = (await handle.fetchHistory()).events[0].workflowExecutionStartedEventAttributes.continuedExecutionRunId;
    if (!runId) return { ...longest, runs: longest.runs + 1 };
  }
}

test.concurrent('a history grows slowly enough for forty steps, every one escalated, to stay far from the limits', async () => {
  const length = 40 / SCALE;
  const { id, status } = await stage.play({
    plan: () => Array.from({ length }, (_, i) => ({ title: `Step ${i} `.padEnd(120, '.'), needs: [] })),
    verdict: ({ round }) => ({ critical: round < 5 ? 1 : 0 }),
  });
  expect(status.steps.filter(({ escalated, state }) => escalated && state === 'done')).toHaveLength(length);
  const { events, bytes } = await longestRun(id);
  expect(events).toBeLessThan(MOST.events);
  expect(bytes).toBeLessThan(MOST.bytes);
});

test.concurrent('a mission that is answered again and again moves to a new run, and loses no answer', async () => {
  const answers = 300 / SCALE;
  let asked = 0;
  const { id, log } = await stage.play({
    async before({ name, id, step }, handle) {
      if (name === 'ask') await handle.signal('answer', `Answer ${id} `.padEnd(1000, '.'));
      if (name === 'answered') asked += 1;
      return name === 'junior' && asked < answers ? { reason: 'api', step, text: 'x'.repeat(1000) } : undefined;
    },
  });
  expect(
    log.filter(({ name, id, answer }) => name === 'answered' && answer.text.startsWith(`Answer ${id} `)),
  ).toHaveLength(answers);
  const { events, bytes, runs } = await longestRun(id);
  expect(runs).toBeGreaterThan(1);
  expect(events).toBeLessThan(MOST.events);
  expect(bytes).toBeLessThan(MOST.bytes);
});

test('every recorded history replays on today’s workflows', async () => {
  const names = readdirSync(HISTORIES).filter((name) => name.endsWith('.json'));
  const histories = names.map((name) => {
    const history = JSON.parse(readFileSync(new URL(name, HISTORIES), 'utf8'));
    return { workflowId: history.events[0].workflowExecutionStartedEventAttributes.workflowId, history };
  });
  const errors = [];
  for await (const { error } of Worker.runReplayHistories({ workflowBundle }, histories)) errors.push(error);
  expect(errors).toEqual(names.map(() => undefined));
  for (const kind of KINDS) expect(names.join()).toContain(kind);
});
