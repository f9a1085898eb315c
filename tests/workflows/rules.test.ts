import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { gate } from '../support/script.ts';
import { openStage } from './stage.ts';

let stage;
beforeAll(async () => {
  stage = await openStage();
});
afterAll(() => stage.close());

const mostly = (usual, other, weight) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight }, { arbitrary: other, weight: 1 });
/** A plan in which each step needs any of those before it. Titles recur, so a new plan keeps some steps and drops others. */
const graph = fc.uniqueArray(fc.constantFrom(...'ABCDEF'), { minLength: 1, maxLength: 5 }).chain((titles) =>
  fc.tuple(
    ...titles.map((title, i) =>
      fc.record({
        title: fc.constant(title),
        needs: fc.subarray(
          Array.from({ length: i }, (_, n) => n + 1),
          { maxLength: Math.min(i, 1) },
        ),
      }),
    ),
  ),
);
const stream = (arbitrary) => fc.iterator(fc.noBias(arbitrary), { minLength: Infinity });
const night = fc.record({
  plans: stream(graph),
  verdicts: fc.array(
    fc.record({ critical: mostly(1, fc.constant(0), 4), replan: mostly(false, fc.constant(true), 5) }),
    { minLength: 6, maxLength: 18 },
  ),
  landings: stream(mostly('landed', fc.constantFrom('refused', 'again'), 5)),
  halts: stream(mostly(undefined, fc.constantFrom('api', 'budget', 'limit', 'question', 'workspace', 'host'), 14)),
  replies: stream(fc.constantFrom('accept', 'accept', 'guide', 'guide', 'steer')),
});

function scriptFor({ plans, verdicts, landings, halts, replies }) {
  const next = (values) => values.next().value;
  const left = [...verdicts];
  let steers = 0;
  return {
    stepsAtOnce: 3,
    plan: () => next(plans),
    verdict: () => left.shift() ?? { critical: 0 },
    landing: () => next(landings),
    async before({ name, id, step, block }, handle) {
      if (['orchestrator', 'junior', 'senior', 'test', 'reviewer', 'land', 'writer'].includes(name)) {
        const reason = next(halts);
        // Long enough for another landing to overlap this one, if the workflow would let it.
        if (name === 'land') await sleep(30);
        return reason && { reason, step: reason === 'budget' ? undefined : step };
      }
      if (name !== 'ask') return undefined;
      // Sent before the question is even recorded, which is the promptest that a reply can be.
      const reply = next(replies);
      if (reply === 'steer' && block.reason === 'stuck' && ++steers < 3) await handle.signal('steer', 'Think again.');
      else await handle.signal('answer', { questionId: id, text: 'Go on.', budgetUsd: 50, accept: reply === 'accept' });
      return undefined;
    },
  };
}

/** Walks through what happened, holds each activity to the design's rules, and tallies the cases that came up. */
function checkRules(log, seen) {
  const stuckOn = new Map(log.flatMap(({ id, block }) => (block?.reason === 'stuck' ? [[id, block.step]] : [])));
  /** By step: what it needs, the rounds that it took over, its last round coded, that round's verdict, the human's word. */
  const steps = new Map();
  const tally = (what) => seen.set(what, (seen.get(what) ?? 0) + 1);

  for (const [at, { name, outcome, round, began, ...job }] of log.entries()) {
    const step = steps.get(job.step);
    const beside = (kinds) => log.slice(began, at).filter((other) => kinds.includes(other.name));
    if (outcome.reason) continue;
    if (name === 'orchestrator') {
      for (const { id, needs, rounds, state } of outcome.steps) {
        if (!steps.get(id)?.round) steps.set(id, { round: 0, inherited: rounds });
        Object.assign(steps.get(id), { needs, dropped: state === 'dropped' });
        if (state === 'dropped') tally('dropped');
      }
    } else if (name === 'steered') {
      for (const other of steps.values()) other.word = 'steer';
    } else if (name === 'answered' && stuckOn.has(job.id)) {
      steps.get(stuckOn.get(job.id)).word = job.answer.accept ? 'accept' : 'guide';
      tally('stuck');
    } else if (name === 'junior' || name === 'senior') {
      expect([step.dropped, step.landed, name]).toEqual([false, undefined, round <= 3 ? 'junior' : 'senior']);
      if (round === step.round) continue;
      if (step.round)
        expect([round, step.failed], 'only a failed review brings another round').toEqual([step.round + 1, true]);
      else {
        expect([name, round], 'every step starts with the junior').toEqual(['junior', step.inherited + 1]);
        expect(step.needs.filter((need) => !steps.get(need).landed)).toEqual([]);
        if (step.inherited) tally('inherited');
      }
      if (round > 5 && round % 2 === 0)
        expect(step.word, 'the senior gets two rounds, then the human speaks').toBeDefined();
      if (round > 5 && round % 2 === 0) step.word = undefined;
      if (round === 4) tally('escalated');
      if ([...steps.values()].some((other) => other !== step && other.round && !other.landed && !other.dropped))
        tally('side by side');
      Object.assign(step, { round, failed: undefined });
    } else if (name === 'reviewer') {
      expect(round).toBe(step.round);
      step.failed = outcome.critical > 0;
    } else if (name === 'land') {
      expect(round).toBe(step.round);
      expect(step.failed === false || step.word === 'accept', 'only passed or accepted work lands').toBe(true);
      expect(beside(['land']), 'steps land one at a time').toEqual([]);
      if (outcome.landing === 'landed') step.landed = true;
      if (outcome.landing === 'refused') step.failed = true;
    }
  }
}

test('whatever the graph, verdicts, new plans and answers: every round is reviewed, the junior gets three, the senior never comes early, and the mission ends', async () => {
  const seen = new Map();
  const nights = await fc.sample(night, { seed: 2027, numRuns: 16 });
  await Promise.all(
    nights.map(async (one) => {
      const { status, log } = await stage.play(scriptFor(one));
      expect([status.state, status.steps.filter(({ state }) => state !== 'done' && state !== 'dropped')]).toEqual([
        'done',
        [],
      ]);
      checkRules(log, seen);
    }),
  );
  for (const what of ['escalated', 'stuck', 'dropped', 'inherited', 'side by side'])
    expect(seen.get(what), what).toBeGreaterThan(0);
});

test('no more steps work at once than the host allows, and one that waits for the human makes room', async () => {
  const [working, counts] = [new Set(), []];
  const [threeIn, othersDone] = [gate(), gate()];
  let landed = 0;
  const { status } = await stage.play({
    stepsAtOnce: 3,
    plan: () => [...'ABCDEF'].map((title) => ({ title, needs: [] })),
    async before({ name, step }, handle) {
      if (name === 'rest') await othersDone.opened.then(() => handle.signal('answer', 'Go on.'));
      if (name === 'land' && ++landed === 5) othersDone.open();
      if (name === 'writer') working.delete(step);
      if (name !== 'junior') return undefined;
      if (step === 1 && landed < 5) return { reason: 'question', step };
      counts.push(working.add(step).size);
      if (working.size === 3) threeIn.open();
      return threeIn.opened;
    },
  });
  expect([status.state, Math.max(...counts)]).toEqual(['done', 3]);
});

test('steps that lose their host together find one new host, and play their rounds again', async () => {
  const bothIn = gate();
  const lost = new Set();
  const { log } = await stage.play({
    plan: () => ['A', 'B'].map((title) => ({ title, needs: [] })),
    async before({ name, step }) {
      if (name !== 'reviewer' || lost.has(step)) return undefined;
      if (lost.add(step).size === 2) bothIn.open();
      return bothIn.opened.then(() => ({ reason: 'host' }));
    },
  });
  const named = (wanted) => log.filter(({ name }) => name === wanted);
  expect([named('place').length, named('prepare').length]).toEqual([2, 2]);
  expect(
    named('junior')
      .map(({ step, round }) => `${step}.${round}`)
      .sort(),
  ).toEqual(['1.1', '1.1', '2.1', '2.1']);
});

test('a steer that arrives during planning or the debrief still gets a new plan', async () => {
  const toSteer = new Set(['orchestrator', 'writer']);
  const { log, status } = await stage.play({
    async before({ name, step }, handle) {
      if (!step && toSteer.delete(name)) await handle.signal('steer', 'More.');
    },
  });
  expect(log.filter(({ name }) => name === 'orchestrator')).toHaveLength(3);
  expect(status.steps.map(({ state }) => state)).toEqual(['done', 'done']);
});
