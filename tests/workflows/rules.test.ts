import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openStage } from './stage.ts';

let stage;
beforeAll(async () => {
  stage = await openStage();
});
afterAll(() => stage.close());

const mostly = (usual, other, weight) =>
  fc.oneof({ arbitrary: fc.constant(usual), weight }, { arbitrary: other, weight: 1 });
const night = fc.record({
  steps: fc.integer({ min: 1, max: 3 }),
  baseline: fc.constantFrom('passing', 'failing', 'none'),
  work: fc.infiniteStream(
    mostly({ changed: true }, fc.record({ changed: fc.boolean(), explained: fc.boolean(), stopped: fc.boolean() }), 2),
  ),
  tests: fc.infiniteStream(mostly(true, fc.constant(false), 2)),
  verdicts: fc.array(mostly(1, fc.constant(0), 3), { minLength: 4, maxLength: 14 }),
  halts: fc.infiniteStream(
    mostly(undefined, fc.constantFrom('api', 'budget', 'limit', 'question', 'workspace', 'host'), 9),
  ),
  accepts: fc.infiniteStream(fc.boolean()),
});

function scriptFor({ steps, baseline, work, tests, verdicts, halts, accepts }) {
  const next = (stream) => stream.next().value;
  const unlessHalted = (outcome) => () => {
    const reason = next(halts);
    return reason ? { reason } : outcome();
  };
  const coder = unlessHalted(() => next(work));
  const left = [...verdicts];
  return {
    prepare: () => ({ tests: baseline, clone: 1, committed: 0 }),
    orchestrator: unlessHalted(() => ({ titles: Array.from({ length: steps }, (_, i) => `Step ${i + 1}`) })),
    junior: coder,
    senior: coder,
    test: unlessHalted(() => ({ passed: next(tests) })),
    reviewer: unlessHalted(() => ({ critical: left.shift() ?? 0 })),
    commit: unlessHalted(() => ({})),
    // Answered before the question is even recorded, which is the promptest that an answer can be.
    async ask({ id }, handle) {
      await handle.signal('answer', { questionId: id, text: 'Go on.', budgetUsd: 50, accept: next(accepts) });
      return { text: 'A question', channels: [] };
    },
  };
}

/** Walks through what happened as the design's rules tell it, and gives the number of escalated and stuck steps. */
function checkRules(log, { steps, baseline }) {
  const finished = log.filter(({ outcome }) => !outcome?.reason);
  const stuck = new Set(finished.filter(({ block }) => block?.reason === 'stuck').map(({ id }) => id));
  const told = ['junior', 'senior', 'test', 'reviewer', 'commit'];
  const story = finished.filter(({ name, id }) => told.includes(name) || (name === 'answered' && stuck.has(id)));
  const take = (name, place = {}) => {
    expect(story[0]).toMatchObject({ name, ...place });
    return story.shift();
  };
  let binding = baseline === 'passing';
  let escalated = 0;
  for (let step = 1; step <= steps; step += 1) {
    for (let round = 1; ; round += 1) {
      const work = take(round <= 3 ? 'junior' : 'senior', { step, round }).outcome;
      const passed = baseline !== 'none' && take('test', { step, round }).outcome.passed;
      const { critical } = take('reviewer', { step, round, last: step === steps }).outcome;
      const sound = !critical && !work.stopped && (work.changed || work.explained) && (passed || !binding);
      const waived = !sound && round >= 5 && round % 2 === 1 && take('answered').answer.accept;
      if (round === 4) escalated += 1;
      if (!sound && !waived) continue;
      take('commit', { step, round, waived });
      binding = passed;
      break;
    }
  }
  expect(story).toEqual([]);
  return { escalated, stuck: stuck.size };
}

test('whatever the verdicts, tests and answers: every round is reviewed, the junior gets three, the senior never comes early, and the mission ends', async () => {
  const nights = fc.sample(night, { seed: 2027, numRuns: 24 });
  const seen = await Promise.all(
    nights.map(async (one) => {
      const { status, log } = await stage.play(scriptFor(one));
      expect(status.state).toBe('done');
      return checkRules(log, one);
    }),
  );
  expect(seen.filter(({ escalated }) => escalated).length).toBeGreaterThan(5);
  expect(seen.filter(({ stuck }) => stuck).length).toBeGreaterThan(3);
});

test('a new workspace redoes only the round in progress, with the round count intact', async () => {
  let clone = 0;
  const { log } = await stage.play({
    prepare: () => ({ tests: 'none', clone: ++clone, committed: clone - 1 }),
    orchestrator: () => ({ titles: ['One', 'Two'] }),
    reviewer: ({ step, round }) =>
      step === 2 && round === 2 && clone === 1 ? { reason: 'host' } : { critical: step === 2 && round === 1 ? 1 : 0 },
  });
  expect(log.filter(({ name }) => name === 'junior').map(({ step, round }) => `${step}.${round}`)).toEqual([
    '1.1',
    '2.1',
    '2.2',
    '2.2',
  ]);
});

test('a steer that arrives during planning or the debrief still gets a new plan', async () => {
  const steerOnce = (outcome) => {
    let sent = false;
    return async (_, handle) => {
      if (!sent) await handle.signal('steer', 'More.');
      sent = true;
      return outcome;
    };
  };
  const duringDebrief = steerOnce({});
  const { log, status } = await stage.play({
    orchestrator: steerOnce({ titles: ['A step'] }),
    writer: (job, handle) => (job.step ? {} : duringDebrief(job, handle)),
  });
  expect(log.filter(({ name }) => name === 'orchestrator').map(({ revision }) => revision)).toEqual([0, 1, 2]);
  expect(status.steps.map(({ state }) => state)).toEqual(['done', 'done']);
});
