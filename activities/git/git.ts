// Bishop's own git commands, which run outside the sandbox and so must never act on anything a model wrote.
import { existsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../base/errors.ts';
import type { Run } from '../base/running.ts';
import { runProgram } from '../base/spawning.ts';
import { shellWord, tail } from '../base/text/prose.ts';
import type { Layout } from '../sandbox/layout.ts';

export interface GitOptions extends Pick<Run, 'input' | 'unattended'> {
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
  /** A warning that counts as a failure. */
  fatal?: RegExp;
  /** An exit code that is an answer, and no failure. */
  alsoFine?: number;
}

/** Runs git somewhere, and gives its output with no last newline. `bytes` gives it as it came. */
export interface Git {
  (args: string[], options?: GitOptions): Promise<string>;
  bytes(args: string[], options?: GitOptions): Promise<Buffer>;
}

const TIMEOUT_MS = 30 * 60_000;
const NO_PROMPTS = { GIT_TERMINAL_PROMPT: '0', GCM_INTERACTIVE: 'never' };
const ALWAYS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.quotePath=false',
  'gc.auto=0',
  'maintenance.auto=false',
  // Only this version can fetch a commit that no branch is at.
  'protocol.version=2',
  // The user's taste must not change what is parsed here.
  'color.grep=false',
  'grep.patternType=basic',
  'status.showUntrackedFiles=normal',
];

/** Variables that point git at a repository, as they would if Bishop were started from a hook. */
const LOCAL_VARIABLES =
  /^GIT_(DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY|COMMON_DIR|NAMESPACE|PREFIX|ALTERNATE_OBJECT_DIRECTORIES)$/;

export const asConfig = (settings: string[]): string[] => settings.flatMap((setting) => ['-c', setting]);

function gitAt(cwd: string, prefix: string[], own: NodeJS.ProcessEnv = {}): Git {
  const bytes = async (
    args: string[],
    { input, env, signal, unattended, fatal, alsoFine }: GitOptions = {},
  ): Promise<Buffer> => {
    const inherited = Object.entries(process.env).filter(([name]) => !LOCAL_VARIABLES.test(name));
    const run = {
      argv: ['git', ...asConfig(ALWAYS), ...prefix, ...args],
      env: { ...Object.fromEntries(inherited), ...NO_PROMPTS, LC_ALL: 'C', ...own, ...env },
    };
    const { code, output, complaint } = await runProgram(
      { ...run, cwd, input, unattended, timeout: TIMEOUT_MS },
      signal,
    ).catch((error) => {
      // Node would say that there is no git.
      throw existsSync(cwd) ? error : new InputError(`There is no folder ${cwd}. Put the repository back there.`);
    });
    if ((code === 0 || code === alsoFine) && !fatal?.test(complaint)) return output;
    const command = args.find((word, i) => !word.startsWith('-') && args[i - 1] !== '-c');
    throw new Error(
      `git ${command} failed: ${tail(complaint.trim(), 2000) || (code === null ? 'it was stopped' : `exit code ${code}`)}`,
    );
  };
  const run = async (args: string[], options?: GitOptions): Promise<string> =>
    (await bytes(args, options)).toString().replace(/\n$/, '');
  return Object.assign(run, { bytes });
}

/** With the user's settings, filters included, as in a repository of theirs. */
export const userGit = (folder: string): Git => gitAt(folder, [], { GIT_OPTIONAL_LOCKS: '0' });

/** Stands in for the user's settings in `workspaceGit`. */
export const workspaceConfigFile = ({ own }: Layout): string => join(own, 'gitconfig');

/** A copy of the user's global ignore file and of their checkout's own. */
export const usersIgnoreFile = ({ own }: Layout): string => join(own, 'ignore');

/** In the workspace, without the user's settings: a model's .gitattributes could name any filter they define. */
export function workspaceGit(layout: Layout): Git {
  const { repo, own } = layout;
  const settings = [
    'core.attributesFile=/dev/null',
    `core.excludesFile=${usersIgnoreFile(layout)}`,
    `lfs.url=file://${own}/nowhere`,
  ];
  return gitAt(repo, asConfig(settings), {
    GIT_CONFIG_GLOBAL: workspaceConfigFile(layout),
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_COUNT: '0',
    GIT_CONFIG_PARAMETERS: undefined,
    GIT_ATTR_NOSYSTEM: '1',
  });
}

export const credentialFile = ({ own }: Pick<Layout, 'own'>): string => join(own, 'credential');

export const saveCredential = (layout: Pick<Layout, 'own'>, credential: string): void =>
  writeFileSync(credentialFile(layout), `${credential}\n`, { mode: 0o600 });

/**
 * On the workspace's objects, with the user's settings for credentials and signing. Its work tree is Bishop's own
 * folder and it has no index, so it reads no .gitattributes, .gitmodules or .lfsconfig of a model's.
 */
export const objectGit = (layout: Layout): Git =>
  gitAt(layout.own, credentialConfig(layout), {
    GIT_DIR: join(layout.repo, '.git'),
    GIT_WORK_TREE: layout.own,
    GIT_INDEX_FILE: join(layout.own, 'no-index'),
  });

/** For asking a mission's repository, with the user's credentials. It needs no clone, and takes none that lies above. */
export const remoteGit = (layout: Pick<Layout, 'own'>): Git =>
  gitAt(layout.own, credentialConfig(layout), { GIT_CEILING_DIRECTORIES: dirname(layout.own) });

/**
 * Offers what came in the mission's URL, and never lets the user's own helpers store it. They are still asked for
 * another host, and for the password of a URL that had only a user name. If they have none, that name is a token.
 */
export function credentialConfig(layout: Pick<Layout, 'own'>): string[] {
  const file = credentialFile(layout);
  if (!existsSync(file)) return [];
  const script = [
    'test "$1" = get || return 0',
    'asked=$(cat)',
    `given=$(printf '%s\\n' "$asked" | grep -v ^path= | git credential-store --file=${shellWord(file)} get)`,
    'unset GIT_CONFIG_PARAMETERS',
    `printf '%s\\n' "$asked" "$given" | grep -vx password= | GIT_ASKPASS= git credential fill 2>/dev/null && return`,
    `printf '%s\\n' "$given"`,
  ];
  return asConfig(['credential.helper=', `credential.helper=!f() { ${script.join('; ')}; }; f`]);
}

/** The fields of output made with `-z`. */
export const fields = (output: string): string[] => output.split('\0').slice(0, -1);

/** Input for `-z`, from fields that were read as Latin-1. */
export const nulSeparated = (items: string[]): Buffer =>
  Buffer.from(items.map((item) => `${item}\0`).join(''), 'latin1');

/** git's version, if it is one that has all the options used here. */
export async function checkGit(): Promise<string> {
  const version = await userGit('/')(['--version']).catch(() => 'git is not on PATH');
  const [major = 0, minor = 0] = version.match(/\d+/g)?.map(Number) ?? [];
  if (major > 2 || (major === 2 && minor >= 32)) return version;
  throw new InputError(`${version}. Install git 2.32 or newer.`);
}
