import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { sharedSite } from '../support/fixtures.ts';
import { isRunning, processesIn } from '../support/processes.ts';
import { bash, firstTime, gate, handIn, planOf, write } from '../support/script.ts';
import { eventually } from '../support/site.ts';

const site = sharedSite();
const pids = async () => (await site.json('up')).pids;
const turnsOf = (mission) => mission.requests.filter(({ role }) => role === 'junior').map(({ turn }) => turn);
const inWorkspace = (mission, ...path) => join(site.state, 'workspaces', mission.id, ...path);
const secondTurn = ({ role, turn }) => role === 'junior' && turn === 1;
const appends = () => [bash('echo 1 >> log.txt'), bash('echo 2 >> log.txt'), handIn()];

/** A mission whose junior has finished one turn, and whose second request is in flight. */
async function midRequest() {
  const mission = site.mission({ crew: { junior: appends }, fault: firstTime(secondTurn, 'hold') });
  await mission.run('--detach');
  await mission.held();
  return mission;
}

async function expectNothingRepeated(mission) {
  expect((await mission.rest()).state).toBe('done');
  expect(turnsOf(mission)).toEqual([0, 1, 1, 2]);
  expect(mission.file('log.txt')).toBe('1\n2\n');
  const [before, after] = mission.requests.filter(secondTurn);
  expect(after.body).toEqual(before.body);
}

test('after kill -9 of the worker in a command, the command is not run again and nothing of it is left running', async () => {
  const junior = () => [
    [bash('echo 1 >> log.txt; setsid sleep 600 & sleep 600', 900), bash('echo 2 >> log.txt')],
    () => pause.opened.then(() => handIn()),
  ];
  const pause = gate();
  const mission = site.mission({ crew: { junior } });
  await mission.run('--detach');
  await eventually(() => existsSync(inWorkspace(mission, 'repo/log.txt')));
  const strays = processesIn(inWorkspace(mission));
  expect(strays.length).toBeGreaterThan(1);
  process.kill((await pids()).worker, 'SIGKILL');

  await eventually(() => turnsOf(mission).length === 2 && !strays.some(isRunning));
  pause.open();
  await mission.rest();
  expect(mission.of('junior')[0].results.map(({ text }) => text)).toEqual([
    expect.stringContaining('Outcome unknown'),
    '[exit code 0]',
  ]);
  expect(mission.file('log.txt')).toBe('1\n2\n');
});

test('a kill between the push and its record commits the step once', async () => {
  const mission = site.mission();
  const hook = `#!/bin/sh\nrm "$0"\nkill -9 ${(await pids()).worker}\n`;
  writeFileSync(join(mission.repo, '.git/hooks/post-receive'), hook, { mode: 0o755 });
  const status = await mission.run();
  expect(existsSync(join(mission.repo, '.git/hooks/post-receive'))).toBe(false);
  expect(mission.git('reflog', '--format=%H', status.branch)).toBe(status.steps[0].commit);
  expect(mission.order).toEqual(['orchestrator', 'junior', 'reviewer']);
});

test('when the server is killed, its ports and the worker stay the same, and a request in flight is not paid for twice', async () => {
  const pause = gate();
  const mission = site.mission({ crew: { junior: appends }, fault: firstTime(secondTurn, pause.opened) });
  await mission.run('--detach');
  await eventually(() => turnsOf(mission).length === 2);
  const { address, ui, pids: before } = await site.json('up');
  process.kill(before.server, 'SIGKILL');
  await eventually(async () => (await pids()).server !== before.server);
  expect(await site.json('up')).toMatchObject({ address, ui, pids: { worker: before.worker } });
  await site.temporal('workflow', 'list');
  pause.open();
  expect((await mission.rest()).state).toBe('done');
  expect(turnsOf(mission)).toEqual([0, 1, 2]);
});

test('after a reboot the old pids are never trusted, and the next command that needs the worker brings it back', async () => {
  const mission = await midRequest();
  const before = await pids();
  process.kill(before.supervisor, 'SIGKILL');
  await eventually(() => !Object.values(before).some(isRunning));

  const bystander = site.exec('sleep', ['600']);
  onTestFinished(() => bystander.kill());
  const path = join(site.state, 'run/state.json');
  const reused = { supervisor: bystander.pid, server: bystander.pid, worker: bystander.pid };
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path, 'utf8')), pids: reused }));
  expect((await site.bishop('status')).stdout).toContain('worker is not running');
  expect(await site.json('down')).toEqual({ stopped: false });
  await expectNothingRepeated(mission);
  expect(isRunning(bystander.pid)).toBe(true);
});

describe('with one mission at work and one out of budget', () => {
  let [working, spent, blocked] = [];

  beforeAll(async () => {
    const junior = () => [...Array.from({ length: 12 }, (_, i) => write(`${i}.txt`, 'words '.repeat(1500))), handIn()];
    spent = site.mission({ crew: { junior } });
    blocked = await spent.run('--budget', '0.3');
    working = await midRequest();
    await site.json('down');
  });

  test('down stops everything and loses nothing', async () => {
    await eventually(() => !processesIn(site.state).length);
    await expectNothingRepeated(working);
  });

  test('the budget is a ceiling, outlasts a restart, and is raised only by a new budget', async () => {
    expect(blocked.question.reason).toBe('budget');
    expect(spent.billed).toBeLessThan(0.3);
    expect(spent.billed).toBeGreaterThan(0.15);
    expect(spent.requests[0].body.max_tokens * 40e-6).toBeLessThan(0.3);

    expect((await site.bishop('answer', spent.id, 'Go on')).stderr).toContain('needs a new budget');
    expect((await site.bishop('answer', spent.id, '--budget', '0.1')).stderr).toContain('has spent');
    const status = await spent.answer('--budget', '5');
    expect(status).toMatchObject({ state: 'done', budgetUsd: 5, steps: [{ rounds: 1 }] });
    expect(status.costUsd).toBeCloseTo(spent.billed, 8);
    expect(spent.tree()).toHaveLength(13);
    expect(spent.requests.at(-1).body.max_tokens).toBe(64_000);
  });
});

test('cancel ends the command in flight, keeps accepted steps, and says where the unfinished one is', async () => {
  const junior = ({ step }) => [
    write(`${step}.txt`, 'x'),
    ...(step === 2 ? [bash('touch began; sleep 600', 900)] : []),
    handIn(),
  ];
  const mission = site.mission({ crew: { orchestrator: () => [planOf('One', 'Two')], junior } });
  await mission.run('--detach');
  await eventually(() => existsSync(inWorkspace(mission, 'repo/began')));
  const status = await site.json('cancel', mission.id);
  expect(status).toMatchObject({ state: 'cancelled', workspace: inWorkspace(mission, 'repo') });
  expect(processesIn(inWorkspace(mission))).toEqual([]);
  expect(existsSync(join(status.workspace, '2.txt'))).toBe(true);
  expect(mission.tree()).toEqual(['1.txt', 'README.md']);
  expect((await mission.rest()).exitCode).toBe(1);
});

test('cancel aborts a senior’s request in flight', async () => {
  const mission = site.mission({
    crew: { junior: () => [handIn()] },
    fault: ({ role }) => (role === 'senior' ? 'hold' : undefined),
  });
  await mission.run('--detach');
  const held = await mission.held();
  expect(await site.json('cancel', mission.id)).toMatchObject({ state: 'cancelled' });
  await held.closed;
});

test('a request outlives a missed heartbeat, as across a laptop’s sleep, and can still be cancelled', async () => {
  const mission = await midRequest();
  const { worker } = await pids();
  const pending = async () =>
    JSON.parse(await site.temporal('workflow', 'describe', '-w', mission.id, '-o', 'json')).pendingActivities[0];
  process.kill(worker, 'SIGSTOP');
  await eventually(async () => (await pending()).attempt > 1);
  process.kill(worker, 'SIGCONT');
  await eventually(async () => (await pending()).state.endsWith('STARTED'));
  expect((await site.json('cancel', mission.id)).state).toBe('cancelled');
  expect(turnsOf(mission)).toEqual([0, 1]);
});

// Last, since it leaves no worker running.
test('a frozen worker that wakes beside its replacement changes nothing', async () => {
  await site.json('down');
  const startWorker = async () => {
    const { child: worker } = await site.startWorker();
    onTestFinished(() => worker.kill('SIGKILL') && worker.then(() => {}));
    return { worker };
  };
  const { worker: frozen } = await startWorker();
  const pause = gate();
  let stale = true;
  const second = async () => {
    if (!stale) return bash('echo 2 >> log.txt');
    stale = false;
    frozen.kill('SIGSTOP');
    return write('stale.txt', 'From the frozen worker');
  };
  const third = async () => {
    frozen.kill('SIGCONT');
    return pause.opened.then(() => handIn());
  };
  const mission = site.mission({ crew: { junior: () => [bash('echo 1 >> log.txt'), second, third] } });
  // With no key, these commands use the workers that are there and start none.
  const keyless = (...args) => site.bishopWith({ ANTHROPIC_API_KEY: '' }, ...args, '--json');
  Object.assign(mission, JSON.parse((await keyless('run', mission.goal, '--repo', mission.repo, '--detach')).stdout));
  await eventually(() => !stale);
  await startWorker();

  await eventually(() => turnsOf(mission).includes(2));
  frozen.kill('SIGTERM');
  expect((await frozen).exitCode).toBe(0);
  pause.open();
  expect((await keyless('watch', mission.id)).exitCode).toBe(0);
  expect(turnsOf(mission)).toEqual([0, 1, 1, 2]);
  expect([mission.tree(), mission.file('log.txt')]).toEqual([['README.md', 'log.txt'], '1\n2\n']);
});
