// Where paths lead on this machine.
import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { account, userHome } from '../base/settings/home.ts';

/** Where these paths lead, leaving out those that lead nowhere. */
export const existing = (paths: string[]): string[] => [
  ...new Set(paths.filter(existsSync).map((path) => realpathSync.native(path))),
];

/** The symbolic links that are followed on the way to a path that exists. */
export function linksTo(path: string): string[] {
  if (path === '/' || !existsSync(path)) return [];
  const here = join(realpathSync.native(dirname(path)), basename(path));
  const onward = lstatSync(here).isSymbolicLink() ? [here, ...linksTo(resolve(dirname(here), readlinkSync(here)))] : [];
  return [...linksTo(dirname(path)), ...onward];
}

/** The paths in a folder whose names match. A file, or a folder that this user cannot list, has none. */
export function entriesOf(folder: string, names: RegExp = /./): string[] {
  try {
    return readdirSync(folder).flatMap((name) => (names.test(name) ? [join(folder, name)] : []));
  } catch {
    return [];
  }
}

/** Folders where people and programs keep their own things. Only a named part of one is ever shown. */
export function personalFolders(): string[] {
  const homes = [userHome(), account()?.homedir ?? '/', '/home', '/Users', '/root'];
  return existing([...homes, tmpdir(), '/tmp', '/var/tmp', '/run/user', '/run/secrets']).filter((path) => path !== '/');
}

/** Nothing, if there is no such file, or a file stands where a folder should. */
export function fileSize(path: string): number | undefined {
  try {
    return lstatSync(path).size;
  } catch {
    return undefined;
  }
}
