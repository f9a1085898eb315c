// Makes a commit of what the user has not committed. Their files, index, stash and branches stay as they are.

import { copyFileSync, existsSync, statSync, utimesSync } from 'node:fs';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../base/errors.ts';
import { fields, userGit } from './git.ts';
import { commitConfigIn, commitTree } from './signing.ts';
import type { LocalSource } from './source.ts';

/** The repositories inside a checkout that it neither tracks nor ignores. git lists no other folder as one. */
export async function nestedIn({ path }: LocalSource): Promise<string[]> {
  const untracked = fields(await userGit(path)(['ls-files', '-z', '--others', '--exclude-standard']));
  return untracked.filter((entry) => entry.endsWith('/'));
}

/** Gives a commit on top of `head`, with what `git add --all` would take. Only its objects are written. */
export async function commitUncommitted({ path }: LocalSource, head: string, nested: string[]): Promise<string> {
  const git = userGit(path);
  if (await git(['ls-files', '--unmerged']))
    throw new InputError(`${path} has unresolved conflicts. Resolve them, or leave the uncommitted work out.`);
  const index = await git(['rev-parse', '--path-format=absolute', '--git-path', 'index']);
  await using scratch = await mkdtempDisposable(join(tmpdir(), 'bishop-index-'));
  const env = { GIT_INDEX_FILE: join(scratch.path, 'index') };
  if (existsSync(index)) {
    copyFileSync(index, env.GIT_INDEX_FILE);
    // git takes a file that is older than the index to be unchanged, if its size and times are.
    utimesSync(env.GIT_INDEX_FILE, new Date(), statSync(index).mtime);
  }
  // A nested repository would be committed as a link that leads nowhere.
  await git(['add', '--all', '--', '.', ...nested.map((folder) => `:(exclude,literal)${folder}`)], { env });
  const tree = await git(['write-tree'], { env });
  return commitTree(git, await commitConfigIn(path), tree, [head], 'Work in progress, before the mission\n');
}
