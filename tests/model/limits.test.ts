// The budget's arithmetic, and what counts as going round in circles.
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { Repetition } from '../../activities/conversation/repetition.ts';
import { fitToBudget } from '../../activities/missions/calls/budget.ts';
import { mostUsd, tariffOf } from '../../activities/model/prices.ts';

const quoteFor = (model, input) => ({
  maxTokens: 64_000,
  usdFor: (output) =>
    mostUsd(tariffOf(model, { prices: { free: { input: 0, output: 0, cacheRead: 0 } } }), input, output),
});
const missionWith = (cost_usd, usd = 0, until = Date.now() + 60_000) => ({
  cost_usd,
  batched_usd: 0,
  leases: JSON.stringify({ 1: { reserved: { usd, until } } }),
});

test('what is spent, set aside and granted never passes the budget, and only what is spent makes a step ask', async () => {
  const cents = fc.nat(500).map((n) => n / 100);
  const models = fc.constantFrom('claude-fable-5-2', 'us.anthropic.claude-sonnet-5-6', 'claude-haiku-5-5');
  const property = fc.property(cents, cents, cents, models, fc.nat(300_000), (budget, spent, aside, model, input) => {
    const quote = quoteFor(model, input);
    const grant = () => fitToBudget(missionWith(spent, aside), budget, quote);
    if (spent + quote.usdFor(4096) > budget) return void expect(grant).toThrow('Raise it?');
    if (spent + aside + quote.usdFor(64_000) < budget) return void expect(grant()).toBe(64_000);
    if (aside) return void expect(grant()).toBeUndefined();
    expect(spent + quote.usdFor(grant())).toBeLessThanOrEqual(budget + 1e-9);
    expect(spent + quote.usdFor(grant() + 2)).toBeGreaterThan(budget);
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('a dead worker’s reservation lapses, and a free model needs no budget', () => {
  expect(fitToBudget(missionWith(0, 5, Date.now() - 1), 5, quoteFor('claude-sonnet-5-6', 1000))).toBe(64_000);
  expect(fitToBudget(missionWith(6, 1), 5, quoteFor('free', 1000))).toBe(64_000);
});

/** The turns, counted from 1, at which a call is warned and stopped. */
function fateOf(turnAt) {
  const repetition = new Repetition();
  const warned = [];
  for (let turn = 1; turn <= 100; turn += 1) {
    repetition.addCall(...turnAt(turn));
    repetition.endTurn();
    if (repetition.reaching(5)) return { warned, stopped: turn };
    if (repetition.needsWarning(5)) repetition.warned = !!warned.push(turn);
  }
  return { warned };
}

test.each([
  ['a command with a timing', (n) => ['test', `1 failing (${n}ms) at 10:00:${10 + n}\n# duration_ms ${n}.5`], [3], 5],
  ['two calls in turn', (n) => [n % 2, 'Same.'], [6], 10],
  ['an edit and its undoing', (n) => [n % 2 ? 'test' : `edit ${n % 4}`, 'Same.'], [9], 13],
  ['a command with some other number in it', (n) => ['test', `Port ${n} refused`], [18], 20],
])('%s is warned once, then stopped', (_, turnAt, warned, stopped) => {
  expect(fateOf(turnAt)).toEqual({ warned, stopped });
});

test.each([
  ['new edits, however often the tests fail alike', (n) => [n % 2 ? 'test' : `edit ${n}`, 'Same.']],
  ['reading ten files again between edits', (n) => [n % 11 ? `read ${n % 11}` : `edit ${n}`, 'Same.']],
])('honest work goes on: %s', (_, turnAt) => {
  expect(fateOf(turnAt)).toEqual({ warned: [] });
});
