// Bishop reaches GitHub and GitLab only through their own programs, which hold the user's login.

import { execa } from 'execa';
import { codeOf } from '../base/errors.ts';
import { plain, tail } from '../base/text/prose.ts';
import { folderAt, nameOfUrl } from '../git/address.ts';
import { openMirror } from '../git/mirror.ts';
import { readConfig, remotesIn } from '../git/source.ts';
import { credentialsUnset } from '../model/route.ts';

export type Program = 'gh' | 'glab';

/** Where a repository is shared. */
export interface Remote {
  /** Its name in the checkout, if the mission's repository is one. */
  name?: string;
  /** Its web page, unless it is a folder. */
  page?: string;
  /** The repository on this machine in which the programs run, and find the remote. */
  cwd: string;
}

/** Of several remotes with no `origin`, none is guessed at. */
export async function remoteOf(repo: string): Promise<Remote | undefined> {
  const cwd = folderAt(repo);
  if (!cwd) return { page: pageAt(repo), cwd: await openMirror(repo) };
  const remotes = await remotesIn(cwd);
  const [chosen] = (await readConfig(cwd, '^remote\\.pushdefault$')).values();
  const [first, another] = remotes.keys();
  const name = ['origin', chosen].find((one) => one && remotes.has(one)) ?? (another ? undefined : first);
  const url = name && remotes.get(name);
  return url ? { name, page: pageAt(url), cwd } : undefined;
}

function pageAt(url: string): string | undefined {
  if (folderAt(url)) return undefined;
  if (!/^https?:/i.test(url) || !URL.canParse(url)) return `https://${nameOfUrl(url)}`;
  const { origin, pathname } = new URL(url);
  return origin + pathname.replace(/(\.git)?\/*$/, '');
}

/** A host with a name of its own may be either kind, and each program turns down one that it is not logged in to. */
export function programsFor(page: string = ''): Program[] {
  const host = page.split('/')[2] ?? '';
  return host.includes('github') ? ['gh'] : host.includes('gitlab') ? ['glab'] : ['gh', 'glab'];
}

const UNATTENDED = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  GH_FORCE_TTY: undefined,
  GLAB_CHECK_UPDATE: 'false',
  NO_COLOR: '1',
  CLICOLOR_FORCE: undefined,
};

/** `failure` is a sentence for the user. */
export async function ask(
  program: Program,
  args: string[],
  cwd: string,
  input: string = '',
): Promise<{ output: string; failure?: string }> {
  const env = { ...UNATTENDED, ...credentialsUnset() };
  const run = await execa(program, args, { cwd, input, env, timeout: 60_000, reject: false });
  if (!run.failed) return { output: run.stdout };
  if (codeOf(run) === 'ENOENT') return { output: '', failure: `${program} is not installed.` };
  const said =
    tail(plain(run.stderr).replace(/\s+/g, ' ').trim(), 1000) ||
    (run.timedOut ? 'no answer in a minute' : `exit code ${run.exitCode}`);
  return { output: run.stderr, failure: `${program} said: ${said}` };
}
