// Deadlines, the choice of a batch, and the Batches API's client.
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { chooseBatch } from '../../activities/missions/calls/batch-choice.ts';
import { fitToBudget } from '../../activities/missions/calls/budget.ts';
import { Batches } from '../../activities/model/batches.ts';
import { openEndpoint } from '../../activities/model/endpoint.ts';
import { inBatch, mostUsd, tariffOf } from '../../activities/model/prices.ts';
import { deadlineOf } from '../../workflows/deadline.ts';
import { json, rejection, serve } from './endpoint.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

test('a deadline is a span, a moment, or the next such time of day, even when the clocks change', () => {
  vi.stubEnv('TZ', 'Europe/Berlin');
  // At 23:00 on the eve of summer time.
  const start = Date.parse('2027-03-27T22:00Z');
  const hoursTo = (when) => (deadlineOf(when, start) - start) / HOUR;
  const said = ['8h', '45m', '1h 30m', '1.5H', '07:00', '7am', '23:30', '23:00', '12:00 AM', '2027-03-28T01:00+01:00'];
  expect(said.map(hoursTo)).toEqual([8, 0.75, 1.5, 1.5, 7, 7, 0.5, 23, 1, 2]);
  for (const when of [
    '',
    '7',
    '24:00',
    '7:60',
    '13pm',
    '-1h',
    'soon',
    '99999d',
    '2027-03-28T07:00',
    '2027-13-01T07:00Z',
  ])
    expect(deadlineOf(when, start), when).toBeUndefined();
});

const tariff = tariffOf('claude-sonnet-5-6', { prices: {} });
const TURN = { tariff, cached: 20_000, added: 1000, output: 300, writes: true, followsStream: false };
const outlookAfter = (took_ms, hits, slackMs = 8 * HOUR) => ({
  slackMs,
  stepsLeft: 2,
  turnUsd: 0.02,
  past: hits.map((hit_share) => ({ took_ms, hit_share })),
});

test('a batch writes the cache for an hour, until batches are seen to be quick', () => {
  const outlooks = [outlookAfter(0, []), outlookAfter(3 * MINUTE, [1, 1]), outlookAfter(MINUTE, [1, 1])];
  expect(outlooks.map((outlook) => chooseBatch({ ...TURN, cached: 5000 }, outlook))).toEqual(['1h', '1h', '5m']);
});

test('when batches miss the cache, only a turn that has little to lose by that goes in one', () => {
  const missing = outlookAfter(MINUTE, [0, 0, 1, 0]);
  expect(chooseBatch(TURN, missing)).toBeUndefined();
  expect(chooseBatch({ ...TURN, output: 20_000 }, missing)).toBe('5m');
  expect(chooseBatch({ ...TURN, cached: 0, added: 20_000, writes: false }, missing)).toBe('5m');
});

test('short time goes to the turns that save most, and none goes to a batch that would come too late', async () => {
  const outlook = outlookAfter(20 * MINUTE, [1, 1, 1], 2 * HOUR);
  expect([300, 10_000].map((output) => chooseBatch({ ...TURN, output }, outlook))).toEqual([undefined, '1h']);

  const property = fc.property(fc.nat(64_000), fc.nat(HOUR), fc.nat(8 * HOUR), (output, waitMs, slackMs) => {
    const goes = (tokens, ms) => !!chooseBatch({ ...TURN, output: tokens }, outlookAfter(waitMs, [1], ms));
    if (goes(output, slackMs)) expect([slackMs > waitMs, goes(output + 99, slackMs + 99)]).toEqual([true, true]);
  });
  await fc.assert(property, { seed: 1 });
});

test('a batch has an hour’s cache write set aside for it, and other requests wait until it is settled', () => {
  expect(mostUsd(inBatch(tariff), 1e6, 1e5, '1h')).toBe(2.5);
  const quote = { maxTokens: 64_000, usdFor: (output) => mostUsd(tariff, 1000, output) };
  const grant = (batched_usd) => fitToBudget({ cost_usd: 0, leases: '{}', batched_usd }, 1, quote);
  expect([grant(0.3), grant(0.4)]).toEqual([64_000, undefined]);
});

async function batchesAt(answer) {
  await serve(answer);
  return new Batches(await openEndpoint());
}

test('a batch is known not to exist only when the API has turned it away, or has no batches at all', async () => {
  const sent = async (creating, listing = json(200, { data: [] })) =>
    (await batchesAt(({ body }) => (body ? creating : listing))).send('ticket', {});
  expect(await sent(rejection('No such path', 404))).toMatchObject({ state: 'refused' });
  expect(await sent(json(200, { id: 'msg_1', content: [] }))).toMatchObject({ state: 'refused' });
  expect(await sent(rejection('Slow down', 429))).toMatchObject({ state: 'unrun' });
  expect(await sent(rejection('Broken', 500), rejection('Broken', 500))).toMatchObject({ state: 'unrun' });
  expect(await sent(rejection('Gateway timeout', 504))).toBeUndefined();
  expect(await sent((response) => response.destroy())).toBeUndefined();
});

test('results are fetched from the endpoint, wherever a batch says that they are', async () => {
  const ended = json(200, { processing_status: 'ended', results_url: 'http://127.0.0.1:1/results' });
  const results = json(200, { custom_id: 'ticket', result: { type: 'expired' } });
  const batches = await batchesAt(({ url }) => (url.endsWith('/results') ? results : ended));
  expect(await batches.look('one', 'ticket', false)).toEqual({ state: 'unrun', why: 'It expired.' });
});

test('a lost batch is not given up while one that might be it has yet to end', async () => {
  const now = Date.now();
  const batch = (id, at, processing) => ({
    id,
    created_at: new Date(at).toISOString(),
    processing_status: 'in_progress',
    request_counts: { processing },
  });
  const data = [batch('large', now, 50), batch('another', now, 1), batch('old', now - HOUR, 1)];
  const batches = await batchesAt(() => json(200, { data }));
  expect(await batches.find('ticket', now, [])).toEqual({ unsure: true });
  expect(await batches.find('ticket', now, ['another'])).toEqual({ unsure: false });
});
