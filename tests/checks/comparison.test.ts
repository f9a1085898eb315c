import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { judge, reconciled } from '../../activities/toolchains/checks/comparison.ts';
import { afterRenames } from '../../activities/toolchains/checks/renames.ts';

const ids = fc.array(fc.constantFrom(...'abcde'), { maxLength: 6 });
const run = (failures) => ({ name: 'test', passed: failures?.length === 0, failures, output: '' });
const times = (list, id) => list.filter((other) => other === id).length;

test('work is blamed exactly when some failure occurs more often than it did before', async () => {
  await fc.assert(
    fc.property(ids, ids, (before, after) => {
      const worse = after.some((id) => times(after, id) > times(before, id));
      expect(judge(run(before), run(after)).standing).toBe(worse ? 'broken' : after.length ? 'known' : 'passing');
    }),
    { seed: 13 },
  );
});

test('of two runs on one tree, what fails in both is failing and the rest is flaky', async () => {
  await fc.assert(
    fc.property(
      ids.filter(({ length }) => length),
      ids,
      (first, second) => {
        const { failures, flaky = [] } = reconciled(run(first), run(second));
        for (const id of 'abcde') {
          const counts = [times(first, id), times(second, id)];
          expect([times(failures, id), times(flaky, id)]).toEqual([
            Math.min(...counts),
            Math.abs(counts[0] - counts[1]),
          ]);
        }
      },
    ),
    { seed: 13 },
  );
});

test('a failure that cannot be read is blamed, unless the one before it could not be read either', () => {
  const standings = [[], ['a'], undefined].map((before) => judge(run(before), run(undefined)).standing);
  expect(standings).toEqual(['broken', 'broken', 'unclear']);
});

test('a test that is known to be flaky is not blamed on the work', () => {
  expect(judge({ ...run([]), flaky: ['a'] }, run(['a', 'b']), ['b']).standing).toBe('known');
});

test('a check that fails twice with no failure in common is not excused', () => {
  expect(judge(run([]), reconciled(run(['a']), run(['b']))).standing).toBe('unclear');
});

test.each([
  ['test/a.test.js > old', 'spec/b.test.js > old'],
  ['web/test/a.test.js:no-undef', 'web/spec/b.test.js:no-undef'],
  ['test_x (tests.test_a.Sums.test_x)', 'test_x (tests.test_b.Sums.test_x)'],
  ['test_x (test_a.Sums.test_x)', 'test_x (test_b.Sums.test_x)'],
  ['test/a.test.js > utils', 'spec/b.test.js > utils'],
  ['reads test_a.py', 'reads test_a.py'],
  ['test/data.test.js > other/test/a.test.js', 'test/data.test.js > other/test/a.test.js'],
])('the known failure %s follows its file', (before, after) => {
  const renames = new Map([
    ['web/test/a.test.js', 'web/spec/b.test.js'],
    ['src/utils.js', 'src/helpers.js'],
    ['web/tests/test_a.py', 'web/tests/test_b.py'],
  ]);
  expect(afterRenames([before], renames, [after])).toEqual([after]);
});

test('a run that no longer finds any test is blamed, though it exits well', () => {
  const passing = (passedCount) => ({ ...run([]), passedCount });
  const pairs = [
    [2, 0],
    [2, 1],
    [0, 0],
    [2, undefined],
  ];
  expect(pairs.map(([before, after]) => judge(passing(before), passing(after)).standing)).toEqual([
    'broken',
    'passing',
    'passing',
    'passing',
  ]);
});
