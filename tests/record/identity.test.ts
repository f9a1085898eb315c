import { cpSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repositoryNameOf } from '../../activities/git/source.ts';
import { sharedSite } from '../support/fixtures.ts';

const site = sharedSite();

function withRemote(url, name = 'origin') {
  const repo = site.repo();
  site.git(repo, 'remote', 'add', name, url);
  return repo;
}

test('a repository is known by its remote, however that is spelled', async () => {
  const urls = [
    'git@git.example.invalid:team/shop.git',
    'ssh://git@git.example.invalid:2222/team/shop',
    'https://token@Git.Example.invalid/Team/Shop.git/',
  ];
  const names = await Promise.all(
    [...urls, ...urls.map((url) => withRemote(url)), withRemote(urls[0], 'hub')].map((repo) => repositoryNameOf(repo)),
  );
  expect([...new Set(names)]).toEqual(['git.example.invalid/team/shop']);
});

test('with no remote it is known by its path, from its clones, worktrees, subfolders and links too', async () => {
  const repo = site.repo({ 'src/a.txt': 'a' });
  const [clone, worktree, link] = ['clone', 'worktree', 'link'].map((name) => join(site.home, name));
  site.git(repo, 'clone', '.', clone);
  site.git(repo, 'worktree', 'add', worktree);
  symlinkSync(repo, link);
  for (const path of [clone, worktree, link, join(repo, 'src'), `file://${repo}`])
    expect(await repositoryNameOf(path)).toBe(repo);
});

test('two projects from one template are two repositories, though they share a history', async () => {
  const template = site.repo();
  const [copy, clone] = ['copy', 'project'].map((name) => join(site.home, name));
  cpSync(template, copy, { recursive: true });
  site.git(template, 'clone', '--origin=template', '.', clone);
  site.git(clone, 'remote', 'add', 'origin', 'git@git.example.invalid:team/new.git');
  expect([await repositoryNameOf(copy), await repositoryNameOf(clone)]).toEqual([copy, 'git.example.invalid/team/new']);
});
