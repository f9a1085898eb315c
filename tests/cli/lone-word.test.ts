import { expect, test } from 'vitest';
import { readLoneWord } from '../../client/commands/lone-word.ts';

const [TIPS, MAIL] = ['mission-20270102-02-add-tips-split-bill', 'mission-20270102-01-mail-export'];
const ENDED = [MAIL, 'mission-20270101-10-say-yes-1-export', 'mission-20270101-09-show-kilometres', 'nightly'];
const record = (reason) => [
  { id: TIPS, question: { reason }, endedAt: null },
  ...ENDED.map((id) => ({ id, question: null, endedAt: 1 })),
];
const answer = (word, reason, hasOption = false) =>
  readLoneWord(word, record(reason), { command: 'answer', hasOption });
const steer = (word) => readLoneWord(word, record('plan'), { command: 'steer' });

test('with an option, a word that names any mission is an id', () => {
  for (const word of ['mail', 'Mail', 'export', 'expo', '01', '10', 'tips'])
    expect(answer(word, 'plan', true)).toEqual({ id: word });
  for (const word of ['yes', 'Thanks']) expect(answer(word, 'plan', true)).toEqual({ text: word });
});

test('a word that could be a mission or words is refused, with both ways to type it', () => {
  const both = (command, id, word) =>
    new RegExp(`bishop ${command} ${id} "your words"\n.*bishop ${command} ${TIPS} ${word}$`);
  for (const word of ['mail', 'export', '01']) {
    expect(() => answer(word, 'plan')).toThrow(both('answer', MAIL, word));
    expect(() => steer(word)).toThrow(both('steer', MAIL, word));
  }
  expect(() => answer('tips', 'question')).toThrow(both('answer', TIPS, 'tips'));
});

test('a whole id is an id, and so is a word of the open mission where no words are needed', () => {
  for (const word of [MAIL, `bishop/${MAIL}`, 'nightly']) expect(answer(word, 'question')).toEqual({ id: word });
  expect([answer('tips', 'api'), steer('tips')]).toEqual([{ id: 'tips' }, { id: 'tips' }]);
});

test('a yes, a number and a fragment are answers, whatever ids they occur in', () => {
  for (const word of ['yes', 'Metres.', 'metres', '1', '10', 'tip', 'Euros'])
    expect(answer(word, 'question')).toEqual({ text: word });
  expect(steer('Stop')).toEqual({ text: 'Stop' });
});
