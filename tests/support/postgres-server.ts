// A real Postgres server on loopback, for the whole run of the tests.
import { realpathSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import getPort from 'get-port';
import pg from 'pg';
import which from 'which';
import { eventually, scratchFolder } from './site.ts';

const NOBODY = 65534;

/** Runs one statement on the server at `url`. */
export async function administer(url, statement) {
  const admin = new pg.Pool({ connectionString: `${url}/postgres` });
  return admin.query(statement).finally(() => admin.end());
}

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
  // Files run side by side, more of them on a larger machine, and each may have several workers.
  const server = run('postgres', '-h', '127.0.0.1', '-p', `${port}`, '-k', '', '-F', '-N', '500');
  const exited = server.catch(() => {});
  const url = `postgres://bishop@127.0.0.1:${port}`;
  await eventually(() => administer(url, 'select 1').catch(() => false), 'Postgres to start');

  return {
    url,
    async stop() {
      server.kill('SIGQUIT');
      await exited;
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
