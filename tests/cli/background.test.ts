import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { KEY } from '../support/api.ts';
import { sharedSite } from '../support/fixtures.ts';
import { processesIn } from '../support/processes.ts';
import { COMMAND, NO_KEY } from '../support/site.ts';

const site = sharedSite();
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => statSync(path).isFile());

test('a missing key is named before anything starts', async () => {
  for (const args of [['run', 'A goal', '--repo', site.repo()], ['up'], ['worker']]) {
    expect(await site.bishopWith(NO_KEY, ...args)).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining('ANTHROPIC_API_KEY'),
    });
  }
  expect(processesIn(site.state)).toEqual([]);
  expect(await site.json('status')).toEqual([]);
});

test('commands that race start one server, on a free port when the usual one is taken', async () => {
  // Whether this or another program holds the usual port, it is taken.
  const squatter = createServer().listen(7233, '127.0.0.1');
  await once(squatter, 'listening').catch(() => {});
  onTestFinished(() => squatter.close());
  const up = async () => JSON.parse((await site.exec(process.execPath, [COMMAND, 'up', '--json'])).stdout);
  const [first, ...others] = await Promise.all([up(), up(), up()]);
  expect(others).toEqual([first, first]);
  expect(first.address).toMatch(/^127\.0\.0\.1:\d+$/);
  if (squatter.listening) expect(first.address).not.toBe('127.0.0.1:7233');
  expect((await fetch(first.ui)).status).toBe(200);
});

test('histories are kept for years, every file is private, and none holds the key', async () => {
  const missions = await Promise.all([1, 2, 3].map(() => site.mission().run()));
  expect(new Set(missions.map(({ id }) => id)).size).toBe(3);
  const { config } = JSON.parse(
    await site.temporal('operator', 'namespace', 'describe', '--namespace', 'default', '--output', 'json'),
  );
  expect(Number.parseInt(config.workflowExecutionRetentionTtl, 10)).toBeGreaterThan(5 * 365 * 86_400);

  const files = filesIn(site.state);
  expect(files).toEqual(
    expect.arrayContaining(
      ['temporal/temporal.db', 'record.db', 'logs/worker.log'].map((name) => join(site.state, name)),
    ),
  );
  expect(files.filter((path) => statSync(path).mode & 0o077)).toEqual([]);
  expect(files.filter((path) => readFileSync(path).includes(KEY))).toEqual([]);
  for (const line of readFileSync(join(site.state, 'logs/worker.log'), 'utf8').trim().split('\n'))
    expect(JSON.parse(line)).toHaveProperty('level');
});

test('exporting the embedded server’s own address changes nothing', async () => {
  const { pids, address } = await site.json('up');
  expect(JSON.parse((await site.bishopWith({ TEMPORAL_ADDRESS: address }, 'up', '--json')).stdout).pids).toEqual(pids);
});

describe('when the settings change', () => {
  let [stranded, question, pids] = [];

  beforeAll(async () => {
    const gone = { status: 404, type: 'not_found_error', message: 'model: claude-sonnet-5-6' };
    stranded = site.mission({
      fault: ({ body, turn }) => (body.model.includes('sonnet') && turn === 1 ? gone : undefined),
    });
    ({ question } = await stranded.run());
    ({ pids } = await site.json('up'));
    site.configure({ roles: { junior: { model: 'claude-opus-5-6', effort: 'high' } } });
  });

  test('a shell with no key leaves the worker alone, and a changed key or setting restarts it with a word', async () => {
    expect(JSON.parse((await site.bishopWith(NO_KEY, 'up', '--json')).stdout).pids).toEqual(pids);

    site.api.key = 'another-key';
    site.env.ANTHROPIC_API_KEY = site.api.key;
    const mission = site.mission();
    expect((await mission.run()).stderr).toContain(
      'Restarting the worker, because of a change in the API key and the settings',
    );
    expect(mission.requests.find(({ role }) => role === 'junior').body.output_config.effort).toBe('high');
    expect(await site.json('up')).not.toMatchObject({ pids });
  });

  test('a model that the API stops serving blocks, and the mission goes on with the one that replaces it', async () => {
    expect(question.text).toContain('model: claude-sonnet-5-6');
    expect(await stranded.answer()).toMatchObject({ state: 'done', steps: [{ rounds: 1 }] });
  });
});
