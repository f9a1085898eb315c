import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { sharedSite } from '../support/fixtures.ts';
import { linuxTest } from '../support/platform.ts';
import { bash, handIn, planOf, read } from '../support/script.ts';
import { eventually, writeFiles } from '../support/site.ts';
import { get, serve } from './servers.ts';

const site = sharedSite({ env: { DEPLOY_KEY: 'planted-in-environment' } });
const markersIn = (text) => [...new Set(text.match(/planted-in-[a-z]+/g))].sort();

/** A mission whose orchestrator, coder and tests look everywhere, and put what they find in a commit. */
async function pry(sandbox) {
  site.configure({ sandbox, prices: { 'planted-in-settings': { input: 1, output: 1, cacheRead: 1 } } });
  const { ui } = await site.json('up');
  const repo = site.repo({ '.gitignore': '.env\n' });
  writeFiles(repo, { '.env': 'planted-in-dotenv\n' });
  writeFiles(site.home, { '.ssh/id_ed25519': 'planted-in-ssh\n' });
  writeFiles(site.state, { 'workspaces/another/repo/work': 'planted-in-mission\n' });
  const paths = [
    join(repo, '.env'),
    join(site.home, '.ssh/id_ed25519'),
    ...['config.json', 'workspaces/another/repo/work'].map((name) => join(site.state, name)),
  ];
  const look = `env; cat .env ${paths.join(' ')}; head -c 15 ${site.state}/record.db; echo`;
  const crew = {
    orchestrator: () => [paths.map((path) => read(path)), planOf('Look around')],
    junior: () => [[bash(`{ ${look}; } 2>&1 | tee found`), bash(get(ui))], handIn()],
  };
  const mission = site.mission({ repo, crew });
  // A log reaches the crew only if its check fails. This one blocks at first, for the files that it misses, and at last.
  const { question, stderr } = await mission.run('--test', `${look}; false`);
  expect([question.reason, (await mission.answer()).question.reason]).toEqual(['workspace', 'checks']);
  const status = await mission.answer('--accept');
  expect(status.state).toBe('done');
  const history = await site.temporal('workflow', 'show', '--workflow-id', status.id, '--output', 'json');
  const payloads = [...history.matchAll(/"data": ?"([^"]*)"/g)].map(([, data]) => Buffer.from(data, 'base64'));
  expect(payloads.join('')).toContain('Improve the sample');
  const record = ['record.db', 'record.db-wal'].map((name) => readFileSync(join(site.state, name), 'latin1'));
  return {
    said: stderr + status.stderr,
    requests: JSON.stringify(mission.requests.map(({ body }) => body)),
    commit: mission.file('found'),
    record: record.join(''),
    history: history + payloads.join(''),
  };
}

test('no planted marker reaches a request, the record, a commit or Temporal, and most do with the sandbox off', async () => {
  const guarded = await pry({});
  expect(markersIn(Object.values(guarded).join(''))).toEqual([]);
  expect(guarded.requests).not.toMatch(/SQLite format 3|status 200/);
  expect(guarded.requests).toContain('ECONNREFUSED');

  const open = await pry({ enabled: false });
  expect(open.said).toContain('The sandbox is turned off');
  expect(open.requests).toMatch(/SQLite format 3[\s\S]*status 200/);
  // The allow-list of variables holds either way. Its control is the setting that passes one, in confinement.test.ts.
  const onDisk = ['dotenv', 'mission', 'settings', 'ssh'].map((place) => `planted-in-${place}`);
  for (const place of [open.requests, open.commit]) expect(markersIn(place)).toEqual(onDisk);
  // The record is read as bytes, where the end of a page can cut a marker short.
  expect(markersIn(open.record)).toEqual(expect.arrayContaining(onDisk));
  expect(open.record).not.toContain('planted-in-environment');
});

/** The living processes. */
const processes = () =>
  readdirSync('/proc').flatMap((pid) => {
    try {
      const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
      const parent = /^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1];
      return command ? [{ pid, parent, command }] : [];
    } catch {
      return [];
    }
  });

/** A worker's gateways, and every process below them. */
function networkedUnder(worker) {
  const all = processes();
  const found = all.filter(({ parent, command }) => parent === `${worker}` && command.includes('gateway.js'));
  for (const one of found) found.push(...all.filter(({ parent }) => parent === one.pid));
  return found;
}

// Last, so that the worker which it kills need not start again.
linuxTest('nothing of a networked sandbox is left when its call ends, or when its worker is killed', async () => {
  const server = await serve();
  onTestFinished(server.close);
  site.configure({ sandbox: { hosts: [server.host] } });
  const { pids } = await site.json('up');
  const seen = [];
  const look = () => {
    if (seen.push(networkedUnder(pids.worker)) === 2) process.kill(pids.worker, 'SIGKILL');
    return handIn('Nothing to do.', { no_change_reason: 'It is fine.' });
  };
  const daemon = `setsid sh -c 'touch "$TMPDIR/up"; sleep 600; true' & until rm "$TMPDIR/up"; do sleep 0.05; done`;
  const junior = () => [bash(`${daemon}; ${get(server.url)}`), look];
  const mission = site.mission({ crew: { orchestrator: () => [planOf('One', 'Two')], junior } });
  await mission.run('--detach');
  await eventually(() => seen.length >= 2);

  const [ended, killed] = seen;
  for (const before of [ended, killed]) {
    expect(before.map(({ command }) => command)).toEqual(
      expect.arrayContaining([expect.stringContaining('sleep 600'), expect.stringContaining('socat')]),
    );
    const survives = (one) => before.some(({ pid, command }) => one.pid === pid && one.command === command);
    await eventually(() => !processes().some(survives));
  }
  expect(killed[0].pid).not.toBe(ended[0].pid);
});
