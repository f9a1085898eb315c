import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { shortfallOf } from '../../activities/eval/marking.ts';
import { crewsFor } from '../../client/eval/crews.ts';
import { reportOf } from '../../client/eval/report.ts';
import { chanceOfSplit, interval } from '../../client/eval/statistics.ts';

test("the interval is Wilson's, and always holds the share", async () => {
  // Newcombe's worked examples (Statistics in Medicine, 1998).
  expect(interval(81, 263).map((end) => end.toFixed(4))).toEqual(['0.2553', '0.3662']);
  expect(interval(0, 20).map((end) => end.toFixed(4))).toEqual(['0.0000', '0.1611']);
  const holds = fc.property(fc.nat(100), fc.integer({ min: 1, max: 100 }), (some, cases) => {
    const solved = some % (cases + 1);
    const [low, high] = interval(solved, cases);
    return low >= 0 && low <= solved / cases && solved / cases <= high && high <= 1;
  });
  await fc.assert(holds, { seed: 1 });
});

test('the chance of a split is that of so many tosses of a coin', () => {
  expect([chanceOfSplit(0, 0), chanceOfSplit(3, 3), chanceOfSplit(5, 0), chanceOfSplit(1, 9)]).toEqual([
    1,
    1,
    2 / 32,
    22 / 1024,
  ]);
});

/** Each crew is a string with a letter for each case: solved, unsolved or void. */
function reportOn(...outcomes) {
  const names = { s: 'solved', u: 'unsolved', v: 'void' };
  const figures = { costUsd: 1, workedMs: 1000, rounds: 2, escalations: 0 };
  const trials = outcomes.flatMap((letters, crew) =>
    [...letters].map((letter, index) => ({ case: index, crew, outcome: names[letter], ...figures })),
  );
  const crews = outcomes.map((name) => ({ name, roles: {}, directives: [] }));
  return reportOf('id', { cases: [...outcomes[0]].map(() => ({ goal: 'Fix' })), crews }, trials);
}

test('a case counts only if every crew had a fair try, and unsolved cases are paid for by the solved', () => {
  const { crews, costUsd } = reportOn('suss', 'uuv');
  expect(crews).toMatchObject([
    { share: 0.5, costPerSolvedUsd: 2, rounds: 2 },
    { share: 0, costPerSolvedUsd: null },
  ]);
  expect(costUsd).toBe(7);
});

test('a difference is within noise until it is unlikely for all the pairs together', () => {
  const isNoise = (...outcomes) => reportOn(...outcomes).comparisons[0].withinNoise;
  expect(isNoise('sssss', 'uuuuu')).toBe(true);
  expect(isNoise('ssssss', 'uuuuuu')).toBe(false);
  expect(isNoise('ssssss', 'uuuuuu', 'uuuuuu')).toBe(true);
});

test('work is as good as the real commit only if nothing more fails, and enough tests pass', () => {
  const expected = { passed: false, failures: ['old'], passedCount: 5 };
  const suite = { expected, leastPassing: 5 };
  expect(shortfallOf(expected, suite)).toBeUndefined();
  expect(shortfallOf({ passed: true, passedCount: 6 }, suite)).toBeUndefined();
  expect(shortfallOf({ ...expected, failures: ['new'] }, suite)).toContain('The real tests fail');
  const uncovered = { passed: false, passedCount: 5, onlyCoverage: true };
  expect(shortfallOf(uncovered, suite)).toBeUndefined();
  expect(shortfallOf({ ...uncovered, passedCount: 4 }, suite)).toContain('The real tests fail');
  expect(shortfallOf({ passed: true }, suite)).toContain('0 pass, and 5 must');
});

test("a crew is the user's own but for what is named, and a change that means nothing is refused", () => {
  const own = {
    roles: { junior: { model: 'a', effort: 'low' }, senior: { model: 'b', effort: 'high' } },
    directives: [{}],
  };
  const [first, other, baseline] = crewsFor(own, ['junior=x.v1:0, junior.effort=max,directives=off']);
  expect(first).toMatchObject(own);
  expect(other).toMatchObject({ roles: { ...own.roles, junior: { model: 'x.v1:0', effort: 'max' } }, directives: [] });
  expect(baseline).toMatchObject({ roles: { junior: own.roles.senior }, alone: true });
  for (const bad of ['', 'intern=a', 'junior=', 'junior.effort=huge'])
    expect(() => crewsFor(own, [bad])).toThrow('describes no crew');
});
