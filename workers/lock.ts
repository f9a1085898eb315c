// Locks that the system releases when their process dies, so that none is ever stale. SQLite's are that, everywhere.

import { statSync } from 'node:fs';
import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { createOnce } from '../activities/base/settings/home.ts';
import { isBusy } from '../activities/base/sqlite.ts';

export interface Lock {
  release(): void;
  /** Whether its file has been deleted or replaced, so that it keeps nobody out. */
  isLost(): boolean;
}

function attempt(path: string, statement: string): Lock | undefined {
  const database = new DatabaseSync(createOnce(path));
  try {
    database.exec(statement);
    const inode = (): bigint | undefined => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
    const locked = inode();
    return { release: () => database.close(), isLost: () => inode() !== locked };
  } catch (error) {
    database.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}

/** The lock lasts only as long as the returned object is kept. */
export const tryLock = (path: string): Lock | undefined => attempt(path, 'pragma journal_mode = off; begin exclusive');

export async function takeLock(path: string): Promise<Lock> {
  for (let lock = tryLock(path); ; lock = tryLock(path)) {
    if (lock) return lock;
    await sleep(20);
  }
}

export async function whileLocked<Value>(path: string, work: () => Promise<Value>): Promise<Value> {
  const lock = await takeLock(path);
  return work().finally(() => lock.release());
}

/** Only reads, so that two processes that look at once do not take each other for the holder. */
export function isLocked(path: string): boolean {
  const look = attempt(path, 'pragma schema_version');
  look?.release();
  return !look;
}
