import { expect, test } from 'vitest';
import { tidyPaths } from '../../activities/crew/planned-files.ts';
import { readTexts } from '../../activities/git/files.ts';
import { objectGit } from '../../activities/git/git.ts';
import { workspaceOf } from '../repositories/workspace.ts';
import { tokensIn } from '../support/api-rules.ts';
import { commonSite } from '../support/fixtures.ts';
import { approve, edit, handIn, notesOf, planOf, reject, tool } from '../support/script.ts';

const site = commonSite();

test('a brief shows the planned files as they are, and those that steps share come from the cache', async () => {
  const core = 'a line of the core\n'.repeat(500);
  const steps = [
    ['./own.txt', 'core.txt', 'new.txt'],
    ['other.txt', 'core.txt'],
  ].map((files, i) => ({
    title: `Step ${i + 1}`,
    instructions: `Do part ${i + 1}.`,
    files,
  }));
  const changes = [
    edit('own.txt', 'first', 'second'),
    edit('own.txt', 'second', 'third'),
    edit('other.txt', 'first', 'second'),
  ];
  const mission = site.mission({
    files: { 'core.txt': core, 'own.txt': 'first own\n', 'other.txt': 'first other\n' },
    crew: {
      orchestrator: ({ index }) => [index ? planOf('More') : tool('submit_plan', { criteria: ['It works.'], steps })],
      junior: ({ index }) => [changes[index] ?? edit('own.txt', 'third', 'fourth'), handIn()],
      reviewer: ({ index }) => [index ? approve() : reject('Not yet.')],
      writer: ({ index }) => [notesOf(`Writing ${index + 1}.`)],
    },
  });
  expect((await mission.run()).state).toBe('done');
  const shownTo = (role) =>
    mission
      .of(role)
      .map(({ brief }) => [...brief.matchAll(/## The whole of .*\n\n```\n(.*)/g)].map(([, line]) => line));
  expect(shownTo('junior')).toEqual(
    ['first own', 'second own', 'first other'].map((own) => ['a line of the core', own]),
  );
  expect(shownTo('reviewer')).toEqual(
    ['second own', 'third own', 'second other'].map((own) => ['a line of the core', own]),
  );
  expect(mission.of('junior')[0].brief).toMatch(/missing, too large.*\n\n- new.txt\n.*Do part 1\.$/s);
  const { usage } = mission.requests.find(({ role, call }) => role === 'junior' && call.step === 2);
  expect(usage.cache_creation_input_tokens + usage.input_tokens).toBeLessThan(tokensIn(core) / 2);
  // Once two reviews have each taken one turn, the third is not expected to have a second that would read its first.
  const reviews = mission.requests.filter(({ role }) => role === 'reviewer');
  expect(reviews.map(({ body }) => !!body.cache_control)).toEqual([true, true, false]);

  // The debrief stands for the last step's notes, also when the mission goes on.
  expect(mission.of('writer').map(({ brief }) => /have had no notes: (\d)/.exec(brief)?.[1])).toEqual([undefined, '2']);
  expect((await site.json('continue', mission.id, 'One more.')).state).toBe('done');
  expect(mission.of('orchestrator')[1].brief).toMatch(/Writing 1\..*Writing 2\./s);
  expect(mission.of('writer')).toHaveLength(3);
});

test('only plain text that git tracks is read for a brief, and no more than fits', async () => {
  const files = {
    'a b/é*.txt': '\ufeffsaved\r\nby Windows\r\n',
    'a b/éx.txt': 'not asked for',
    empty: '',
    binary: 'a\0b',
    pointer: 'version https://git-lfs.github.com/spec/v1\n',
    large: 'x'.repeat(101),
    first: 'x'.repeat(100),
    second: 'x'.repeat(100),
    last: 'fits',
    '.gitignore': '.env',
    '.env': 'secret',
  };
  const workspace = workspaceOf(files);
  workspace.sh('ln -s /etc/passwd link && ln -s /etc folder && git add -A && git commit -qm Links');
  const asked = Object.keys(files).filter((path) => !['a b/éx.txt', '.gitignore'].includes(path));
  const odd = ['link', 'folder/passwd', 'a b', '.git/config', '../x', '/etc/passwd', '.', '', ':(top)*', 'a\nb', '-r'];
  const texts = await readTexts(objectGit(workspace), 'HEAD', tidyPaths([...odd, ...asked]), { each: 100, all: 200 });
  expect(Object.fromEntries(texts)).toEqual({
    'a b/é*.txt': 'saved\nby Windows\n',
    empty: '',
    first: files.first,
    last: 'fits',
  });
});
