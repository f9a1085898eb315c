import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAnswer } from '../../workflows/answering.ts';
import { waysToAnswer } from '../../workflows/ways.ts';

const QUESTIONS = [
  ...['plan', 'stuck', 'workspace', 'confirm', 'after'].map((reason) => ({ reason, acceptable: true })),
  ...['question', 'stuck', 'budget', 'api', 'limit', 'workspace'].map((reason) => ({ reason, acceptable: false })),
].map((question) => ({ id: 'q1', text: '', ...question }));
const read = (sent, question) => readAnswer(sent, { questions: [question], costUsd: 3 });
const asked = (reason) => QUESTIONS.find((question) => question.reason === reason);

test('a plain yes accepts a plan, and a yes with more to it is guidance', () => {
  for (const yes of ['Yes', ' yes. ', 'OK!', 'LGTM', 'Yes, go ahead', true, { text: 'approved' }])
    expect(read(yes, asked('plan')).answer).toEqual({ accept: true });
  for (const words of ['Yes, but in one step', 'No', 'yesterday'])
    expect(read(words, asked('plan')).answer).toEqual({ text: words });
});

test('a step that is stuck on a conflict cannot be accepted, and is not paid for again as if it had been', () => {
  const conflict = { ...asked('stuck'), acceptable: false };
  expect(read({ accept: true }, conflict).objection).toContain('cannot be accepted');
  expect(read('Keep both.', conflict).objection).toBeUndefined();
});

test('no words accept anything but a plan', async () => {
  const words = fc.oneof(fc.string(), fc.constantFrom('yes', 'accept', 'OK', true));
  const others = fc.constantFrom(...QUESTIONS.filter(({ reason }) => reason !== 'plan'));
  await fc.assert(
    fc.property(words, others, (sent, question) => !read(sent, question).answer?.accept),
    { seed: 1 },
  );
  expect(read('Yes', asked('stuck')).objection).toMatch(/plain yes/);
});

test('a plain number is a budget where one is asked for, if it is above what has been spent', () => {
  for (const amount of [40, '40', '$40.00']) expect(read(amount, asked('budget')).answer).toEqual({ budgetUsd: 40 });
  expect(read('2', asked('budget')).objection).toContain('has spent $3.00');
  expect(read('40', asked('question')).answer).toEqual({ text: '40' });
});

test('every payload that is offered settles its question', () => {
  for (const question of QUESTIONS)
    for (const { payload } of waysToAnswer(question, 3)) expect(read(payload, question).objection).toBeUndefined();
});
