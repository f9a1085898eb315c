import { expect, test } from 'vitest';
import { mergeIn, stillConflicted } from '../../activities/git/merge.ts';
import { workspaceOf } from './workspace.ts';

test('conflict markers are found whatever the user’s colours', async () => {
  const workspace = workspaceOf({ a: 'one\n' });
  const theirs = workspace.sh(`git config color.ui always; echo two > a; git commit -qam Two; git rev-parse HEAD
    git reset -q --hard HEAD^; echo three > a; git commit -qam Three`);
  const merged = await mergeIn(workspace, theirs);
  expect(await stillConflicted(workspace, merged.tree, merged)).toEqual(['a']);
});

test('files that are stored with CRLF against their attributes are merged, or else left as they are', async () => {
  const workspace = workspaceOf({ a: 'one\r\n', b: 'one\r\n' });
  const theirs = workspace.sh(`echo '* text eol=lf' > .gitattributes; git add .gitattributes; git commit -qm Rule
    echo two > a; git commit -qm Two a; git rev-parse HEAD; git reset -q --hard HEAD^; touch -t 200001010000 a b`);
  const { tree, conflicts } = await mergeIn(workspace, theirs);
  expect([tree, conflicts]).toEqual([workspace.sh(`git rev-parse ${theirs}^{tree}`), []]);
  expect(workspace.onDisk()).toMatchObject({ a: [0, 'two\n'], b: [0, 'one\r\n'] });
});
