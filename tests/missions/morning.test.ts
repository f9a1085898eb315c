// Work is sent back, brought up to date, shipped and cleaned away.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { httpError } from '../support/api.ts';
import { sharedSite } from '../support/fixtures.ts';
import { approve, bash, handIn, planOf, write } from '../support/script.ts';
import { writeFiles } from '../support/site.ts';

const site = sharedSite();

/** Notes what it is given, and has one pull request open from its first call on. */
const GH = `#!/bin/sh
cd "$(dirname "$0")"
[ -e body ] && echo 'a pull request already exists: https://git.example/pull/1' >&2 && exit 1
printf '%s\\n' "$@" > args; cat > body; echo https://git.example/pull/1
`;

function commitOn(mission, files, message) {
  writeFiles(mission.repo, files);
  mission.git('add', '--all');
  mission.git('commit', '-qm', message);
  return mission.git('rev-parse', 'HEAD');
}

test('a mission is shipped, sent back with the user’s own commit, merged with its base, and cleaned away', async () => {
  const bin = join(site.root, 'bin');
  writeFiles(bin, { gh: GH });
  site.env.PATH = `${bin}:${site.env.PATH}`;
  const turns = [
    [write('a.txt', 'ours\n'), handIn('As Apone asked.\n/merge <img src=x> @everyone Fixes #3')],
    [write('b.txt', 'more\n'), handIn()],
    [bash("grep -v '^[<>]' a.txt > b; mv b a.txt"), handIn('Left the middle marker.')],
    [write('a.txt', 'ours and theirs\n'), handIn()],
  ];
  const mission = site.mission({
    goal: '--web $(touch hacked) totals',
    crew: {
      orchestrator: ({ index }) => [planOf(index ? 'Add more' : 'Add up')],
      junior: ({ index }) => turns[index],
      reviewer: ({ index }) => [index ? approve() : approve('Terse name')],
    },
  });
  const { repo } = mission;
  const origin = join(site.root, 'origin.git');
  mission.git('clone', '-q', '--bare', '.', origin);
  mission.git('remote', 'add', 'origin', origin);
  writeFiles(repo, { 'draft.txt': 'not committed\n', 'goal.md': mission.goal });
  const before = mission.git('status', '--porcelain');

  const { id, branch, pullRequest } = await site.json(
    'run',
    '--file',
    join(repo, 'goal.md'),
    '--repo',
    repo,
    '--pr',
    '--uncommitted',
    '--test',
    'test ! -e upstream.txt',
  );
  Object.assign(mission, { id, branch });
  expect([pullRequest, mission.file('draft.txt'), mission.git('status', '--porcelain')]).toEqual([
    'https://git.example/pull/1',
    'not committed\n',
    before,
  ]);
  expect(readFileSync(join(bin, 'args'), 'utf8')).toBe(
    `pr\ncreate\n--head\n${branch}\n--base\nmain\n--title=${mission.goal}\n--body-file\n-\n`,
  );
  const body = readFileSync(join(bin, 'body'), 'utf8');
  expect(body).toMatch(/Add up.*As the reviewer asked.*Evidence.*What to look at.*Terse name/s);
  expect(body).not.toMatch(/not finished|Apone|Hicks|\$\d|^\/merge|<img|@everyone|Fixes #3/m);

  mission.git('clean', '-fq');
  mission.git('switch', '-q', branch);
  const mine = commitOn(mission, { 'mine.txt': 'mine\n' }, 'A touch of my own');
  mission.git('switch', '-q', 'main');
  expect(await site.json('continue', 'totals', 'And a second file.')).toMatchObject({
    id,
    state: 'done',
    steps: [{}, {}],
  });
  expect(mission.git('rev-parse', `${branch}^`)).toBe(mine);
  expect(mission.of('orchestrator')[1].brief).toMatch(/Add up.*A touch of my own.*And a second file/s);

  const theirs = commitOn(mission, { 'a.txt': 'theirs\n', 'upstream.txt': 'upstream\n' }, 'Meanwhile');
  expect((await mission.status()).drift).toEqual({ branch: 'main', commits: 1, merged: false, conflicts: ['a.txt'] });
  const tip = mission.git('rev-parse', branch);
  // The tests fail on their commit too, which costs the crew no round, and is the human's to accept.
  expect((await site.json('continue', id, '--update')).question.reason).toBe('checks');
  expect((await mission.answer('--accept')).steps[2]).toMatchObject({ state: 'done', rounds: 2 });
  expect(mission.of('junior')[2].brief).toMatch(/These files conflict:\n> - a\.txt/);
  expect(mission.of('reviewer')[3].brief).not.toContain('upstream.txt: added');
  expect(mission.git('rev-parse', `${branch}^@`)).toBe(`${tip}\n${theirs}`);
  expect([mission.file('a.txt'), mission.file('upstream.txt')]).toEqual(['ours and theirs\n', 'upstream\n']);
  expect(site.git(origin, 'rev-parse', branch)).toBe(mission.git('rev-parse', branch));
  expect((await site.bishop('diff', 'totals')).stdout).toMatch(/^(?!.*upstream).*\+ours and theirs.*\+more.*\+mine/s);

  expect(await site.json('clean')).toEqual({ removed: [], kept: [] });
  mission.git('merge', '-q', branch);
  expect((await site.json('clean')).removed).toMatchObject([{ kind: 'branch', name: branch }]);
  expect(mission.git('branch', '--list', branch)).toBe('');
  expect((await mission.status()).drift).toMatchObject({ merged: true });
});

test('a mission whose predecessor is cancelled asks, the digest puts it first, and clean keeps unfinished work', async () => {
  const first = site.mission({
    crew: { orchestrator: () => [planOf('One', 'Two')] },
    fault: ({ role, call }) => (role === 'reviewer' && call.step === 2 ? 'hold' : undefined),
  });
  await first.run('--detach');
  const second = site.mission({
    repo: first.repo,
    goal: 'Build on it',
    crew: { orchestrator: () => [planOf('Three')], junior: () => [write('c.txt', 'c'), handIn()] },
  });
  expect(await second.run('--after', first.id, '--detach')).toMatchObject({ state: 'queued', waitingFor: first.id });
  await first.held();
  await site.json('cancel', first.id);
  expect([(await second.rest()).question.reason, second.requests]).toEqual(['after', []]);
  expect((await site.json('report')).markdown).toMatch(/^# \d missions.*\n\n## Needs you\n\n- \*\*Build on it/);
  expect((await site.json('status', '--repo', first.repo)).map(({ id }) => id)).toEqual([second.id, first.id]);

  const refusal = async (...args) => (await site.bishop(...args)).stderr;
  expect(await refusal('answer', second.id, 'yes')).toContain(`${first.id} is cancelled, so there is nothing to wait`);
  // A part of the other mission's id is not words for the only one that is blocked.
  const [serial] = /\d{8}-\d+/.exec(first.id);
  expect(await refusal('answer', serial, '--accept')).toContain(`${first.id} has no open question`);
  expect(await refusal('steer', serial)).toContain(`bishop steer ${second.id} ${serial}`);
  expect(await refusal('continue', 'Semicolons')).toMatch(/no mission Semicolons.*\n.*bishop continue \S+ Semicolons/);

  expect((await second.answer('--accept')).state).toBe('done');
  expect(second.tree()).toEqual(['README.md', 'c.txt', 'step-1.txt']);
  expect(await site.json('clean')).toMatchObject({ removed: [], kept: [{ name: expect.stringContaining(first.id) }] });
});

test('a merge holds the work to the base’s new checks, and takes no side of a conflict in silence', async () => {
  const turns = [
    [bash('printf "\\0ours" > logo.png; touch untidy'), handIn()],
    [handIn('No markers.', { no_change_reason: 'It merged.' })],
    [bash('rm untidy; git show HEAD^2:logo.png > logo.png'), handIn()],
  ];
  const mission = site.mission({ files: { 'logo.png': '\0' }, crew: { junior: ({ index }) => turns[index] } });
  await mission.run();
  commitOn(mission, { 'logo.png': '\0theirs', 'bishop.json': '{ "checks": { "tidy": "test ! -e untidy" } }' }, 'Mine');

  const status = await site.json('continue', mission.id, '--update');
  expect(status).toMatchObject({ state: 'done', caveats: ['1 file could not be merged line by line'] });
  expect(mission.of('junior')[2].brief).toMatch(/No side has been chosen.*logo\.png.*The check tidy fails/s);
  expect([mission.file('logo.png'), mission.tree()]).toEqual(['\0theirs', ['bishop.json', 'logo.png']]);
  expect(await site.output('report', mission.id)).toMatch(/a side had to be chosen\n\n- logo\.png/);
});

test('a merge that a new plan drops is a caveat, and a mission after a squashed one starts from the base', async () => {
  const mission = site.mission({
    crew: {
      orchestrator: ({ index }) => [index ? planOf() : planOf('One')],
      junior: () => [write('a.txt', 'ours'), handIn()],
    },
    fault: ({ role, call }) => role === 'junior' && call.step === 2 && httpError(403, 'permission_error', 'No'),
  });
  await mission.run();
  commitOn(mission, { 'a.txt': 'theirs' }, 'Mine');
  expect((await site.json('continue', mission.id, '--update')).state).toBe('blocked');
  await site.json('steer', mission.id, 'Never mind.');
  expect((await mission.rest()).caveats).toEqual(['the merge of main was dropped']);
  expect(mission.of('orchestrator')[1].brief).toContain('no other step can make');
  expect(await site.output('status', mission.id)).not.toContain('git merge');

  const squashed = commitOn(mission, { 'a.txt': 'ours' }, 'Squash');
  const next = site.mission({ repo: mission.repo });
  await next.run('--after', mission.id);
  expect(next.git('rev-parse', `${next.branch}^`)).toBe(squashed);
});
