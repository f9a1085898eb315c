// Where Bishop keeps things.
import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { hostname, type UserInfo, userInfo } from 'node:os';
import { join, resolve } from 'node:path';
import { codeOf, InputError } from '../errors.ts';

/** The user's passwd entry. A container may run as a uid that has none. */
export function account(): UserInfo<string> | undefined {
  try {
    return userInfo();
  } catch {
    return undefined;
  }
}

export const userName = (): string => account()?.username || process.env.USER || `uid ${process.getuid?.()}`;

/** Docker too gives `/` to a uid that has no home. */
export const userHome = (): string => process.env.HOME || account()?.homedir || '/';

/** An absolute path, from one that may begin with `~`. */
export const expandHome = (path: string): string => resolve(path.replace(/^~(?=\/|$)/, () => userHome()));

/** Bishop's home as the user has named it. It may not be there yet. */
export const namedHome = (): string => process.env.BISHOP_HOME || join(userHome(), '.bishop');

const realHomes = new Map<string, string>();

/** A path under `BISHOP_HOME`, which is created private on first use. */
export function inHome(...parts: string[]): string {
  return join(realHomes.getOrInsertComputed(namedHome(), makeHome), ...parts);
}

function makeHome(home: string): string {
  // Everything comes here first. From now on `homedir()` cannot fail, for Bishop or for a library.
  process.env.HOME ??= userHome();
  try {
    return realpathSync(privateFolder(home));
  } catch (error) {
    throw new InputError(`${home} cannot be made (${codeOf(error)}). Set BISHOP_HOME to a folder that you can write.`);
  }
}

export function privateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return path;
}

/** Creates a private file, whole or not at all, unless it is already there. */
export function createOnce(path: string, content: string = ''): string {
  if (existsSync(path)) return path;
  const draft = `${path}.${randomUUID()}`;
  writeFileSync(draft, content, { mode: 0o600 });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
  return path;
}

/** Names this home's task queue. It is a file, so it outlasts restarts and is lost only with the workspaces. */
export function hostId(): string {
  const name = `${hostname().replace(/[^\w-].*/, '')}-${randomUUID().slice(0, 8)}`;
  return readFileSync(createOnce(inHome('host'), name), 'utf8').trim();
}

/** A file of the installed package, by its name in the `imports` of package.json. */
export const packaged = (name: `#${string}`): string => createRequire(import.meta.url).resolve(name);

export const version = (): string => JSON.parse(readFileSync(packaged('#package'), 'utf8')).version;

/** Where Node keeps Bishop's code once it has compiled it. Its own choice is under /tmp, which other users can write to. */
export const compileCacheIn = (home: string): string => join(home, 'compiled');
