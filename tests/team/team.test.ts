// Several machines: one Temporal server, one Postgres, and workers with homes of their own.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import getPort from 'get-port';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { newDatabase } from '../support/postgres.ts';
import { approve, bash, gate, handIn, notesOf, planOf, reject, write } from '../support/script.ts';
import { eventually, NO_KEY, Site, serveCrews, writeFiles } from '../support/site.ts';
import { startTemporal } from '../support/temporal.ts';

const sites = [];
const workers = new Map();
let [temporal, api, team, laptop, remote] = [];

async function machine(env, settings) {
  const site = await new Site().open({ api, settings, pooled: true, env: { ...team, ...env } });
  sites.push(site);
  return site;
}

async function startWorker(name, settings) {
  const site = await machine({}, { concurrency: 1, takeoverMinutes: 0.2, ...settings });
  writeFiles(site.state, { host: name });
  workers.set(name, { site, ...(await site.startWorker()) });
}

/** A mission on the bare remote, submitted from the laptop. */
const onRemote = (options) => laptop.mission({ repo: pathToFileURL(remote).href, ...options });
const onBranch = ({ branch }, ...args) => laptop.git(remote, ...args.map((arg) => arg.replace('BRANCH', branch)));

beforeAll(async () => {
  [temporal, api] = await Promise.all([startTemporal(), serveCrews()]);
  team = { TEMPORAL_ADDRESS: temporal.address, BISHOP_DATABASE_URL: await newDatabase() };
  laptop = await machine(NO_KEY);
  remote = join(laptop.root, 'remote.git');
  laptop.git(laptop.root, 'clone', '--quiet', '--bare', laptop.repo(), remote);
});

afterAll(async () => {
  await Promise.all([...workers.values()].map(({ child }) => child.kill('SIGKILL') && child));
  await Promise.all(sites.map((site) => site.close()));
  api.close();
  await temporal.stop();
  expect(api.refused).toEqual([]);
});

test('a laptop with no key submits, is told that nobody listens, and its approved finding reaches a worker', async () => {
  const finding = { role: 'junior', topic: 'rounding', observation: 'Rounded up.', rule: 'Round half to even.' };
  const first = onRemote({ crew: { writer: () => [notesOf('Notes.', finding)] } });
  expect((await first.run('--detach')).stderr).toContain('No worker is listening');
  const metrics = `127.0.0.1:${await getPort({ host: '127.0.0.1' })}`;
  await startWorker('one', { metrics });
  expect((await first.rest()).state).toBe('done');
  expect(await (await fetch(`http://${metrics}/metrics`)).text()).toContain('temporal_workflow_completed');
  expect(existsSync(join(laptop.state, 'missions', first.id, 'debrief.md'))).toBe(true);
  expect(await first.log()).toContain('Round passed');

  await laptop.json('findings', 'approve', `${(await laptop.json('findings'))[0].id}`);
  const second = onRemote();
  expect((await second.run()).state).toBe('done');
  expect(second.of('junior')[0].brief).toContain('Round half to even.');
});

describe('with three workers', () => {
  let onNoMachine;

  beforeAll(async () => {
    await Promise.all(['one', 'two', 'three'].filter((name) => !workers.has(name)).map((name) => startWorker(name)));
    // This one is offered to the workers for most of a minute, so it waits beside the other tests.
    const input = JSON.stringify({ goal: 'A goal', repo: join(laptop.root, 'on-no-machine') });
    const start = ['--type=mission', '--task-queue=bishop', '--workflow-id=no-path', `--input=${input}`];
    onNoMachine = laptop.exec('temporal', ['workflow', 'execute', ...start]);
  });

  test('a worker or a laptop with another record is refused, with the reason', async () => {
    const stranger = await machine({ BISHOP_DATABASE_URL: undefined });
    for (const args of [['worker'], ['run', 'A goal', '--repo', pathToFileURL(remote).href]]) {
      expect(await stranger.bishop(...args)).toMatchObject({
        exitCode: 2,
        stderr: expect.stringContaining('uses a different record'),
      });
    }
  });

  test('a local path runs on the machine that has it', async () => {
    const { site } = workers.get('two');
    const mission = site.mission();
    const { stdout } = await site.bishopWith(NO_KEY, 'run', mission.goal, '--repo', mission.repo, '--json');
    expect(JSON.parse(stdout)).toMatchObject({ state: 'done', host: 'two' });
  });

  test('when a worker and its disk are lost mid-step, others finish its missions from the last accepted step', async () => {
    const pause = gate();
    const crew = {
      orchestrator: () => [planOf('One', 'Two')],
      junior: ({ step, round }) => [
        bash(`echo ${round} >> step-${step}.txt`),
        () => (step === 2 && round === 2 ? pause.opened.then(() => handIn()) : handIn()),
      ],
      reviewer: ({ step, round }) => [step === 2 && round === 1 ? reject('Again') : approve()],
    };
    const blocked = onRemote();
    const { host: doomed } = await blocked.run('--review-plan');
    const missions = [1, 2, 3].map(() => onRemote({ crew }));
    await Promise.all(missions.map((mission) => mission.run('--detach')));
    await eventually(() =>
      missions.every(({ requests }) => requests.at(-1)?.call.round === 2 && requests.at(-1).turn === 1),
    );
    const before = await Promise.all(missions.map((mission) => mission.status()));
    expect(before.map(({ host }) => host).sort()).toEqual(['one', 'three', 'two']);

    const { site, child } = workers.get(doomed);
    child.kill('SIGKILL');
    await child;
    workers.delete(doomed);
    rmSync(site.state, { recursive: true, maxRetries: 5 });
    const lostRequest = missions[before.findIndex(({ host }) => host === doomed)].requests.at(-1);
    pause.open();
    expect(await blocked.answer('--accept')).toMatchObject({ state: 'done' });

    for (const [i, mission] of missions.entries()) {
      const status = await mission.rest();
      const moved = before[i].host === doomed;
      expect(status).toMatchObject({
        state: 'done',
        steps: [{ rounds: 1, commit: before[i].steps[0].commit }, { rounds: 2 }],
      });
      expect(status.host === before[i].host).toBe(!moved);
      expect(onBranch(status, 'log', '--format=%s', 'main..BRANCH')).toBe('Two\nOne');
      expect(onBranch(status, 'show', 'BRANCH:step-1.txt', 'BRANCH:step-2.txt')).toBe(moved ? '1\n2' : '1\n1\n2');
      expect(status.costUsd).toBeCloseTo(mission.billed - (moved ? lostRequest.usd : 0), 8);
    }
  });

  test('a host that comes back after a takeover pushes and records nothing', async () => {
    const thaw = gate();
    let frozen;
    const freezeHost = async () => {
      if (frozen) return handIn('From the new host.');
      frozen = workers.get((await mission.status()).host).child;
      frozen.kill('SIGSTOP');
      return [write('stale.txt', 'x'), handIn('From the old host.')];
    };
    const junior = () => [write('work.txt', 'x'), freezeHost];
    const mission = onRemote({
      crew: { junior },
      fault: ({ role }) => (role === 'reviewer' ? thaw.opened : undefined),
    });
    await mission.run('--detach');
    await eventually(() => mission.of('reviewer').length);
    frozen.kill('SIGCONT');
    frozen.kill('SIGTERM');
    expect((await frozen).exitCode).toBe(0);
    thaw.open();

    const status = await mission.rest();
    expect(status.state).toBe('done');
    expect(onBranch(status, 'ls-tree', '--name-only', 'BRANCH')).toBe('README.md\nwork.txt');
    expect(await mission.log()).toContain('From the new host.');
    const oldHostsCall = await mission.log('--call', '2');
    expect(oldHostsCall).toMatch(/You are Hicks.*work\.txt/s);
    expect(oldHostsCall).not.toMatch(/From the old host|stale\.txt/);
  });

  test('a local path that no machine has is refused with the reason', async () => {
    expect((await onNoMachine).stdout).toContain("No worker's machine has the folder");
  });
});
