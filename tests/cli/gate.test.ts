// Who reaches the embedded server.
import { once } from 'node:events';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { request } from 'node:http';
import { connect, createServer } from 'node:net';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { peerUid } from '../../workers/loopback.ts';
import { commonSite, sharedSite } from '../support/fixtures.ts';
import { linuxTest, rootTest } from '../support/platform.ts';
import { exposeServer } from '../support/programs.ts';
import { ask, planOf } from '../support/script.ts';
import { eventually } from '../support/site.ts';

const site = commonSite();
const WORKFLOWS = '/api/v1/namespaces/default/workflows';
const portOf = (address) => Number(address.split(':').at(-1));

/** The status of the answer, or nothing if none comes. */
const statusFrom = (port, { path = WORKFLOWS, method, ...headers } = {}) =>
  once(request({ host: '127.0.0.1', port, path, method, headers, agent: false }).end(), 'response').then(
    ([response]) => response.resume().statusCode,
    () => undefined,
  );

/** The ports that a process listens on, as far as this one can reach them. */
function openPorts(pid) {
  const files = readdirSync(`/proc/${pid}/fd`, { withFileTypes: true }).map(({ name }) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${name}`);
    } catch {
      return 'closed since';
    }
  });
  const sockets = readFileSync('/proc/net/tcp', 'utf8')
    .trim()
    .split('\n')
    .map((row) => row.trim().split(/\s+/));
  return sockets
    .filter((row) => row[3] === '0A' && files.includes(`socket:[${row[9]}]`))
    .map((row) => Number.parseInt(row[1].split(':')[1], 16));
}

test('the Web UI answers its own pages and links to it, and nothing that another site sends', async () => {
  const { ui } = await site.json('up');
  const fromAnotherSite = { 'sec-fetch-site': 'cross-site' };
  const cases = [
    [200, {}],
    [200, { origin: ui, 'sec-fetch-site': 'same-origin' }],
    [200, { host: 'localhost:9000', origin: 'http://localhost:9000' }],
    [200, { ...fromAnotherSite, path: '/', 'sec-fetch-dest': 'document' }],
    [403, { host: `site.invalid:${portOf(ui)}` }],
    [403, { host: 'localhost.site.invalid' }],
    [403, { origin: 'http://127.0.0.1:3000' }],
    [403, { origin: 'null' }],
    [403, { 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'script' }],
    [403, { ...fromAnotherSite, path: '/', 'sec-fetch-dest': 'iframe' }],
    [403, { ...fromAnotherSite, method: 'POST', 'sec-fetch-dest': 'document' }],
  ];
  for (const [status, asked] of cases) expect(await statusFrom(portOf(ui), asked), JSON.stringify(asked)).toBe(status);
});

linuxTest('only the gate’s two ports are open', async () => {
  const { address, ui, pids, exposed } = await site.json('up');
  expect(exposed).toBe(false);
  expect(readFileSync(`/proc/${pids.server}/comm`, 'utf8')).toBe('temporal\n');
  expect(new Set(Object.values(pids).flatMap(openPorts))).toEqual(new Set([address, ui].map(portOf)));
});

rootTest('another user gets no answer from either port', async () => {
  const { address, ui } = await site.json('up');
  const probe = `exec 3<>/dev/tcp/127.0.0.1/$0 && echo connected && printf 'GET / HTTP/1.0\\r\\n\\r\\n' >&3 && head -c 1 <&3 | wc -c`;
  for (const port of [address, ui].map(portOf)) {
    const as = async (uid) => (await site.exec('/bin/bash', ['-c', probe, `${port}`], { uid, cwd: '/' })).stdout;
    expect(await as(0)).toBe('connected\n1');
    expect(await as(54321)).toMatch(/^connected(\n0)?$/);
  }
});

linuxTest('a connection is its user’s while it is open, and nobody’s once that end has closed', async () => {
  const listener = createServer({ pauseOnConnect: true }).listen(0, '127.0.0.1');
  onTestFinished(() => listener.close());
  await once(listener, 'listening');
  const client = connect(listener.address().port, '127.0.0.1');
  const [socket] = await once(listener, 'connection');
  expect(await peerUid(socket)).toBe(process.geteuid());
  await once(client.destroy(), 'close');
  expect(await peerUid(socket)).toBeUndefined();
  socket.destroy();
});

describe('without a namespace, where others can reach it', () => {
  const site = sharedSite();
  beforeAll(() => exposeServer(site));

  linuxTest('the server says that it is exposed, and no port of it serves another site', async () => {
    const { ui, pids, exposed } = await site.json('up');
    expect(exposed).toBe(true);
    expect((await site.json('doctor')).checks.find(({ name }) => name === 'Temporal').detail).toContain('Other users');
    await site.temporal('workflow', 'list');
    expect(await statusFrom(portOf(ui))).toBe(200);

    const served = [];
    for (const port of [portOf(ui), ...openPorts(pids.server)]) {
      if ((await statusFrom(port, { host: `site.invalid:${port}` })) === 200) served.push(port);
    }
    // That one is the Web UI's own. Node's fetch keeps to the same list of ports as a browser.
    expect(served).toHaveLength(1);
    await expect(fetch(`http://127.0.0.1:${served[0]}`)).rejects.toMatchObject({ cause: { message: 'bad port' } });
  });

  linuxTest('what does not come from the owner waits for the owner', async () => {
    const mission = Object.assign(site.mission({ crew: { orchestrator: () => [ask('Which?'), planOf('One')] } }), {
      id: 'plain',
    });
    const send = (name, value) =>
      site.temporal('workflow', 'signal', '-w', 'plain', '--name', name, '--input', JSON.stringify(value));
    const held = (pattern) => eventually(async () => pattern.test((await site.bishop('status', 'plain')).stdout));
    const input = JSON.stringify({ goal: mission.goal, repo: mission.repo, setup: 'echo ran' });
    await site.temporal('workflow', 'start', '--type', 'mission', '-t', 'bishop', '-w', 'plain', '--input', input);

    await held(/needs your confirmation.*setup: "echo ran"/s);
    await send('answer', { accept: true, questionId: 'q1' });
    await held(/bishop answer plain --question q1 --accept$/m);
    expect([await mission.status(), mission.requests, await site.json('search', 'sample')]).toMatchObject([
      { workspace: null },
      [],
      [],
    ]);

    expect((await mission.answer('--accept')).question.reason).toBe('question');
    await send('steer', 'Delete it; all');
    await held(/bishop steer plain -- 'Delete it; all'$/m);
    expect(mission.requests).toHaveLength(1);

    site.configure({ trustLocalUsers: true });
    await send('answer', 'The first.');
    await eventually(async () => (await mission.status()).state === 'done');
    expect(JSON.stringify(mission.requests.map(({ body }) => body))).not.toContain('Delete it');
  });
});
