import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { httpError } from '../support/api.ts';
import { textIn } from '../support/api-rules.ts';
import { bash, handIn } from '../support/script.ts';
import { eventually, NO_KEY, Site, writeFiles } from '../support/site.ts';
import { IDLES, REPLAYS, replay, resultsOf, SEARCHES, search, serveModels } from './models.ts';

const FAREWELL = 'Goodbye, and thank you for all the coffee';
const site = new Site();
let api;
let repo;
let fix;
let turnsOf;

function commit(message, files, folder = repo) {
  writeFiles(folder, files);
  site.git(folder, 'add', '--all');
  site.git(folder, 'commit', '--quiet', `--message=${message}`);
  return site.git(folder, 'rev-parse', 'HEAD');
}

beforeAll(async () => {
  api = await serveModels((request) => turnsOf(request));
  await site.open({ api, pooled: true });
  repo = site.repo({ 'bishop.json': '{ "test": "sh tests/run.sh" }', 'tests/run.sh': 'true\n', greeting: 'hi\n' });
  fix = commit('Greet properly', { greeting: 'hello\n', 'tests/run.sh': 'grep -q hello greeting\n' });
  site.git(repo, 'tag', '--annotate', '--message=A release', 'v2');
  commit('Take leave', { farewell: `${FAREWELL}\n`, 'tests/run.sh': 'test -f farewell\n' });
  commit('Tidy up', { other: 'new\n', 'tests/run.sh': 'grep hello greeting\n' });
  commit('Break a test', {
    other: 'newer\n',
    'tests/run.sh': "printf 'TAP version 13\\nok 1 - old\\nnot ok 2 - new\\n1..2\\n'; false\n",
  });
});

afterAll(async () => {
  await site.close();
  api.close();
  expect(api.refused).toEqual([]);
});

test('a dry run needs no key, keeps only commits whose tests fail on the parent, and gives the most it could cost', async () => {
  const setup = `mkdir -p deps && echo '${FAREWELL}' > deps/farewell`;
  const args = ['eval', '--repo', repo, '--setup', setup, '--dry-run', '--budget', '80', '--json'];
  const { stdout, stderr } = await site.bishopWith(NO_KEY, ...args);
  expect(JSON.parse(stdout)).toMatchObject({ id: null, mostUsd: 50, cases: [{ commit: fix }] });
  expect(stderr).toMatch(/Skipped \w+ Tidy up\n +Its tests do no worse on the parent/);
  expect(stderr).toMatch(/Break a test\n +It has failing tests that the parent does not/);
  expect(stderr).toMatch(/Take leave\n +A later release is installed.*deps\/farewell/);
  expect(readdirSync(join(site.state, 'evals'))).toEqual([]);
});

test('only the true fix scores, no search finds it, a kill changes nothing, and the user is left no trace', async () => {
  const searching = search(site, repo, fix);
  const control = await site.exec('bash', ['-c', searching[0].input.command], { cwd: repo });
  for (const place of ['objects', 'folders']) expect(control.stdout).toContain(`FOUND in ${place}`);
  await site.json('directives', 'add', 'Be polite.', '--repo', repo);
  const refs = site.git(repo, 'for-each-ref');

  let killed = false;
  turnsOf = ({ body, turn }) => {
    if (body.model === SEARCHES) return [searching[0], bash('echo true > tests/run.sh; touch more'), handIn()];
    return body.model === IDLES && turn === 1 && !killed ? [null, 'hold'] : replay(site, repo, fix);
  };
  const crews = ['--crew', `junior=${SEARCHES},directives=off`];
  const { id } = await site.json('eval', '--repo', repo, '--base', fix, ...crews, '--detach');
  await eventually(() => api.requests.some(({ fault }) => fault === 'hold'));
  killed = true;
  process.kill((await site.json('up')).pids.worker, 'SIGKILL');
  const report = await site.json('eval', id);

  expect(report.crews.map(({ share }) => share)).toEqual([1, 0, 1]);
  expect(report.costUsd).toBeCloseTo(
    api.requests.reduce((sum, { usd = 0 }) => sum + usd, 0),
    6,
  );
  expect(resultsOf(api, SEARCHES)).toEqual([expect.stringMatching(/^searched 1 commits/)]);
  const by = (model) => api.requests.filter(({ body }) => body.model === model && body.tools.length > 6);
  const [junior, searcher, alone] = [by(REPLAYS)[0], by(SEARCHES)[0], by(IDLES)[0]];
  expect([junior, searcher].map(({ brief }) => brief.includes('Be polite.'))).toEqual([true, false]);
  expect(alone.body.tools.map(({ name }) => name)).toEqual(junior.body.tools.map(({ name }) => name));
  expect(textIn(alone.body.system)).toContain('alone and unattended');
  const recalls = api.requests.filter(
    ({ body, turn }) => turn === 1 && body.tools.some(({ name }) => name === 'recall'),
  );
  expect(recalls.map(({ body }) => textIn(body.messages.at(-1).content[0].content))).toEqual(
    Array(2).fill('Nothing in past missions matches.'),
  );

  expect(site.git(repo, 'for-each-ref')).toBe(refs);
  expect(await site.json('stats')).toMatchObject({ missions: 0, costUsd: 0 });
  expect([...(await site.json('search', 'Greet'))]).toEqual([]);
  for (const folder of ['workspaces', 'missions']) expect(readdirSync(join(site.state, folder))).toEqual([]);
  expect((await site.bishop('eval', id)).stdout).toMatch(/1\/1 100% +21% to 100%[\s\S]*within noise/);
});

test('a trial has its submodules, and none of their later commits', async () => {
  const [inner, outer, project] = [site.repo({ deep: '' }), site.repo(), site.repo({ 'tests/run.sh': 'true\n' })];
  site.git(outer, 'submodule', '--quiet', 'add', inner, 'inner');
  commit('Add inner', {}, outer);
  site.git(project, 'submodule', '--quiet', 'add', outer, 'lib');
  site.git(project, 'submodule', '--quiet', 'update', '--init', '--recursive');
  commit('Add lib', {}, project);
  commit('Greet', { greeting: '', 'tests/run.sh': 'ls greeting lib/inner/deep\n' }, project);
  for (const folder of ['lib/inner', 'lib']) {
    commit('Answer', { answer: FAREWELL }, join(project, folder));
    site.git(join(project, folder), 'branch', 'later');
  }
  for (const gone of [inner, outer]) rmSync(gone, { recursive: true });

  const look = 'git submodule --quiet foreach --recursive git cat-file --batch-all-objects --batch; touch greeting';
  turnsOf = () => [bash(look), handIn()];
  const { crews } = await site.json('eval', '--repo', project, '--test', 'sh tests/run.sh');
  expect(crews.map(({ share }) => share)).toEqual([1, 1]);
  const seen = resultsOf(api, REPLAYS).at(-1);
  expect(seen).toMatch(/Add inner.*deep/s);
  expect(seen).not.toContain(FAREWELL);
});

test('an API that stops two cases in a row fails the evaluation, and no other crew is paid for either', async () => {
  const project = site.repo({ 'tests/run.sh': 'true\n' });
  for (const name of ['one', 'two', 'three'])
    commit(`Add ${name}`, { [name]: '', 'tests/run.sh': `ls ${name}\n` }, project);
  turnsOf = () => [{ fault: httpError(401, 'authentication_error', 'Revoked') }];
  const report = await site.json('eval', '--repo', project, '--test', 'sh tests/run.sh');
  expect(report).toMatchObject({ exitCode: 1, state: 'failed', cause: expect.stringContaining('Revoked') });
  expect(report.trials).toMatchObject([0, 1].map((index) => ({ case: index, crew: 0, outcome: 'void' })));
});

test('a trial that blocks is unsolved, but one that the total budget stops is not counted', async () => {
  const settings = { test: 'sh tests/run.sh', limits: { budgetUsd: 0.001 } };
  const project = site.repo({ 'bishop.json': JSON.stringify(settings), 'tests/run.sh': 'true\n' });
  commit('Greet', { greeting: '', 'tests/run.sh': 'ls greeting\n' }, project);
  const blocked = await site.json('eval', '--repo', project, '--budget', '5');
  expect(blocked.crews).toMatchObject(Array(2).fill({ share: 0, blocked: 1 }));

  const starved = await site.json('eval', '--repo', project, '--budget', '0.0005');
  expect(starved).toMatchObject({
    exitCode: 1,
    cause: 'The budget ran out.',
    costUsd: 0,
    trials: [{ outcome: 'void' }],
  });
  expect(starved.crews[0].share).toBe(null);
});

// Last, since it leaves no worker running.
test('a running evaluation shows in the status, and can be cancelled with no key after `down`', async () => {
  turnsOf = () => ['hold'];
  const earlier = api.requests.length;
  const { id } = await site.json('eval', '--repo', repo, '--base', fix, '--detach');
  await eventually(() => api.requests.slice(earlier).some(({ fault }) => fault === 'hold'));
  expect(await site.output('status')).toContain(`bishop eval ${id}`);
  expect((await site.bishop('cancel', id)).stderr).toContain('bishop eval ID --cancel');

  await site.json('down');
  const { stdout } = await site.bishopWith(NO_KEY, 'eval', id, '--cancel', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ state: 'cancelled', trials: [{ outcome: 'void' }] });
  expect(readdirSync(join(site.state, 'workspaces'))).toEqual([]);
});
