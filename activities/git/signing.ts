// Commits are made as the user, and signed if the user's are.

import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError, messageOf } from '../base/errors.ts';
import { asConfig, type Git, userGit } from './git.ts';
import { readConfig } from './source.ts';

const SIGNER_TIMEOUT_MS = 60_000;

/** The user's identity and signing settings in a folder, as arguments for git. */
export async function commitConfigIn(folder: string): Promise<string[]> {
  const own = await readConfig(
    folder,
    '^((user|author|committer)\\.(name|email)|user\\.signingkey|commit\\.gpgsign|gpg\\..*)$',
  );
  const given = [...own].filter(([, value]) => value);
  const settings = new Map([['user.name', 'Bishop'], ['user.email', 'bishop@localhost'], ...given]);
  return asConfig([...settings].map(([name, value]) => `${name}=${value}`));
}

const signs = (config: string[]): boolean => config.some((word) => /^commit\.gpgsign=(true|yes|on|1)$/i.test(word));

export function commitTree(
  git: Git,
  config: string[],
  tree: string,
  parents: string[],
  message: string,
): Promise<string> {
  const args = [
    'commit-tree',
    signs(config) ? '-S' : '--no-gpg-sign',
    ...parents.flatMap((parent) => ['-p', parent]),
    tree,
  ];
  const encoding = asConfig(['i18n.commitEncoding=UTF-8']);
  const signal = AbortSignal.timeout(SIGNER_TIMEOUT_MS);
  return git([...config, ...encoding, ...args], { input: message, signal, unattended: true }).catch((error) => {
    throw signal.aborted ? new Error(`The signer did not answer in ${SIGNER_TIMEOUT_MS / 1000} seconds.`) : error;
  });
}

/** Signs a commit in a scratch repository, if commits are to be signed. */
export async function trySigner(config: string[]): Promise<void> {
  if (!signs(config)) return;
  await using scratch = await mkdtempDisposable(join(tmpdir(), 'bishop-signer-'));
  const git = userGit(scratch.path);
  await git(['init', '--quiet', '--template=']);
  await commitTree(git, config, await git(['mktree']), [], 'Try the signer').catch((error) => {
    const fix = 'Unlock the key in its agent, or turn commit.gpgsign off for this repository.';
    throw new InputError(`Commits here are signed, and the signer failed. ${fix}\n${messageOf(error)}`);
  });
}
