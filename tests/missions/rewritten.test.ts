// The user rewrites a mission's commits, and then sends it back for more.
import { expect, test } from 'vitest';
import { commonSite } from '../support/fixtures.ts';
import { handIn, write } from '../support/script.ts';

const site = commonSite();

test('a rebase adds no commits to the user’s own, and work that follows a squash still merges', async () => {
  const turns = [
    [write('a.txt', 'first\n'), handIn()],
    [handIn('Nothing conflicts.', { no_change_reason: 'It merged.' })],
    [write('a.txt', 'second\n'), handIn()],
  ];
  const mission = site.mission({ crew: { junior: ({ index }) => turns[index] } });
  await mission.run();
  const commit = (message) => mission.git('commit', '--allow-empty', '--message', message);
  commit('Meanwhile');
  mission.git('rebase', 'main', mission.branch);
  commit('A touch of my own');
  mission.git('switch', 'main');
  mission.git('merge', '--squash', mission.branch);
  commit('Squash');

  const { steps, stderr } = await site.json('continue', mission.id, 'Change the line.');
  expect(stderr).toContain('main has this work under other commits');
  expect(await mission.log()).toMatch(/with 1 commit of yours\.\s+- \w+ A touch of my own\s/);
  expect(steps.map(({ title }) => title)).toEqual(['Add a file', 'Merge main', 'Add a file']);
  mission.git('merge', mission.branch);
  expect(mission.git('show', 'main:a.txt')).toBe('second');
});
