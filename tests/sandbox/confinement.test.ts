import { existsSync, mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Settings } from '../../activities/base/settings/schema.ts';
import { checkSandbox } from '../../activities/sandbox/check.ts';
import { runOnce } from '../../activities/sandbox/sandbox.ts';
import { linuxTest } from '../support/platform.ts';
import { PROJECT } from '../support/site.ts';
import { machine, UNGUARDED } from './machine.ts';
import { get, serve } from './servers.ts';

async function server() {
  const served = await serve();
  onTestFinished(served.close);
  return served;
}

test('a coder writes in the workspace and its temp folder, but not in .git or the home', async () => {
  const { home, layout, run } = machine();
  const targets = [join(layout.repo, 'a'), join(layout.temp, 'b'), join(layout.repo, '.git/c'), join(home, 'd')];
  await run(`touch ${targets.join(' ')}`);
  expect(targets.map(existsSync)).toEqual([true, true, false, false]);
  await run(`touch ${targets.join(' ')}`, UNGUARDED);
  expect(targets.map(existsSync)).toEqual([true, true, true, true]);
});

linuxTest(
  'a role that only reads has the workspace mounted read-only, and no network whatever the settings allow',
  async () => {
    const { layout, run } = machine();
    const { host, url } = await server();
    const command = `touch made; ${get(url)}`;
    expect(await run(command, { access: 'read', sandbox: { hosts: [host] } })).toContain('ECONNREFUSED');
    expect(existsSync(join(layout.repo, 'made'))).toBe(false);
    expect(await run(command, { sandbox: { hosts: [host] } })).toContain('status 200');
    expect(existsSync(join(layout.repo, 'made'))).toBe(true);
  },
);

test('the user’s settings can show a path, open one for writing and pass a variable', async () => {
  const { home, run } = machine({ files: { 'data/input': 'planted-file', 'output/.keep': '' } });
  vi.stubEnv('PLANTED', 'planted-variable');
  const command = `cat ${home}/data/input; echo $PLANTED; touch ${home}/output/made`;
  expect(await run(command)).not.toContain('planted-');
  expect(existsSync(join(home, 'output/made'))).toBe(false);
  const sandbox = { read: ['~/data'], write: ['~/output'], env: ['PLANTED'] };
  expect(await run(command, { sandbox })).toContain('planted-fileplanted-variable');
  expect(existsSync(join(home, 'output/made'))).toBe(true);
});

test('a checkout outside every home is hidden, even with brackets in its path', async () => {
  // The settings show the folder around it, as if it lay outside every home.
  const { home, run } = machine({ files: { 'work/client [old]/.env': 'planted-secret', 'work/notes': 'in sight' } });
  const command = `cat ${home}/work/notes '${home}/work/client [old]/.env'`;
  const sandbox = { read: ['~/work'] };
  expect(await run(command, { sandbox })).toContain('planted-secret');
  const guarded = await machine({ checkouts: [join(home, 'work/client [old]')] }).run(command, {
    sandbox: { read: [join(home, 'work')] },
  });
  expect(guarded).toContain('in sight');
  expect(guarded).not.toContain('planted-secret');
});

test('the sandbox starts when Bishop is installed inside the checkout that it hides', async () => {
  const { run } = machine({ checkouts: [resolve(PROJECT)] });
  const command = `head -1 ${PROJECT}/LICENSE; echo started`;
  expect(await run(command)).toMatch(/No such file or directory\nstarted/);
  expect(await run(command, UNGUARDED)).not.toContain('No such file');
});

test('an allowed port of the loopback opens no other port', async () => {
  const { open } = machine();
  const [allowed, other] = [await server(), await server()];
  const sandbox = open({ hosts: [allowed.host] });
  const urls = [allowed.url, other.url, other.url.replace('127.0.0.1', 'localhost')];
  const { output } = await runOnce(sandbox, urls.map(get).join('\n'), 2);
  expect(output.match(/status \d+/g)).toEqual(['status 200', 'status 403', 'status 403']);
  expect(other.asked).toEqual([]);
  expect([...sandbox.refusedHosts]).toEqual(urls.slice(1).map((url) => new URL(url).host));
});

linuxTest('an allowed port of the loopback, and no other, is there for a program that knows no proxy', async () => {
  const { run } = machine();
  const [allowed, other] = [await server(), await server()];
  const command = `echo "$NO_PROXY"; unset HTTP_PROXY; ${get(allowed.url)}; ${get(other.url)}`;
  expect(await run(command, { sandbox: { hosts: [allowed.host.replace('127.0.0.1', 'localhost')] } })).toMatch(
    /^localhost,127.0.0.1,::1\nstatus 200\nECONNREFUSED/,
  );
});

test('Yarn, which ignores the usual variables, is told of the proxy', async () => {
  const { run } = machine();
  const command = 'HTTP_PROXY=$YARN_HTTPS_PROXY';
  const { host, url } = await server();
  expect(await run(`${command} ${get(url)}`, { admits: async (asked) => asked === host })).toContain('status 200');
});

test('one sandbox’s hosts are not open to another that runs beside it', async () => {
  const { open, run } = machine();
  const { host, url } = await server();
  const online = open({ hosts: [host] });
  onTestFinished(() => online.close());
  expect((await online.run({ name: 'bash', input: { command: get(url) } })).text).toContain('status 200');
  expect(await run(get(url))).toContain('ECONNREFUSED');
});

test('a long BISHOP_HOME with spaces and quotes, and a long TMPDIR, do not break a networked sandbox', async () => {
  const { home, run } = machine({ state: `it's a "long" $name/${'x'.repeat(150)}` });
  const temp = join(home, 'y'.repeat(150));
  mkdirSync(temp);
  vi.stubEnv('TMPDIR', temp);
  const { host, url } = await server();
  expect(await run(`touch "$(mktemp)" && ${get(url)}`, { hosts: [host] })).toContain('status 200');
});

test.each(['localhost', '127.0.0.1', '[::1]', '0.0.0.0', '*'])(
  'the host %s is refused without a port, which would open Temporal’s',
  async (host) => {
    machine();
    const check = (hosts) => checkSandbox(Settings.parse({ sandbox: { hosts } }));
    await expect(check([host])).rejects.toThrow(/would let models reach Temporal. Add a port/);
    await expect(check([`${host}:443`])).resolves.toBeUndefined();
  },
);

test.each(['https://example.com', 'a.com, b.com'])(
  '%s is refused as a host, since it would allow nothing',
  async (host) => {
    machine();
    await expect(checkSandbox(Settings.parse({ sandbox: { hosts: [host] } }))).rejects.toThrow('Give each host alone');
  },
);

test('a BISHOP_HOME that the sandbox would read as a pattern is refused with the fix', async () => {
  machine({ state: 'state[1]' });
  await expect(checkSandbox(Settings.parse({}))).rejects.toThrow(/Set BISHOP_HOME to a path without/);
});

test.each([[[]], [['example.com']]])(
  'no later sandbox runs a start-up file that a command left (hosts: %j)',
  async (hosts) => {
    const { layout, run } = machine();
    await run(`for name in .bashrc .bash_profile .profile; do echo 'touch ${layout.repo}/ran' > ~/$name; done`);
    expect(await run('echo fine', { sandbox: { hosts } })).toMatch(/^fine\n/);
    expect(existsSync(join(layout.repo, 'ran'))).toBe(false);
  },
);
