// A workspace with no mission around it, for the rules that need only git.
import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { diffOf } from '../../activities/git/diff.ts';
import { snapshot } from '../../activities/git/snapshot.ts';
import { createLayout, removeFolder } from '../../activities/sandbox/layout.ts';
import { scratchFolder, writeFiles } from '../support/site.ts';

const ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Tester',
  GIT_COMMITTER_NAME: 'Tester',
  EMAIL: 'tester@example.invalid',
};

export function workspaceOf(files) {
  const layout = createLayout(scratchFolder());
  onTestFinished(() => removeFolder(layout.root));
  const sh = (script) =>
    `${execFileSync('bash', ['--norc', '-ec', script], { cwd: layout.repo, env: ENV, stdio: 'pipe' })}`.trim();
  writeFiles(layout.repo, files);
  sh('git init -q --template= -b main && git add -A && git commit -qm Begin');
  return {
    ...layout,
    sh,
    put: (more) => writeFiles(layout.repo, more),
    pathsIn: (tree) => sh(`git ls-tree -r -z --name-only ${tree}`).split('\0').slice(0, -1),
    changes: async () => diffOf(layout, 'HEAD', (await snapshot(layout, { written: [] })).tree),
    onDisk: (folder = '.') => contentsOf(join(layout.repo, folder)),
  };
}

/** Every path on disk but the repository's own .git, with its kind and its contents. */
function contentsOf(folder, top = true) {
  const entries = readdirSync(folder).filter((name) => !top || name !== '.git');
  const describe = (path, stats = lstatSync(path)) => {
    if (stats.isDirectory()) return contentsOf(path, false);
    return stats.isFile() ? [stats.mode & 0o100, readFileSync(path, 'utf8')] : readlinkSync(path);
  };
  return Object.fromEntries(entries.map((name) => [name, describe(join(folder, name))]));
}
