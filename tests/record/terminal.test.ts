import { expect, test, vi } from 'vitest';
import { activeDirectives, DIRECTIVES_CAP } from '../../activities/lessons/directives.ts';
import { readFindings } from '../../activities/lessons/findings.ts';
import { addCall } from '../../activities/record/calls.ts';
import { addEvent } from '../../activities/record/events.ts';
import { addRule } from '../../client/lessons.ts';
import { ownSite } from '../support/fixtures.ts';
import { inTerminal } from '../support/terminal.ts';
import { addMission, file, open } from './databases.ts';

async function siteAndRecord() {
  const site = await ownSite();
  vi.stubEnv('BISHOP_HOME', site.state);
  vi.stubEnv('BISHOP_DATABASE_URL', '');
  return { site, db: await open() };
}

/** The open question, which comes after `text`. */
const asking = (text) => new RegExp(`${text}[^◇]*◆  Make it a rule`);

test('the daily review takes patterns first, and approves, rewords, rejects and skips', async () => {
  const { site, db } = await siteAndRecord();
  for (const topic of ['dates', 'logging', 'naming', 'style']) await file(db, 'shop', topic, `Mind the ${topic}`);
  for (const repository of ['shop', 'bank']) await file(db, repository, 'rounding', 'Use cents.');
  const terminal = await inTerminal(site, ['findings'], { rows: 100 });
  await terminal.shows(asking('Pattern  rounding\n  in 2 repositories'));
  await terminal.press('Down', 'Enter');
  await terminal.shows(asking('Mind the dates'));
  await terminal.press('Down', 'Down', 'Enter');
  await terminal.shows(/◆ {2}The rule/);
  await terminal.type(' in UTC.');
  await terminal.press('Enter');
  await terminal.shows(asking('Mind the logging'));
  await terminal.press('Up', 'Enter');
  await terminal.shows(asking('Mind the naming'));
  await terminal.press('Enter');
  await terminal.shows(asking('Mind the style'));
  await terminal.press('C-c');
  await terminal.shows(/2 findings left for another day\.\n\[exit 0\]/);

  expect(await activeDirectives(db)).toMatchObject([
    { rule: 'Use cents.', repository: null },
    { rule: 'Mind the dates in UTC.', repository: 'shop' },
  ]);
  const states = (await readFindings(db)).map(({ state }) => state);
  expect(states.join(' ')).toBe('approved rejected proposed proposed approved approved');
});

test('when the cap refuses an approval, the review says why and asks again', async () => {
  const { site, db } = await siteAndRecord();
  await addRule(db, { rule: 'x'.repeat(DIRECTIVES_CAP), role: null, repository: null, topic: null });
  await file(db, 'shop', 'rounding', 'Use cents.');
  const terminal = await inTerminal(site, ['findings']);
  await terminal.shows(asking('Use cents'));
  await terminal.press('Down', 'Enter');
  await terminal.shows(asking('directives retire'));
  await terminal.press('Enter');
  expect(await terminal.shows(/\[exit 0\]/)).toContain('1 finding left');
});

test('stats, search and the lessons fit 80 columns', async () => {
  const { site, db } = await siteAndRecord();
  const long = 'The total was rounded half up, where the ledger rounds 半分 to even. '.repeat(4);
  await addMission(db, 'mission-20270102-01');
  await addEvent(db, 'mission-20270102-01', { kind: 'committed', text: '', round: 1 });
  const call = { mission: 'mission-20270102-01', key: 'k', directives: '[]', input_tokens: 9, cached_tokens: 7 };
  await addCall(db, { ...call, role: 'orchestrator', model: 'claude-fable-5-2', cost_usd: 12_345.67 });
  const topic = 'rounding-of-money-in-the-totals-of-every-monthly-statement';
  for (const repository of ['shop', 'bank'])
    await file(db, `git.example.invalid/team/${repository}`, topic, long, { observation: long });
  await site.json('findings', 'approve', '1');

  for (const args of [['stats'], ['search', 'ledger'], ['findings', '--all'], ['patterns'], ['directives']]) {
    const terminal = await inTerminal(site, args);
    const screen = await terminal.shows(/\[exit 0\]/);
    expect(screen).toMatch(args[0] === 'stats' ? /Bishop \(orchestrator\) +\$12345\.67 +█+\n/ : /rounded half up/);
    const unwrapped = (await terminal.screen('-J')).replace(/ +$/gm, '');
    expect(unwrapped.trim(), 'no line is left for the terminal to break').toBe(screen.trim());
  }
});
