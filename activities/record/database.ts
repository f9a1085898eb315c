import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { type Dialect, Kysely, PostgresAdapter, PostgresDialect, sql } from 'kysely';
import { codeOf, InputError, messageOf } from '../base/errors.ts';
import { inHome } from '../base/settings/home.ts';
import { migrate } from './migrations/migrate.ts';
import { PATIENCE_MS, sqliteDialect } from './sqlite.ts';
import type { Db, Tables } from './tables.ts';

export const sqlitePath = (): string => inHome('record.db');

/** Opens the record in Postgres if the environment names a database, or else in this home's SQLite file. */
export async function openRecord(): Promise<Db> {
  const url = process.env.BISHOP_DATABASE_URL;
  if (!url) return openSqlite(sqlitePath());
  if (!/^postgres(ql)?:\/\//.test(url)) throw new InputError('BISHOP_DATABASE_URL must be a postgres:// URL.');
  return upToDate(await postgres(url), 'BISHOP_DATABASE_URL');
}

const files = new WeakMap<Db, string>();

export async function openSqlite(path: string): Promise<Db> {
  const db = await upToDate(sqliteDialect(path), path);
  files.set(db, path);
  return db;
}

/** Opens a copy of another home's record in `scratch`, since opening migrates it, and an older worker may be using it. */
export async function openCopyOf(path: string, scratch: string): Promise<Db> {
  const copy = join(scratch, 'record.db');
  try {
    using database = new DatabaseSync(path, { timeout: PATIENCE_MS });
    database.exec('select record.id, version, rule from record, migrations, directives limit 0');
    database.prepare('vacuum into ?').run(copy);
  } catch (error) {
    throw new InputError(`${path} cannot be read as a record of Bishop's: ${messageOf(error)}`);
  }
  return openSqlite(copy);
}

async function upToDate(dialect: Dialect, place: string): Promise<Db> {
  const db = new Kysely<Tables>({ dialect });
  try {
    await migrate(db, isShared(db));
    return db;
  } catch (error) {
    await db.destroy();
    if (error instanceof InputError) throw error;
    // A host with several addresses, all refusing, gives an error with a code and no message.
    throw new Error(`Cannot open the record at ${place}: ${messageOf(error) || codeOf(error)}`);
  }
}

/** Whether other machines may use this record. */
export const isShared = (db: Db): boolean => db.getExecutor().adapter instanceof PostgresAdapter;

export const recordId = async (db: Db): Promise<string> =>
  (await db.selectFrom('record').select('id').executeTakeFirstOrThrow()).id;

/** Makes a transaction that checks a total before it writes wait for any other that does. */
export async function takeTurns(tx: Db): Promise<void> {
  await tx.updateTable('record').set({ id: sql`id` }).execute();
}

/** Puts committed writes on the disk, so that a power cut cannot leave the record behind Temporal. */
export async function flush(db: Db): Promise<void> {
  if (isShared(db)) return;
  const log = await open(`${files.get(db)}-wal`, 'r+');
  await log.datasync().finally(() => log.close());
}

async function postgres(connectionString: string): Promise<Dialect> {
  const { default: pg } = await import('pg');
  const types = new pg.TypeOverrides();
  for (const type of [pg.types.builtins.INT8, pg.types.builtins.NUMERIC]) types.setTypeParser(type, Number);
  const pool = new pg.Pool({
    connectionString,
    types,
    connectionTimeoutMillis: 10_000,
    // A worker that freezes inside a transaction must not keep its mission's row from the one that replaces it.
    idle_in_transaction_session_timeout: 10_000,
  });
  // A dropped connection fails its next query and is replaced. Unheard, its error event would end the process.
  pool.on('error', () => {}).on('connect', (client) => client.on('error', () => {}));
  return new PostgresDialect({ pool });
}
