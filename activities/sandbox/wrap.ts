// Turns a confinement into the command line that starts the runner inside it.

import { existsSync } from 'node:fs';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { rgPath } from '@vscode/ripgrep';
import { Memo } from '../base/memo.ts';
import { isWithin } from '../base/paths.ts';
import { packaged } from '../base/settings/home.ts';
import { shellWord } from '../base/text/prose.ts';
import { mountsFor } from './bubblewrap.ts';
import type { Confinement } from './policy.ts';
import { preludeFor } from './prelude.ts';
import { rulesFor } from './seatbelt.ts';

/** With any flag for V8, Node would compile its own modules again, and the runner would take a fifth longer to start. */
export const runnerArgv = (): string[] => [process.execPath, packaged('#dist/runner/runner.cjs')];

/** The first bash on PATH may be behind a link in a hidden folder. */
const SHELL = existsSync('/bin/bash') ? '/bin/bash' : 'bash';

export function runtimeConfigOf(confinement: Confinement): SandboxRuntimeConfig {
  const { view, layout, hosts, online, machineSockets, bwrap, socat } = confinement;
  const network = { allowedDomains: hosts, deniedDomains: [] };
  const ripgrep = { command: rgPath };
  if (process.platform !== 'darwin') {
    // The mounts are all Bishop's, and they are what keeps the machine's sockets out of reach.
    const filesystem = { disabled: true, denyRead: [], allowWrite: [], denyWrite: [] };
    return {
      network: { ...network, allowAllUnixSockets: true },
      filesystem,
      ripgrep,
      bwrapPath: bwrap,
      socatPath: socat,
    };
  }
  const writable = view.rules.filter(({ access }) => access === 'write').map(({ path }) => path);
  const isKept = (path: string): boolean =>
    !writable.includes(path) && writable.some((folder) => isWithin(folder, path));
  return {
    network: {
      ...network,
      allowLocalBinding: true,
      allowAllUnixSockets: machineSockets,
      allowUnixSockets: [layout.repo, layout.temp, layout.home],
      // Go and pip have the system check a certificate.
      allowMachLookup: online ? ['com.apple.trustd.agent'] : [],
    },
    filesystem: {
      denyRead: ['/'],
      allowWrite: writable,
      // The runtime would otherwise let every sandbox on the machine share its own temp folder.
      denyWrite: ['/private/tmp/claude', ...view.rules.map(({ path }) => path).filter(isKept)],
    },
    ripgrep,
  };
}

/**
 * The runtime can hide parts of the machine, but cannot start from nothing, make a link or close one port. So its
 * command is amended, at a place that package.json holds still by pinning its version.
 */
function amended(command: string, place: string, replacement: string): string {
  const [before, ...after] = command.split(place);
  if (!after.length) throw new Error('This version of @anthropic-ai/sandbox-runtime is not the one that Bishop needs.');
  return before + replacement + after.join(place);
}

const defined = <Value>(...values: (Value | undefined)[]): Value[] => [
  ...new Set(values.filter((value) => value !== undefined)),
];

const scriptFor = (confinement: Confinement): string =>
  `${preludeFor(confinement, SandboxManager.getProxyAuthToken())}exec ${runnerArgv().map(shellWord).join(' ')}`;

async function confined(command: string, confinement: Confinement): Promise<string[]> {
  const amend = process.platform === 'darwin' ? withRules : withMounts;
  // A top-level bash whose input is a socket takes itself for a remote shell, and runs ~/.bashrc, which a coder can write.
  return ['/bin/sh', '-c', `export SHLVL=2; exec ${await amend(command, confinement)}`];
}

function withMounts(command: string, confinement: Confinement): string {
  const sockets = defined(SandboxManager.getLinuxHttpSocketPath(), SandboxManager.getLinuxSocksSocketPath());
  return amended(command, ' --bind / / ', ` ${mountsFor(confinement, sockets).map(shellWord).join(' ')} `);
}

async function withRules(command: string, confinement: Confinement): Promise<string> {
  const rules = await rulesFor(confinement, defined(SandboxManager.getProxyPort(), SandboxManager.getSocksProxyPort()));
  // The profile stands in single quotes, which are closed around the new part.
  return amended(command, '\n; File write\n', `\n'${shellWord(rules.join('\n'))}'\n; File write\n`);
}

/** For a process whose runtime has been initialised with `runtimeConfigOf(confinement)`. */
export async function onlineRunner(confinement: Confinement): Promise<string[]> {
  return confined(await SandboxManager.wrapWithSandbox(scriptFor(confinement), SHELL), confinement);
}

/** Wrapping runs a program, and a mission asks for the same sandbox in every round. */
const wrapped = new Memo<string>(200);
/** The runtime has one configuration a process, so sandboxes take turns with it. */
let lastTurn: Promise<unknown> = Promise.resolve();

/** Configured and never initialised, the runtime starts no proxy: the sandbox has a loopback and nothing else. */
export async function offlineRunner(confinement: Confinement): Promise<string[]> {
  const [config, script] = [runtimeConfigOf(confinement), scriptFor(confinement)];
  const key = JSON.stringify([config, script]);
  const turn = lastTurn.then(() => {
    SandboxManager.updateConfig(config);
    return wrapped.recall(key, () => SandboxManager.wrapWithSandbox(script, SHELL));
  });
  lastTurn = turn.catch(() => {});
  return confined(await turn, confinement);
}
