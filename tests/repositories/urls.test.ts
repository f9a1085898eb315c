import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { commonSite } from '../support/fixtures.ts';
import { bash, handIn, planOf, write } from '../support/script.ts';
import { writeFiles } from '../support/site.ts';
import { bareCopy, LOCAL_SSH, serveGit } from './remotes.ts';

const site = commonSite();
beforeAll(() => {
  const command = JSON.stringify(LOCAL_SSH.GIT_SSH_COMMAND);
  writeFiles(site.home, { '.config/git/config': `[core]\nsshCommand = ${command}\n[ssh]\nvariant = simple\n` });
});

/** The names of the files under a folder that hold the password, or a wrong one, in any spelling. */
const holdingPassword = async (folder) =>
  (await site.exec(rgPath, ['-uuu', '--files-with-matches', 'marker[-@%][4pw]', folder])).stdout.match(/[^/\n]+$/gm) ??
  [];

function useCredentialStore(stored) {
  writeFiles(site.home, {
    '.gitconfig': '[credential]\nhelper = store\nuseHttpPath = true\n',
    '.git-credentials': stored,
  });
  onTestFinished(() => rmSync(join(site.home, '.gitconfig')));
}

test('over SSH, a step that changes CI is not pushed until the human accepts it or has it changed', async () => {
  const repo = bareCopy(site, site.repo());
  const junior = ({ step, round }) => [
    round === 1 ? write(`.github/workflows/${step}.yml`, 'on: push\n') : bash('rm -r .github; touch plain.txt'),
    handIn(),
  ];
  const mission = site.mission({ repo, crew: { orchestrator: () => [planOf('One', 'Two')], junior } });
  const first = await mission.run('--repo', `git@localhost:${repo}`);
  expect(first.question).toMatchObject({ reason: 'workspace', text: expect.stringContaining('workflows/1.yml') });
  expect(mission.git('branch', '--list', 'bishop/*')).toBe('');

  const second = await mission.answer('Leave CI alone.');
  expect(mission.of('junior')[1].brief).toContain('Leave CI alone.');
  expect(second.question.text).toContain('workflows/2.yml');
  expect(mission.tree()).toEqual(['README.md', 'plain.txt']);

  expect((await mission.answer('--accept')).state).toBe('done');
  expect(mission.tree()).toEqual(['.github/workflows/2.yml', 'README.md', 'plain.txt']);
});

test('a URL’s password opens the repository, and reaches no request, record, history or credential store', async () => {
  const repo = bareCopy(site, site.repo());
  const host = await serveGit(site, 'me:marker@pass/word');
  useCredentialStore('');
  const url = (login) => `http://${login}@${host}/${basename(repo)}`;
  const refused = await site.bishop('run', 'Anything', '--repo', url('me:marker-wrong'));
  expect([refused.exitCode, refused.stderr]).toEqual([2, expect.stringContaining('Authentication failed')]);

  const junior = () => [bash('env; cat .git/config ../own/*; touch made'), handIn()];
  let whileRunning;
  const fault = async ({ role }) => {
    if (role === 'reviewer') whileRunning = await holdingPassword(site.home);
  };
  const mission = site.mission({ repo, crew: { junior }, fault });
  const status = await mission.run('--repo', url('me:marker%40pass%2Fword'));
  expect(mission.tree()).toEqual(['README.md', 'made']);
  expect(whileRunning).toEqual(['credential']);
  const said = [refused.stderr, status, status.stderr, mission.requests.map(({ body }) => body)];
  expect(JSON.stringify(said)).not.toMatch(/marker[-@%]/);
  expect(await holdingPassword(site.home)).toEqual([]);
});

test.each([
  ['a token', 'name:', () => ''],
  ['an account whose password the user’s helper has', 'name:kept', (place) => `http://name:kept@${place}\n`],
])('a URL’s user name with no password can be %s', async (_, login, stored) => {
  const repo = bareCopy(site, site.repo());
  const place = `${await serveGit(site, login)}/${basename(repo)}`;
  useCredentialStore(stored(place));
  const mission = site.mission({ repo });
  expect((await mission.run('--repo', `http://name@${place}`)).state).toBe('done');
  expect(mission.tree()).toContain('step-1.txt');
});

test('a URL with no commit, or without the base that was asked for, is refused with the reason', async () => {
  site.git(site.home, 'init', '--quiet', '--bare', 'empty.git');
  const empty = await site.bishop('run', 'Anything', '--repo', `localhost:${site.home}/empty.git`);
  expect([empty.exitCode, empty.stderr]).toEqual([2, expect.stringContaining('has no commit yet')]);
  const mission = site.mission();
  const status = await mission.run('--repo', `localhost:${mission.repo}`, '--base', 'absent');
  expect([status.cause, mission.calls]).toEqual([expect.stringContaining('no branch, tag or commit named absent'), []]);
});
