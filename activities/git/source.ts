// The repository that a mission names. Bishop only reads it, and pushes one branch to it.
import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, relative, resolve } from 'node:path';
import { InputError, messageOf } from '../base/errors.ts';
import { oneLine } from '../base/text/prose.ts';
import { isUrl, nameOfUrl } from './address.ts';
import { fields, userGit } from './git.ts';

export interface LocalSource {
  /** The top of the work tree, or the repository itself if it is bare. */
  path: string;
  /** The folder of objects and refs that all its work trees share. */
  gitDir: string;
  bare: boolean;
  /** The folder that was named, from the top of the work tree, if it is not the top. */
  folder?: string;
}

export async function openSource(folder: string): Promise<LocalSource> {
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
    throw new InputError(`There is no folder ${oneLine(folder, 500)}. Name a git repository by its path or URL.`);
  }
  const asked = ['rev-parse', '--path-format=absolute', '--git-common-dir', '--is-inside-work-tree', '--show-cdup'];
  const found = await userGit(folder)(asked).catch((error) => {
    throw new InputError(`${folder} cannot be used as a git repository. ${messageOf(error)}`);
  });
  const [gitDir = '', inWorkTree, up = ''] = found.split('\n');
  const bare = inWorkTree !== 'true';
  const path = realpathSync(bare ? gitDir : resolve(realpathSync(folder), up));
  return { path, gitDir: realpathSync(gitDir), bare, folder: up ? relative(path, realpathSync(folder)) : undefined };
}

export async function resolveBase({ path }: LocalSource, base: string | undefined): Promise<string> {
  return userGit(path)(['rev-parse', '--verify', '--quiet', '--end-of-options', `${base ?? 'HEAD'}^{commit}`]).catch(
    () => {
      throw new InputError(
        base
          ? `${path} has no commit named ${oneLine(base)}.`
          : `${path} has no commit yet. A mission starts from one: commit first.`,
      );
    },
  );
}

/** The settings that match a pattern, in one file or as git applies them in a folder: the last one of a name wins. */
export async function readConfig(folder: string, pattern: string, file?: string): Promise<Map<string, string>> {
  const query = ['config', '--null', ...(file ? [`--file=${file}`] : []), '--get-regexp', pattern];
  const entries = fields(await userGit(folder)(query).catch(() => '')).map((entry) => entry.split('\n'));
  return new Map(entries.map(([name = '', ...value]) => [name, value.length ? value.join('\n') : 'true']));
}

/** Each remote's URL, by its name. */
export async function remotesIn(folder: string): Promise<Map<string, string>> {
  const urls = await readConfig(folder, '^remote\\..*\\.url$');
  return new Map([...urls].map(([key, url]) => [key.slice('remote.'.length, -'.url'.length), url]));
}

/** A repository is known by its remote, else by its path. A clone of a local repository is known as that one is. */
export async function repositoryNameOf(repo: string, seen: string[] = []): Promise<string> {
  const location = isUrl(repo) ? nameOfUrl(repo) : repo;
  if (isUrl(repo) && !location.startsWith('/')) return location;
  const source = await openSource(location).catch(() => undefined);
  return source ? nameOfSource(source, seen) : location;
}

export async function nameOfSource(source: LocalSource, seen: string[] = []): Promise<string> {
  const own = basename(source.gitDir) === '.git' ? dirname(source.gitDir) : source.gitDir;
  const remotes = await remotesIn(source.path);
  const remote = remotes.get('origin') ?? [...remotes.values()][0];
  // An address in a form that is not understood here could hold a password.
  if (!remote || seen.includes(own) || (!isUrl(remote) && remote.includes(':'))) return own;
  return repositoryNameOf(isUrl(remote) ? remote : resolve(own, remote), [...seen, own]);
}

/** Every folder where the user keeps this repository's files. */
export async function checkoutsOf({ path, gitDir }: LocalSource): Promise<string[]> {
  const listed = (await userGit(path)(['worktree', 'list', '--porcelain'])).match(/(?<=^worktree ).*/gm) ?? [];
  return [...new Set([path, gitDir, ...listed].filter(existsSync).map((folder) => realpathSync(folder)))];
}

/** The paths with changes that are not committed, which a mission therefore does not see. */
export async function uncommittedIn({ path, bare }: LocalSource): Promise<string[]> {
  if (bare) return [];
  const changes = await userGit(path)(['status', '--porcelain', '-z', '--no-renames', '--ignore-submodules=dirty']);
  return fields(changes).map((entry) => entry.slice(3));
}
