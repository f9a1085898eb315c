// Node's own SQLite, in the shape that Kysely takes.
import { DatabaseSync, type SQLInputValue } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Dialect, SqliteDialect, type SqliteStatement } from 'kysely';
import { createOnce } from '../base/settings/home.ts';
import { isBusy } from '../base/sqlite.ts';

/** How long to wait for another process that is writing. */
export const PATIENCE_MS = 30_000;

export function sqliteDialect(path: string): Dialect {
  const database = new DatabaseSync(createOnce(path), { timeout: PATIENCE_MS });
  const statements = new Map<string, SqliteStatement>();
  const prepare = (query: string): SqliteStatement => {
    if (statements.size > 500) statements.clear();
    return statements.getOrInsertComputed(query, () => statementFor(database, query));
  };
  return new SqliteDialect({
    database: async () => {
      await turnToWal(database);
      return {
        prepare,
        close: () => database.close(),
        get inTransaction(): boolean {
          return database.isTransaction;
        },
      };
    },
  });
}

function statementFor(database: DatabaseSync, query: string): SqliteStatement {
  // A deferred transaction that reads first would fail at once, not wait, when another process is writing.
  const statement = database.prepare(query === 'begin' ? 'begin immediate' : query);
  return {
    reader: statement.columns().length > 0,
    all: (values) => statement.all(...(values as SQLInputValue[])),
    run: (values) => statement.run(...(values as SQLInputValue[])),
    iterate: (values) => statement.iterate(...(values as SQLInputValue[])),
  };
}

async function turnToWal(database: DatabaseSync): Promise<void> {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(Math.random() * 20)) {
    try {
      database.exec('pragma journal_mode = wal; pragma synchronous = normal');
      return;
    } catch (error) {
      // When two processes turn a new file to WAL at once, SQLite fails one of them without waiting.
      if (!isBusy(error) || Date.now() > deadline) throw error;
    }
  }
}
