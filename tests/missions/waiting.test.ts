// Missions that wait: for a batch, because they can, or for room to work.
import { beforeEach, expect, test } from 'vitest';
import { sharedSite } from '../support/fixtures.ts';
import { gate } from '../support/script.ts';
import { eventually } from '../support/site.ts';

const site = sharedSite({ settings: { concurrency: 1 } });
const near = (usd) => expect.closeTo(usd, 6);
const turnsOf = ({ requests }) => requests.map(({ role, call, turn }) => `${role} ${call.index}.${turn}`);
const forJunior = ({ requests: [{ params }] }) => params.system[0].text.startsWith('You are Hicks');
const waiting = () => eventually(() => site.api.batches.all.find(({ results }) => !results), 'a batch');

beforeEach(() => {
  Object.assign(site.api.batches, { hold: () => false, afterCreate: () => {}, runsOnCancel: false });
});

test('a batch whose id a kill has lost is found and not bought again, and the report says what batches saved', async () => {
  const { batches } = site.api;
  const { worker } = (await site.json('up')).pids;
  batches.afterCreate = () => {
    batches.afterCreate = () => {};
    process.kill(worker, 'SIGKILL');
    return 'drop';
  };
  const mission = site.mission();
  await mission.run('--by', '8h', '--review-plan');
  const status = await mission.answer('--accept');

  expect(status).toMatchObject({ state: 'done', costUsd: near(mission.billed) });
  expect(turnsOf(mission)).toEqual([...new Set(turnsOf(mission))]);
  // The user was waiting for the plan.
  expect(mission.requests.filter(({ batched }) => !batched).map(({ role }) => role)).toEqual(['orchestrator']);
  expect((await site.bishop('report', mission.id)).stdout).toMatch(/Batches saved about \$0\.0/);
});

test('a new direction cancels the waiting batch, takes its reply if it ran anyway, and is planned for at once', async () => {
  Object.assign(site.api.batches, { hold: forJunior, runsOnCancel: true });
  const mission = site.mission();
  await mission.run('--by', '8h', '--detach');
  await waiting();
  const shown = async () => (await mission.status()).doing?.text.match(/^Waiting for a batch: .* 7h 4\dm to spare$/);
  await eventually(shown);
  site.api.batches.hold = () => false;
  await site.json('steer', mission.id, 'Keep it short.');

  expect(await mission.rest()).toMatchObject({ state: 'done', costUsd: near(mission.billed) });
  expect(turnsOf(mission)).toEqual([...new Set(turnsOf(mission))]);
  const batched = Object.fromEntries(turnsOf(mission).map((turn, i) => [turn, mission.requests[i].batched]));
  expect(batched).toMatchObject({ 'junior 0.0': true, 'junior 0.1': false, 'orchestrator 1.0': false });
});

test('a cancelled mission counts a batch that ran anyway, and does not buy it again when it goes on', async () => {
  Object.assign(site.api.batches, { hold: () => true, runsOnCancel: true });
  const mission = site.mission();
  await mission.run('--by', '8h', '--detach');
  const batch = await waiting();
  const cancelled = await site.json('cancel', mission.id);
  expect([batch.cancelled, mission.requests.length, cancelled.costUsd]).toEqual([true, 1, near(mission.billed)]);

  // From here on every batch expires, which costs nothing and leaves its turn to the stream.
  site.api.batches.afterCreate = (later) => later.expire();
  expect(await site.json('continue', mission.id)).toMatchObject({ state: 'done', costUsd: near(mission.billed) });
  expect(mission.requests.filter(({ batched, role }) => batched || role === 'orchestrator')).toHaveLength(1);
});

test('a deadline that cannot be understood, or has passed, starts nothing', async () => {
  const run = (by) => site.bishop('run', 'Improve it', '--repo', site.root, '--by', by);
  expect(await run('7')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('such as 07:00') });
  expect(await run('2020-01-01T07:00Z')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('has passed') });
});

test('missions past the concurrency queue visibly, and a blocked one takes no room and is listed first', async () => {
  const blocked = site.mission();
  await blocked.run('--review-plan');
  const pause = gate();
  const working = site.mission({ fault: ({ role }) => (role === 'junior' ? pause.opened : undefined) });
  await working.run('--detach');
  await eventually(() => working.of('junior').length);
  const queued = site.mission();
  await queued.run('--detach');

  const listed = (await site.json('status')).slice(0, 3).map(({ id, state }) => [id, state]);
  expect(listed).toEqual([
    [blocked.id, 'blocked'],
    [working.id, 'running'],
    [queued.id, 'queued'],
  ]);
  expect((await site.bishop('cancel')).stderr).toContain('Name the mission');
  expect(queued.requests).toEqual([]);
  pause.open();
  expect((await queued.rest()).state).toBe('done');
});
