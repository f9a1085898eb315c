import { expect, test } from 'vitest';
import { asPlanned } from '../../activities/crew/criteria.ts';
import { testStateOf } from '../../activities/record/checks.ts';

test('a verdict on one criterion says nothing of another that differs only by a sign', () => {
  const given = { criterion: 'f(1) throws', met: true, evidence: 'Ran it.' };
  expect(asPlanned([given], ['f(1) throws', 'f(-1) throws'])).toEqual([given]);
});

test('the tests pass only if every suite does', () => {
  const beside = (name) =>
    testStateOf([
      { name: 'test', passed: true },
      { name, passed: false },
    ]);
  expect(['tests:api', 'lint'].map(beside)).toEqual(['failing', 'passing']);
});
