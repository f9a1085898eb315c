// What a sandbox may see, change and reach, as data.
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import which from 'which';
import { InputError } from '../base/errors.ts';
import { PROXIES } from '../base/network.ts';
import { isWithin } from '../base/paths.ts';
import { expandHome, inHome, packaged } from '../base/settings/home.ts';
import type { Settings } from '../base/settings/schema.ts';
import { type Bounds, boundsOf } from './bounds.ts';
import { checkHosts, unproxied } from './hosts.ts';
import { hookPlaces, type Layout } from './layout.ts';
import { existing, personalFolders } from './paths.ts';
import { settingsIn } from './private-files.ts';
import { systemPaths } from './system.ts';
import { exposeToolchains, pick, type Toolchains } from './toolchains.ts';
import { type View, viewOf } from './view.ts';

/** A work tree, with what a sandbox around it must show and hide. */
export interface Enclosure extends Layout {
  toolchains: Toolchains;
  /** The user's own copies of the repository, to be hidden. */
  checkouts: string[];
  submodules: string[];
}

/** What one sandbox has beyond the mission's workspace and the user's toolchains. */
export interface Grant {
  /** With `scratch`, only the temp folder can be written. Set-up may also write inside submodules, and to git's hooks, which Bishop never runs. */
  access: 'read' | 'scratch' | 'write' | 'setup';
  hosts?: string[];
  /** Decides on any other host, as `name:port`, while the connection waits. */
  admits?(host: string): Promise<boolean>;
  env?: Record<string, string>;
  readable?: string[];
  /** A folder of programs that come first on PATH. */
  programs?: string;
}

/** What the operating system enforces. */
export interface Confinement {
  layout: Pick<Layout, 'repo' | 'home' | 'temp' | 'own'>;
  view: View;
  bounds: Bounds;
  /** Whether there is a proxy, and the hosts that it admits without asking. */
  online: boolean;
  hosts: string[];
  /** Whether the machine's own Unix sockets may be reached, and on macOS its own ports. */
  machineSockets: boolean;
  machinePorts: boolean;
  bwrap?: string;
  socat?: string;
}

export interface Policy {
  /** Missing when the user has turned the sandbox off. */
  confinement?: Confinement;
  admits?: Grant['admits'];
  env: Record<string, string>;
  writable: string[];
}

/** No pager, editor or prompt, and no retries against a network that is not there. */
const UNATTENDED = {
  CI: 'true',
  // Under "dumb", or with NO_COLOR, tests of prompts and of colours would fail. Output loses its colours afterwards.
  TERM: 'xterm-256color',
  PAGER: 'cat',
  GIT_PAGER: 'cat',
  EDITOR: 'false',
  VISUAL: 'false',
  GIT_EDITOR: 'false',
  GIT_TERMINAL_PROMPT: '0',
  GIT_OPTIONAL_LOCKS: '0',
  DEBIAN_FRONTEND: 'noninteractive',
  PYTHONDONTWRITEBYTECODE: '1',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  COREPACK_ENABLE_DOWNLOAD_PROMPT: '0',
  COMPOSER_ALLOW_SUPERUSER: '1',
  DOTNET_CLI_TELEMETRY_OPTOUT: '1',
  DOTNET_NOLOGO: '1',
  DENO_NO_UPDATE_CHECK: '1',
  npm_config_update_notifier: 'false',
  npm_config_audit: 'false',
  npm_config_fund: 'false',
};
const OFFLINE = {
  npm_config_fetch_retries: '0',
  PIP_RETRIES: '0',
  UV_HTTP_RETRIES: '0',
  CARGO_NET_RETRY: '0',
};
/** The runtime reads a path with one of these in it as a pattern, and has no way to quote them. */
const WILDCARDS = /[*?[\]]/;

export const toolchainsFor = (variables: Record<string, string>, checkouts: string[]): Toolchains =>
  exposeToolchains(variables, [inHome(), ...checkouts]);

/** Throws if these settings, or the place where Bishop keeps its state, would make a sandbox that does not hold. */
export function checkTerms({ sandbox }: Settings): void {
  checkHosts(sandbox.hosts);
  if (WILDCARDS.test(inHome()))
    throw new InputError(`The sandbox cannot work in ${inHome()}. Set BISHOP_HOME to a path without * ? [ or ].`);
}

/** The few files of Bishop and its libraries that run inside. */
function ownFiles(): string[] {
  const runtime = createRequire(import.meta.url).resolve('@anthropic-ai/sandbox-runtime/package.json');
  const runner = packaged('#dist/runner/runner.cjs');
  return [dirname(runner), rgPath, process.execPath, join(dirname(runtime), 'vendor')];
}

export function policyFor(workspace: Enclosure, settings: Settings, grant: Grant): Policy {
  const { sandbox } = settings;
  const { repo, home, temp, own, toolchains } = workspace;
  const canWrite = grant.access === 'write' || grant.access === 'setup';
  const hosts = canWrite ? [...sandbox.hosts, ...(grant.hosts ?? [])] : [];
  const scratch = grant.access === 'scratch' ? [temp] : [];
  const writable = canWrite ? [repo, temp, home, ...sandbox.write.map(expandHome)] : scratch;
  const online = hosts.length > 0 || !!grant.admits;
  // Set-up may yet learn of a registry on the machine's loopback.
  const direct = grant.access === 'setup' ? '' : unproxied(hosts);
  const env = {
    ...toolchains.env,
    ...UNATTENDED,
    // An allowed host on the machine's loopback or private network can be reached only through the proxy.
    ...(sandbox.enabled && (online ? { NO_PROXY: direct, no_proxy: direct } : OFFLINE)),
    // On macOS a hidden file is there and unreadable, and git stops at that.
    ...(sandbox.enabled && { GIT_CONFIG_NOSYSTEM: '1' }),
    PATH: [grant.programs, join(home, '.pinned/bin'), join(repo, '.venv/bin'), toolchains.env.PATH]
      .filter(Boolean)
      .join(':'),
    HOME: home,
    // The user's own configuration may name a cache that is hidden or read-only in here.
    npm_config_cache: join(home, '.npm'),
    // For root, Yarn 1 would look for its cache outside HOME.
    XDG_CACHE_HOME: join(home, '.cache'),
    GEM_HOME: join(home, '.gem'),
    ...pick(sandbox.env),
    ...grant.env,
  };
  if (!sandbox.enabled) return { env: { ...env, ...pick(PROXIES) }, writable: existing(writable) };
  checkTerms(settings);

  const [bwrap, socat] = ['bwrap', 'socat'].map((name) => which.sync(name, { nothrow: true }) ?? undefined);
  const relay = socat && realpathSync(socat);
  const relayFiles = online && relay ? [relay, join(dirname(relay), '../lib')] : [];
  const confinement: Confinement = {
    layout: { repo, home, temp, own },
    view: viewFor(workspace, settings, grant, writable, relayFiles),
    bounds: boundsOf(settings),
    online,
    hosts,
    // A daemon behind one of them, such as Docker's, could write where the sandbox cannot.
    machineSockets: sandbox.unixSockets && canWrite,
    machinePorts: sandbox.localBinding,
    bwrap,
    socat: relay,
  };
  return { confinement, admits: grant.admits, env, writable: existing(writable) };
}

function viewFor(workspace: Enclosure, { sandbox }: Settings, grant: Grant, writable: string[], relay: string[]): View {
  const { repo, home, review, fenceFile, checkouts, submodules } = workspace;
  // A workspace of 0.1.0 lists only the toolchains that were in a home.
  const toolchains = workspace.toolchains.links
    ? workspace.toolchains
    : toolchainsFor(workspace.toolchains.env, checkouts);
  const programs = [
    ...systemPaths(),
    ...toolchains.readable,
    ...relay,
    ...(sandbox.unixSockets ? ['/run', '/var/run'] : []),
  ];
  const given = [
    ...sandbox.read.map(expandHome),
    ...(grant.readable ?? []),
    ...(grant.programs ? [grant.programs] : []),
  ];
  const untouchable = [
    join(repo, '.git'),
    ...submodules.map((path) => join(repo, path, grant.access === 'setup' ? '.git' : '')),
  ];
  return viewOf(
    [
      ['read', programs],
      ['hidden', [...personalFolders(), inHome(), ...checkouts, ...settingsIn(programs), ...(toolchains.hidden ?? [])]],
      ['read', [repo, home, review, fenceFile, ...ownFiles(), ...given]],
      ['write', writable],
      // A link that a model left in a submodule's place must not bring in what it leads to.
      ['read', existing(untouchable).filter((path) => isWithin(repo, path))],
      ['write', grant.access === 'setup' ? Object.values(hookPlaces(workspace)) : []],
    ],
    toolchains.links ?? [],
  );
}
