import { expect, test } from 'vitest';
import {
  addBatch,
  batchIdsAround,
  identifyBatch,
  lessenSaving,
  settleBatch,
  waitingBatches,
} from '../../activities/record/batches.ts';
import { addCall, readCalls } from '../../activities/record/calls.ts';
import { getMission } from '../../activities/record/missions.ts';
import { spentInADay } from '../../activities/record/spending.ts';
import { addMission, onBothDatabases } from './databases.ts';

onBothDatabases(({ record }) => {
  test('a waiting batch is set aside at its most, and counted once however many see it end', async () => {
    const db = await record();
    await addMission(db, 'm');
    const call = await addCall(db, { mission: 'm', key: 'plan', role: 'orchestrator', model: 'a', directives: '[]' });
    const sent = { mission: 'm', call: call.id, model: 'a', sent_at: Date.now(), cached_tokens: 0 };
    const first = await addBatch(db, { ...sent, ticket: 'first', most_usd: 2 });
    await addBatch(db, { ...sent, ticket: 'second', most_usd: 1.5 });
    await identifyBatch(db, 'first', 'batch-1');
    expect(await batchIdsAround(db, Date.now())).toEqual(['batch-1']);
    expect(await getMission(db, 'm')).toMatchObject({ batched_usd: 3.5, cost_usd: 0 });

    const spend = { usd: 0.25, input: 10, cached: 5, output: 1, savedUsd: 0.25 };
    const ending = { state: 'answered', took_ms: 1200, hit_share: 0.5 };
    await Promise.all([1, 2, 3].map(() => settleBatch(db, first, ending, spend)));
    await lessenSaving(db, call.id, 0.125);
    expect(await getMission(db, 'm')).toMatchObject({ batched_usd: 1.5, cost_usd: 0.25 });
    expect(await readCalls(db, 'm')).toMatchObject([{ requests: 1, cost_usd: 0.25, saved_usd: 0.125 }]);
    expect((await waitingBatches(db)).map(({ ticket }) => ticket)).toEqual(['second']);
    expect(await spentInADay(db)).toBe(0.25);
  });
});
