// What the machine itself can do to a night: sleep, no sandbox, lost files, an upgrade, a full disk.
import { cpSync, existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import which from 'which';
import { sharedSite } from '../support/fixtures.ts';
import { linuxTest } from '../support/platform.ts';
import { ask, bash, firstTime, gate, handIn, planOf } from '../support/script.ts';
import { eventually, PROJECT, writeFiles } from '../support/site.ts';

const site = sharedSite({ settings: { repositories: { '~/bounded': { sandbox: { processes: 50 } } } } });
/** The first file exists while the machine is kept awake. While the second does, no sandbox starts. */
let [awake, broken] = [];

beforeAll(() => {
  [awake, broken] = ['awake', 'broken'].map((name) => join(site.root, name));
  const inhibitor = `#!/bin/sh\ntouch ${awake}; cat; rm ${awake}\n`;
  const real = which.sync('bwrap', { nothrow: true });
  const bwrap = `#!/bin/sh\n[ -e ${broken} ] && echo "No space for a namespace" >&2 && exit 1\nexec ${real} "$@"`;
  writeFiles(join(site.root, 'bin'), { 'systemd-inhibit': inhibitor, caffeinate: inhibitor, ...(real && { bwrap }) });
  site.env.PATH = `${join(site.root, 'bin')}:${site.env.PATH}`;
});

test('the machine is kept awake while a mission works, and not while it is blocked', async () => {
  const pause = gate();
  const mission = site.mission({ fault: () => pause.opened });
  await mission.run('--detach', '--review-plan');
  await eventually(() => existsSync(awake));
  pause.open();
  await eventually(() => !existsSync(awake));
  expect((await mission.status()).state).toBe('blocked');
});

linuxTest(
  'a sandbox that will not start blocks the mission with the cause, and the call runs after the answer',
  async () => {
    // The bound ends the sandbox, so the second command needs a new one.
    const flood = bash('for n in {1..60}; do sleep 100 & done; wait');
    const breakIt = () => {
      writeFileSync(broken, '');
      return [flood, bash('echo once >>count; cat count')];
    };
    const mission = site.mission({
      repo: site.repo(undefined, 'bounded'),
      crew: { junior: () => [bash('true'), breakIt, handIn()] },
    });
    const blocked = await mission.run();
    expect(blocked.state).toBe('blocked');
    expect(await mission.log()).toMatch(/did not start: No space for a namespace[\s\S]*user namespaces/);
    expect(await mission.log()).toContain('more than 50 processes');

    rmSync(broken);
    expect((await mission.answer()).state).toBe('done');
    const [call, ...others] = mission.of('junior');
    expect(others).toEqual([]);
    expect(call.results.slice(1).map(({ text }) => text)).toEqual([
      expect.stringContaining('more than 50 processes'),
      'once\n[exit code 0]',
    ]);
  },
);

test('working and blocked missions go on after the loss of Temporal’s database, and then of their host’s identity', async () => {
  const holds = [1, 2].map((step) => firstTime(({ call, turn }) => call.step === step && turn === 1, 'hold'));
  const working = site.mission({
    crew: { orchestrator: () => [planOf('One', 'Two')], junior: () => [bash('echo line >> log'), handIn()] },
    fault: (request) => holds[0](request) ?? holds[1](request),
  });
  const blocked = site.mission({ crew: { orchestrator: () => [ask('Which?'), planOf('One')] } });
  const { question } = await blocked.run();
  await working.run('--detach');

  for (const [i, lost] of ['temporal', 'host'].entries()) {
    await working.held(i + 1);
    await site.bishop('down');
    rmSync(join(site.state, lost), { recursive: true });
    await site.json('up');
  }
  expect((await working.rest()).state).toBe('done');
  expect([working.file('log'), working.order.length]).toEqual(['line\nline\n', 5]);
  expect((await blocked.status()).questions).toEqual([question]);
  expect((await blocked.answer('The first.')).state).toBe('done');
  expect(blocked.of('orchestrator').map(({ results }) => results[0].text)).toEqual(['The first.']);
});

test('an upgrade restarts the worker, and a conversation in flight keeps its prompt', async () => {
  const junior = ({ round }) => [bash(`echo ${round} >> log.txt`), handIn()];
  const mission = site.mission({
    crew: { junior },
    fault: firstTime(({ role, turn }) => role === 'junior' && turn === 1, 'hold'),
  });
  await mission.run('--detach');
  const held = await mission.held();

  const next = join(site.root, 'next-version');
  for (const part of ['dist', 'activities/crew/prompts'])
    cpSync(join(PROJECT, part), join(next, part), { recursive: true });
  symlinkSync(join(PROJECT, 'node_modules'), join(next, 'node_modules'));
  writeFileSync(
    join(next, 'package.json'),
    JSON.stringify({ ...JSON.parse(readFileSync(join(PROJECT, 'package.json'), 'utf8')), version: '99.0.0' }),
  );
  writeFiles(join(next, 'activities/crew/prompts'), {
    'junior.md': 'You are Hicks, upgraded.',
    'reviewer.md': 'You are Apone, upgraded.',
  });
  const { stdout, exitCode } = await site.exec(process.execPath, [join(next, 'dist/bishop.js'), 'watch', mission.id]);

  expect([exitCode, stdout]).toEqual([0, expect.stringContaining("because of a change in Bishop's version")]);
  expect(mission.requests.findLast(({ role }) => role === 'junior').body).toEqual(held.body);
  expect(mission.requests.find(({ role }) => role === 'reviewer').body.system[0].text).toBe('You are Apone, upgraded.');
});

linuxTest('a full disk blocks with the cause, and the mission goes on once there is room', async () => {
  const disk = join(site.root, 'small');
  mkdirSync(disk);
  // The whole of Bishop's home is on a small disk that only the processes of this one shell can see.
  const script = `
    bishop() { "$NODE" "$COMMAND" "$@" --json; }
    bishop run "$GOAL" --repo "$REPO"
    rm "$BISHOP_HOME"/workspaces/*/tmp/filler
    bishop answer > /dev/null && bishop watch
    bishop down > /dev/null`;
  const junior = () => [bash('echo work > work.txt; cat /dev/zero > "$TMPDIR/filler"'), handIn()];
  const { goal, repo, requests } = site.mission({ crew: { junior } });
  const env = {
    BISHOP_HOME: disk,
    NODE: process.execPath,
    COMMAND: join(PROJECT, 'dist/bishop.js'),
    GOAL: goal,
    REPO: repo,
  };
  const mounts = ['--dev-bind', '/', '/', '--size', `${64 * 2 ** 20}`, '--tmpfs', disk];
  const { stdout } = await site.exec('bwrap', [...mounts, '/bin/sh', '-c', script], { env, timeout: 150_000 });

  const [blocked, done] = stdout.split('\n').map((line) => JSON.parse(line));
  expect(blocked.question).toMatchObject({ reason: 'workspace', text: expect.stringContaining('The disk is full') });
  expect(site.git(repo, 'show', `${done.branch}:work.txt`)).toBe('work');
  expect(requests.filter(({ role }) => role === 'junior').map(({ turn }) => turn)).toEqual([0, 1]);
});
