// Checkouts as people really have them, and the clone that Bishop makes from each.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { remoteOf } from '../../activities/forge/programs.ts';
import { checkOut, createClone, fetchCommit } from '../../activities/git/clone.ts';
import { userGit, workspaceGit } from '../../activities/git/git.ts';
import { adoptLfs, fetchLargeFiles } from '../../activities/git/lfs.ts';
import { push } from '../../activities/git/push.ts';
import { openSource, uncommittedIn } from '../../activities/git/source.ts';
import { checkOutSubmodules } from '../../activities/git/submodules.ts';
import { commitUncommitted, nestedIn } from '../../activities/git/uncommitted.ts';
import { createLayout, removeFolder } from '../../activities/sandbox/layout.ts';
import { scratchFolder } from '../support/site.ts';
import { workspaceOf } from './workspace.ts';

const { signal } = new AbortController();

async function cloneOf(repo, ref) {
  const layout = createLayout(scratchFolder());
  onTestFinished(() => removeFolder(layout.root));
  await createClone(layout, 'bishop/a', ref);
  return { layout, commit: await fetchCommit(layout, repo, ref, signal) };
}

test('from a partial clone, uncommitted work can be pushed, and later commits join the history', async () => {
  const { sh, root } = workspaceOf({ a: 'old' });
  const repo = join(root, 'partial');
  sh(`echo new > a; git commit -qam Two; git config uploadpack.allowFilter true
    git clone -q --filter=blob:none "file://$PWD" ${repo}; cd ${repo}; git remote set-url origin /gone; echo mine > b`);
  const base = await commitUncommitted(await openSource(repo), 'HEAD', []);
  const { layout } = await cloneOf(repo, base);
  await push(layout, repo, 'bishop/a', base, { replaceable: [], signal });

  sh(`cd ${repo}; for name in c d; do touch $name; git add $name; git commit -qm $name; done`);
  const later = await fetchCommit(layout, repo, 'main', signal);
  expect(await workspaceGit(layout)(['merge-base', base, later])).toBe(sh('git rev-parse HEAD'));
});

test('new files are uncommitted work whatever `git status` is told to show, but a nested repository is left out', async () => {
  const { sh, repo, pathsIn } = workspaceOf({ a: '' });
  const source = await openSource(repo);
  sh('git config status.showUntrackedFiles no; touch new; git clone -q . tool');
  expect(await uncommittedIn(source)).toEqual(['new', 'tool/']);
  expect(pathsIn(await commitUncommitted(source, 'HEAD', await nestedIn(source)))).toEqual(['a', 'new']);
});

test('a submodule comes from its URL if the user’s copy lacks the commit', async () => {
  const [lib, user] = [workspaceOf({ version: '1' }), workspaceOf({ a: '' })];
  user.sh(`git -c protocol.file.allow=always submodule -q add ${lib.repo} lib`);
  const pinned = lib.sh('printf 2 > version; git commit -qam Two; git rev-parse HEAD');
  user.sh(`git update-index --cacheinfo 160000,${pinned},lib; git commit -qm Bump`);
  const { layout, commit } = await cloneOf(user.repo, 'main');
  await checkOut(layout, commit);
  await checkOutSubmodules(layout, await openSource(user.repo), signal);
  expect(readFileSync(join(layout.repo, 'lib/version'), 'utf8')).toBe('2');
});

test('LFS is taken up when the base adopts it, and large files that the user lacks are named as the cause', async () => {
  const { sh, repo } = workspaceOf({ a: '' });
  const { layout, commit: first } = await cloneOf(repo, 'main');
  await workspaceGit(layout)(['config', 'grep.patternType', 'fixed']);
  await adoptLfs(layout, first);
  sh(
    `git lfs install --local --skip-repo; git lfs track '*.bin'; printf large > a.bin; git add -A; git commit -qm LFS`,
  );
  const commit = await fetchCommit(layout, repo, 'main', signal);
  await adoptLfs(layout, commit);

  sh('mv .git/lfs .git/away');
  await expect(fetchLargeFiles(layout, repo, commit, signal)).rejects.toThrow('lacks some of its large files');
  sh('rm -rf .git/lfs; mv .git/away .git/lfs');
  await fetchLargeFiles(layout, repo, commit, signal);
  await checkOut(layout, commit);
  expect(readFileSync(join(layout.repo, 'a.bin'), 'utf8')).toBe('large');
});

test('of several remotes, only origin or the one that the user pushes to is chosen', async () => {
  const { sh, repo } = workspaceOf({ a: '' });
  const chosenAfter = async (command) => {
    sh(command);
    return (await remoteOf(repo))?.name;
  };
  expect(await chosenAfter('git remote add upstream /upstream')).toBe('upstream');
  expect(await chosenAfter('git remote add fork /fork')).toBe(undefined);
  expect(await chosenAfter('git config remote.pushDefault fork')).toBe('fork');
  expect(await chosenAfter('git remote add origin /origin')).toBe('origin');
});

test('a repository that has been removed is named', async () => {
  await expect(userGit('/no/such/folder')(['status'])).rejects.toThrow('There is no folder /no/such/folder');
});
