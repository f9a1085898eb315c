// Overwrites any token that a command left in a log, a cache or a lock file.
import { chmodSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { execa } from 'execa';
import { Blocked } from '../../base/errors.ts';
import type { Layout } from '../../sandbox/layout.ts';
import { vacate } from '../../sandbox/vacate.ts';
import { redacted } from './tokens.ts';

/** A shorter secret could be an ordinary word in a dependency's code, so it is looked for only as a URL has it. */
const SHORTEST_SCRUBBED = 12;
/** pip keeps an index's pages as they were sent, compressed, and their links can hold a token. */
const UNSEARCHABLE = ['.cache/pip', 'Library/Caches/pip'];

/** Names and contents travel as Latin-1, which keeps their bytes. */
const raw = (bytes: string | Uint8Array): string => Buffer.from(bytes).toString('latin1');

export async function scrub(layout: Layout, all: string[]): Promise<void> {
  if (!all.length) return;
  for (const cache of UNSEARCHABLE) vacate(layout.home, cache);
  const secrets = all.flatMap((secret) =>
    secret.length < SHORTEST_SCRUBBED ? [`:${secret}@`, `/${secret}/`] : secret,
  );
  const forms = secrets.map(raw);
  for (const name of await search(layout, ['--files-with-matches', '-F', '--file=-'], secrets.join('\n'))) {
    const path = Buffer.from(name, 'latin1');
    const { mode } = statSync(path);
    chmodSync(path, mode | 0o200);
    writeFileSync(path, redacted(readFileSync(path, 'latin1'), forms), 'latin1');
    chmodSync(path, mode);
  }
  // Some caches name a folder after the registry's URL.
  const long = all.filter((secret) => secret.length >= SHORTEST_SCRUBBED).map(raw);
  for (const name of await search(layout, ['--files'])) {
    const parts = name.split('/');
    const telling = parts.findIndex((part) => long.some((secret) => part.includes(secret)));
    const path = parts.slice(0, telling + 1).join('/');
    if (foldersOf(layout).some((folder) => path.startsWith(raw(`${folder}/`))))
      rmSync(Buffer.from(path, 'latin1'), { recursive: true, force: true });
  }
}

const foldersOf = ({ repo, home, temp }: Layout): string[] => [repo, home, temp];

async function search(layout: Layout, query: string[], input?: string): Promise<string[]> {
  const args = ['--no-config', '-uuu', '--encoding=none', '--null', ...query, ...foldersOf(layout)];
  const { stdout, stderr, exitCode } = await execa(rgPath, args, { input, reject: false, encoding: 'buffer' });
  if (exitCode !== 0 && exitCode !== 1)
    throw new Blocked('workspace', `What set-up left could not be searched for tokens: ${Buffer.from(stderr)}`);
  // Git's own folder is the user's history, and set-up cannot write to it.
  const history = raw(join(layout.repo, '.git/'));
  return raw(stdout)
    .split('\0')
    .filter((name) => name && !name.startsWith(history));
}
