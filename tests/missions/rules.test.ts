import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { commonSite } from '../support/fixtures.ts';
import { approve, ask, bash, forever, handIn, planOf, read, reject, text, tool, write } from '../support/script.ts';

const site = commonSite();
const rounds = (coder, n) => Array.from({ length: n }, () => [coder, 'reviewer']).flat();
const hasAnswer = 'grep -q 42 answer.txt || { echo "no $((6 * 7)) here"; exit 1; }';

test('each accepted step is one commit on the mission’s branch, and nothing else in the repository changes', async () => {
  const junior = ({ step }) => [
    write(`${step}.txt`, 'x\n'),
    handIn(`Adds file ${step}.`, { assumptions: ['Plain text will do.'] }),
  ];
  const mission = site.mission({ crew: { orchestrator: () => [planOf('Add one', 'Add two')], junior } });
  const before = mission.git('for-each-ref');
  const status = await mission.run();

  expect(status).toMatchObject({ state: 'done', tests: 'none', question: null, workspace: null });
  expect(status.id).toMatch(/^mission-\d{8}-\d{2,}-improve-sample-job-\d+$/);
  expect(mission.calls.map(({ role }) => role).join(' ')).toBe(
    'orchestrator junior reviewer writer junior reviewer writer',
  );
  expect(mission.git('log', '--format=%s', `main..${status.branch}`)).toBe('Add two\nAdd one');
  expect(mission.git('log', '-1', '--format=%b', status.branch)).toBe(
    `Adds file 2.\n\nAssumptions:\n- Plain text will do.\n\nBishop-Mission: ${status.id}\nBishop-Step: 2, by Hicks, in 1 round`,
  );
  expect(mission.git('for-each-ref', 'refs/heads/main', 'refs/tags')).toBe(before);
  expect(status.costUsd).toBeCloseTo(mission.billed, 8);
  expect(existsSync(join(site.state, 'workspaces', status.id))).toBe(false);
});

describe('in a step that takes the junior’s three rounds and one of the senior’s', () => {
  const junior = ({ round }) => [
    [text('Private musing'), write('a.txt', `${round}`)],
    handIn('Done.', { replies: [{ id: '1.1', reply: 'Moved the bound.' }] }),
  ];
  const senior = () => [[bash('echo once >> log.txt'), ask('Which unit?'), bash('echo after >> log.txt')], handIn()];
  const verdicts = [
    reject('Off by one'),
    reject('Still off by one', '1.1'),
    reject('No', '1.1'),
    approve('Terse name'),
  ];
  let mission, asked, answered;
  beforeAll(async () => {
    mission = site.mission({ crew: { junior, senior, reviewer: ({ round }) => [verdicts[round - 1]] } });
    asked = await mission.run();
    answered = await mission.answer('Metres.');
  });

  test('each role has its own model, effort and tools', () => {
    const seen = Object.fromEntries(
      mission.requests.map(({ role, body }) => [
        role,
        `${body.model} ${body.output_config.effort}: ${body.tools.map(({ name }) => name).join(' ')}`,
      ]),
    );
    expect(seen).toEqual({
      orchestrator: 'claude-fable-5-2 max: read glob grep recall ask submit_plan',
      junior: 'claude-sonnet-5-6 medium: read glob grep edit write bash install submit_work',
      reviewer: 'claude-opus-5-6 medium: read glob grep bash submit_review',
      senior: 'claude-opus-5-6 high: read glob grep edit write bash install ask submit_work',
      writer: 'claude-haiku-5-5 low: submit_notes',
    });
  });

  test('an issue keeps its id across rounds, and the reviewer sees replies but not the coder’s conversation', async () => {
    expect(await mission.log()).toMatch(
      /1\.1 \(critical\): Off by one[\s\S]*1\.1 \(critical\): Still off[\s\S]*1\.2 \(warning\): Terse name/,
    );
    expect(mission.of('reviewer')[1].brief).toMatch(/Off by one[\s\S]*Reply to 1\.1: Moved the bound/);
    expect(mission.of('reviewer')[1].brief).not.toContain('Private musing');
  });

  test('a question from the senior waits in the mission, and its answer goes on with the same conversation', () => {
    expect(asked.question).toMatchObject({ reason: 'question', text: 'Vasquez asks: Which unit?' });
    expect(answered).toMatchObject({ state: 'done', steps: [{ rounds: 4 }] });
    expect(mission.of('senior').map(({ results }) => results[1].text)).toEqual(['Metres.']);
    expect(mission.file('log.txt')).toBe('once\nafter\n');
  });
});

test('a stuck step goes to the senior, then to the human, whose guidance buys two rounds and binds the reviewer', async () => {
  const reviewer = ({ step, round }) => [step === 1 && round < 8 ? reject(`Objection ${round}`) : approve()];
  const mission = site.mission({ crew: { orchestrator: () => [planOf('Hard', 'Easy')], reviewer } });
  const blocked = await mission.run();
  expect([blocked.exitCode, blocked.question.reason]).toEqual([3, 'stuck']);
  expect(blocked.question.text).toMatch(/"Hard", has failed 5 rounds[\s\S]*Objection 5[\s\S]*Round 4, Vasquez/);
  expect(mission.order).toEqual(['orchestrator', ...rounds('junior', 3), ...rounds('senior', 2)]);
  expect(mission.of('senior')[0].brief).toMatch(/Objection 1[\s\S]*Objection 3/);

  expect((await mission.answer('Use a loop.')).steps[0]).toMatchObject({ rounds: 7, escalated: true });
  expect((await mission.answer('Any loop.')).state).toBe('done');
  expect(mission.order.slice(11)).toEqual([...rounds('senior', 3), ...rounds('junior', 1)]);
  for (const role of ['senior', 'reviewer'])
    expect(mission.of(role).find(({ round }) => round === 6).brief).toContain('Use a loop.');
});

test('tests that passed before bind every round, whatever the reviewer says', async () => {
  const junior = ({ round }) => [write('answer.txt', round === 1 ? '41\n' : '42!\n'), handIn()];
  const mission = site.mission({ files: { 'answer.txt': '42\n' }, crew: { junior } });
  expect(await mission.run('--test', hasAnswer)).toMatchObject({
    state: 'done',
    tests: 'passing',
    steps: [{ rounds: 2 }],
  });
  expect(mission.of('junior')[1].brief).toContain('no 42 here');
});

test('tests that fail at launch are only evidence, until they have passed once', async () => {
  const junior = ({ step, round }) => [
    write('answer.txt', step === 2 || round === 2 ? `42 ${step}` : `41 ${step}`),
    handIn(),
  ];
  const mission = site.mission({
    files: { 'answer.txt': '0\n' },
    crew: { orchestrator: () => [planOf('A', 'B', 'C')], junior },
  });
  const status = await mission.run('--test', hasAnswer);
  expect(status.steps.map(({ rounds }) => rounds)).toEqual([1, 1, 2]);
  expect(status.stderr).toContain('The tests fail before the mission');
  expect(mission.of('orchestrator')[0].brief).toContain('no 42 here');
});

test('a human who accepts a failing step is named, and the tests are evidence again', async () => {
  const coder = ({ step }) => [write('answer.txt', `${step}`), handIn()];
  const mission = site.mission({
    files: { 'answer.txt': '42\n' },
    crew: { orchestrator: () => [planOf('A', 'B')], junior: coder, senior: coder },
  });
  await mission.run('--test', hasAnswer);
  const status = await mission.answer('--accept');
  expect(status).toMatchObject({ state: 'done', tests: 'failing', steps: [{ rounds: 5 }, { rounds: 1 }] });
  expect(status.stderr).toContain('The tests fail.');
  expect(mission.git('log', '-1', '--format=%b', `${status.branch}~`)).toMatch(/Waived by \S+:\n- The tests fail/);
});

test('an empty round fails, unless the coder says why and the review passes', async () => {
  const junior = ({ round }) => [handIn('Looked.', { no_change_reason: round === 1 ? ' ' : 'It is already so.' })];
  const mission = site.mission({ crew: { junior } });
  expect(await mission.run()).toMatchObject({ state: 'done', steps: [{ rounds: 2 }] });
  expect(await mission.log()).toContain('No change: It is already so.');
  expect(mission.git('branch', '--list', mission.branch)).toBe('');
});

test('a tool that the role lacks, and input that does not fit, get an error and do nothing', async () => {
  const orchestrator = () => [
    [write('a.txt', 'x'), bash('touch b.txt')],
    planOf(),
    tool('submit_plan', { steps: 'many' }),
    planOf('Only'),
  ];
  const junior = () => [
    [ask('Why?'), tool('write', { file_path: 'c.txt' }), tool('constructor', {}), planOf('Mine')],
    write('d.txt', 'x'),
    handIn(),
  ];
  const mission = site.mission({ crew: { orchestrator, junior } });
  await mission.run();
  expect(mission.of('orchestrator')[0].results.map(({ text }) => text)).toEqual([
    expect.stringContaining('no tool named write'),
    expect.stringContaining('no tool named bash'),
    expect.stringContaining('at least one step'),
    expect.stringContaining('criteria'),
  ]);
  expect(mission.of('junior')[0].results.map(({ error }) => error)).toEqual([true, true, true, true, false]);
  expect(mission.tree()).toEqual(['README.md', 'd.txt']);
});

test('a coder that repeats itself or never hands in fails its round, which is still reviewed', async () => {
  const junior = ({ round }) =>
    [forever(read('README.md')), forever(text('Done, I think.')), [write('a.txt', 'x'), handIn()]][round - 1];
  const mission = site.mission({ crew: { junior } });
  expect((await mission.run()).state).toBe('done');
  expect(mission.order).toEqual(['orchestrator', ...rounds('junior', 3)]);
  expect(
    mission.of('junior').map((call) => mission.requests.filter((request) => request.call === call).length),
  ).toEqual([5, 3, 2]);
  const last = mission.requests.findLast(({ call }) => call === mission.of('junior')[0]);
  expect(JSON.stringify(last.body).match(/your call will be stopped/g)).toHaveLength(1);
});

test('a reviewer with no verdict blocks the mission; a writer with no notes does not', async () => {
  const silence = [text('Fine.'), text(' '), []];
  const mission = site.mission({
    crew: { reviewer: () => [...silence, approve()], writer: () => forever(text('Hm.')) },
  });
  expect((await mission.run()).question).toMatchObject({ reason: 'limit', text: expect.stringContaining('Apone') });
  expect((await mission.answer('Use submit_review.')).state).toBe('done');
  expect(JSON.stringify(mission.requests.findLast(({ role }) => role === 'reviewer').body.messages.at(-1))).toContain(
    'Use submit_review.',
  );
  expect(await mission.log()).toContain('Wrote nothing');
});

test('a hand-in is not taken beside a second one, nor beside a question that it has not heard answered', async () => {
  const orchestrator = () => [[ask('Which?'), planOf('Guessed')], planOf('Informed')];
  const reviewer = ({ round }) => (round === 1 ? [[reject('Wrong'), approve()], reject('Wrong')] : [approve()]);
  const mission = site.mission({ crew: { orchestrator, reviewer } });
  await mission.run();
  expect((await mission.answer('This.')).steps).toMatchObject([{ title: 'Informed', rounds: 2 }]);
});
