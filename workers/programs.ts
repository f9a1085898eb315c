// The one way that Bishop and its tests get the programs they need.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import which from 'which';
import { InputError, messageOf } from '../activities/base/errors.ts';
import { proxiedFetch } from '../activities/base/network.ts';
import { privateFolder, userHome } from '../activities/base/settings/home.ts';
import { whileLocked } from './lock.ts';

/** The package that holds each program. */
const PACKAGES = {
  temporal: 'temporalio-cli',
  bwrap: 'bubblewrap',
  socat: 'socat',
  // Only the tests ask for these.
  initdb: 'postgresql',
  'git-lfs': 'git-lfs',
  'ssh-keygen': 'openssh',
  tmux: 'tmux',
};
export type Program = keyof typeof PACKAGES;

export interface Release {
  url: string;
  sha256: string | undefined;
}

const TEMPORAL_VERSION = '1.7.0';
const TEMPORAL_SHA256: Record<string, string> = {
  linux_amd64: '8b5de72e622f4ae062d0d5d948ca398de6212d63b2f25766a1cb810a3dc2d0ed',
  linux_arm64: 'f78d8cf0353b4e04c9024f11e66eaba372f07efe9956de0f41cf03bd31c302f3',
  darwin_amd64: 'a289156e464bdbb667a125b5e94abeab98a74814771ea4828731970cab4e907c',
  darwin_arm64: '88a59ea7b1a51309a873e2a914360865123d5b36528d55f8d7c34c6d79007fda',
};
const PLATFORM = `${process.platform}_${process.arch.replace('x64', 'amd64')}`;
const TEMPORAL_RELEASE: Release = {
  url: `https://github.com/temporalio/cli/releases/download/v${TEMPORAL_VERSION}/temporal_cli_${TEMPORAL_VERSION}_${PLATFORM}.tar.gz`,
  sha256: TEMPORAL_SHA256[PLATFORM],
};

const INSTALLERS = {
  'apt-get': 'install -y',
  dnf: 'install -y',
  pacman: '-S --noconfirm',
  zypper: 'install -y',
  apk: 'add',
  brew: 'install',
};

export const SANDBOX_PROGRAMS: Program[] = process.platform === 'linux' ? ['bwrap', 'socat'] : [];

export interface Dialogue {
  say(text: string): void;
  /** Missing when nobody is there to ask. */
  confirm?(question: string): Promise<boolean>;
}

export const inCache = (...parts: string[]): string =>
  join(process.env.XDG_CACHE_HOME || join(userHome(), '.cache'), 'bishop', ...parts);
const onPath = (name: string): boolean => !!which.sync(name, { nothrow: true });

/** Asks for the newest flag that Bishop passes, since a build need not know its version: conda-forge's says 0.0.0. */
function isTemporalTooOld(): boolean {
  const flag = '--disable-config-file';
  const { status, stdout } = spawnSync('temporal', ['server', 'start-dev', flag, '--help'], { encoding: 'utf8' });
  return status !== 0 || !stdout.includes(flag);
}

/** Puts a program on this process's PATH if one that will do is there or in Bishop's cache, and says whether it is. */
export function findProgram(program: Program): boolean {
  const found = which.sync(program, { nothrow: true });
  if (found && (program !== 'temporal' || !isTemporalTooOld())) return true;
  if (!existsSync(inCache(program, 'complete')) || !existsSync(inCache(program, 'bin', program))) return false;
  const folders = [process.env.PATH, inCache(program, 'bin')];
  process.env.PATH = (found ? folders.reverse() : folders).join(':');
  return true;
}

/** From PATH; else from conda-forge; else Temporal from its own release, and the rest from the system's packages. */
export async function ensurePrograms(
  programs: Program[],
  dialogue: Dialogue,
  release: Release = TEMPORAL_RELEASE,
): Promise<void> {
  const missing = (): Program[] => programs.filter((program) => !findProgram(program));
  if (!missing().length) return;
  if (onPath('temporal') && missing().includes('temporal'))
    dialogue.say(`${which.sync('temporal')} is too old for Bishop, which is tested with version ${TEMPORAL_VERSION}.`);
  await whileLocked(join(privateFolder(inCache()), 'lock'), async () => {
    const conda = ['micromamba', 'mamba', 'conda'].find(onPath);
    for (const program of conda ? missing() : []) {
      dialogue.say(`Installing ${program} from conda-forge into ${inCache()}`);
      const create = [
        'create',
        '--yes',
        '--quiet',
        '--prefix',
        inCache(program),
        '--override-channels',
        '--channel',
        'conda-forge',
      ];
      await intoCache(program, () => run(conda ?? '', [...create, PACKAGES[program]])).catch((error) =>
        dialogue.say(messageOf(error)),
      );
    }
    if (missing().includes('temporal')) {
      dialogue.say(`Downloading Temporal ${TEMPORAL_VERSION} into ${inCache()}`);
      await intoCache('temporal', () => unpackRelease(release, inCache('temporal', 'bin')));
    }
    if (missing().length) await offerInstaller(missing(), dialogue);
  });
}

async function run(
  program: string,
  args: string[],
  options: { input?: Buffer; stdio?: 'inherit' } = {},
): Promise<void> {
  const { execa } = await import('execa');
  await execa(program, args, options);
}

async function intoCache(program: Program, install: () => Promise<void>): Promise<void> {
  rmSync(inCache(program), { recursive: true, force: true });
  await install();
  writeFileSync(inCache(program, 'complete'), '');
}

async function unpackRelease({ url, sha256 }: Release, folder: string): Promise<void> {
  const failure = (why: string): InputError =>
    new InputError(
      `Temporal could not be downloaded: ${why}. Install its CLI, \`temporal\`, on PATH: version ${TEMPORAL_VERSION} or newer.`,
    );
  if (!sha256) throw failure(`it has no release for ${PLATFORM}`);
  const broken = (error: Error): Promise<never> => Promise.reject(failure(messageOf(error.cause ?? error)));
  const response = await proxiedFetch(url).catch(broken);
  if (!response.ok) throw failure(`${url} answered ${response.status}`);
  const input = Buffer.from(await response.arrayBuffer().catch(broken));
  if (createHash('sha256').update(input).digest('hex') !== sha256) throw failure('its checksum is not the pinned one');
  mkdirSync(folder, { recursive: true });
  await run('tar', ['-xzf', '-', '-C', folder, 'temporal'], { input });
}

async function offerInstaller(programs: Program[], { confirm }: Dialogue): Promise<void> {
  const [installer, verb] = Object.entries(INSTALLERS).find(([name]) => onPath(name)) ?? [];
  const packageOf = (program: Program): string =>
    program === 'ssh-keygen' && installer === 'apt-get' ? 'openssh-client' : PACKAGES[program];
  const packages = programs.map(packageOf).join(' ');
  const sudo = process.getuid?.() === 0 || installer === 'brew' ? '' : 'sudo ';
  const command = installer && `${sudo}${installer} ${verb} ${packages}`;
  const need = `Bishop needs ${programs.join(' and ')}.`;
  if (!command || !(await confirm?.(`${need} Run \`${command}\`?`)))
    throw new InputError(`${need} Install with: ${command ?? `your package manager (${packages})`}`);
  // Standard output may be somebody's JSON.
  await run('/bin/sh', ['-c', `${command} >&2`], { stdio: 'inherit' }).catch(() => {});
  if (!programs.every(onPath))
    throw new InputError(`${need} \`${command}\` did not put ${programs.length > 1 ? 'them' : 'it'} on PATH.`);
}
