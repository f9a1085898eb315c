import { stripVTControlCharacters } from 'node:util';
import { expect, test } from 'vitest';
import { nextSteps } from '../../client/terminal/mission.ts';

const shown = (status) =>
  stripVTControlCharacters(nextSteps({ id: 'm', steps: [], questions: [], checks: [], caveats: [], ...status }));
const offeredFor = (failed) =>
  shown({ questions: [{ id: 'q1', reason: 'workspace', acceptable: false, text: 'It failed.', failed }] }).match(
    /bishop answer .*/g,
  );

test('a mission that committed nothing still shows its caveats, and the checks behind them', () => {
  const done = { state: 'done', endedAt: 1 };
  const checks = [{ name: 'test', before: 'failing', after: 'unclear' }];
  expect(shown({ ...done, checks, caveats: ['test fails'] })).toMatch(/^Nothing .*\n.*✗ test.*\nMind: test fails\.$/);
  expect(shown(done)).toBe('');
});

test('a command that cannot run comes with the option that replaces it', () => {
  const retry = 'bishop answer m';
  expect(offeredFor(['set-up'])).toEqual([retry, `${retry} --setup "your command"`]);
  expect(offeredFor(['test', 'lint'])).toEqual([
    retry,
    `${retry} --test "your command"`,
    `${retry} --check lint="your command"`,
  ]);
  expect(offeredFor(undefined)).toEqual([retry]);
});
