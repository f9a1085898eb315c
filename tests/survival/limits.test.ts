import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { commonSite } from '../support/fixtures.ts';
import { approve, gate, handIn, planOf, read, write } from '../support/script.ts';
import { eventually } from '../support/site.ts';

const site = commonSite();
const limited = (limits, options) => site.mission({ files: { 'bishop.json': JSON.stringify({ limits }) }, ...options });

test('the limits are printed at launch, and a repository can lower them but not raise them', async () => {
  const { stderr, budgetUsd } = await limited({ budgetUsd: 900, turns: 50 }).run();
  expect(stderr).toContain('Limits: $25.00, 72 working hours, 40 steps, 50 turns a call');
  expect(stderr).toContain('cannot raise limits.budgetUsd');
  expect(budgetUsd).toBe(25);
});

test('the limit on steps blocks with the work kept, and any answer grants as many again', async () => {
  const mission = limited({ steps: 1 }, { crew: { orchestrator: () => [planOf('A', 'B', 'C')] } });
  const done = ({ steps }) => steps.filter(({ state }) => state === 'done').length;
  const first = await mission.run();
  expect([first.question.reason, done(first)]).toEqual(['limit', 1]);
  expect(done(await mission.answer())).toBe(2);
  expect((await mission.answer('Finish.')).state).toBe('done');
});

test('the limit on working hours blocks before the next request, and an answer grants as many again', async () => {
  const mission = limited({ hours: 0.0003 }, { fault: () => sleep(1100) });
  const { question } = await mission.run();
  expect(question).toMatchObject({ reason: 'limit', text: expect.stringContaining('has worked for 0.0003 hours') });
  expect(mission.requests.length).toBeLessThanOrEqual(1);

  // Each request takes longer than a grant lasts. On a busy machine, so may getting ready for one.
  const before = mission.requests.length;
  const again = await eventually(async () => {
    const status = await mission.answer();
    return mission.requests.length > before && status;
  });
  expect(again.question).toMatchObject({ reason: 'limit', text: expect.stringContaining('hours') });
  expect(mission.requests).toHaveLength(before + 1);
  await site.json('cancel', mission.id);
});

test('the limit on turns fails a coder’s round with its work kept, and blocks for a reviewer', async () => {
  const reads = (n) => Array.from({ length: n }, (_, i) => read('bishop.json', { limit: i + 1 }));
  const junior = ({ round }) => (round === 1 ? [write('kept.txt', 'x'), ...reads(5)] : [handIn()]);
  const mission = limited(
    { turns: 3 },
    { crew: { junior, reviewer: ({ round }) => [...reads(round === 1 ? 0 : 4), approve()] } },
  );
  expect((await mission.run()).question.text).toContain('Apone (reviewer) used all 3 turns');
  expect(await mission.answer()).toMatchObject({ state: 'done', steps: [{ rounds: 2 }] });
  expect(mission.tree()).toContain('kept.txt');
});

test('a model with no known price is refused at launch', async () => {
  const { goal, repo, requests } = site.mission({
    files: { 'bishop.json': '{ "roles": { "junior": { "model": "claude-new" } } }' },
  });
  expect(await site.bishop('run', goal, '--repo', repo)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('no known price for the model claude-new'),
  });
  expect(requests).toEqual([]);
});

test('an unforeseen fault after a turn is tried again and then blocks, with no turn paid twice', async () => {
  const ruinIndex = () => {
    writeFileSync(index(), 'ruined');
    return handIn();
  };
  const index = () => join(site.state, 'workspaces', mission.id, 'repo/.git/index');
  const started = gate();
  const mission = site.mission({ crew: { junior: () => [write('a.txt', 'x'), () => started.opened.then(ruinIndex)] } });
  await mission.run('--detach');
  started.open();
  expect((await mission.rest()).question).toMatchObject({
    reason: 'workspace',
    text: expect.stringContaining('index'),
  });
  expect(mission.requests.filter(({ role }) => role === 'junior')).toHaveLength(2);
});
