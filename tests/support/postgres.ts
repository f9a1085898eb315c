// A real Postgres server on loopback, for as long as a test needs it.
import { realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import getPort from 'get-port';
import pg from 'pg';
import which from 'which';
import { eventually, scratchFolder } from './site.ts';

const NOBODY = 65534;

export async function startPostgres() {
  const folder = scratchFolder();
  const bin = dirname(realpathSync(which.sync('initdb')));
  // Postgres will not run as root. A user namespace in which it is somebody else also reaches root's own folders.
  const asUser =
    process.getuid() === 0
      ? ['bwrap', '--dev-bind', '/', '/', '--unshare-user', '--uid', `${NOBODY}`, '--die-with-parent']
      : [];
  const run = (program, ...args) => {
    const [file, ...rest] = [...asUser, join(bin, program), '-D', folder, ...args];
    return execa(file, rest, { env: { PATH: process.env.PATH, LC_ALL: 'C' }, extendEnv: false });
  };
  await run('initdb', '--auth=trust', '--username=bishop', '--encoding=UTF8', '--no-sync');
  const port = await getPort({ host: '127.0.0.1' });
  const server = run('postgres', '-h', '127.0.0.1', '-p', `${port}`, '-k', '', '-F');
  const exited = server.catch(() => {});
  const urlOf = (database) => `postgres://bishop@127.0.0.1:${port}/${database}`;
  const admin = new pg.Pool({ connectionString: urlOf('postgres') }).on('error', () => {});
  await eventually(() => admin.query('select 1').catch(() => false), 'Postgres to start');

  let databases = 0;
  return {
    /** The URL of a new, empty database. */
    async database() {
      const name = `record_${++databases}`;
      await admin.query(`create database ${name}`);
      return urlOf(name);
    },
    async stop() {
      await admin.end();
      server.kill('SIGQUIT');
      await exited;
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
