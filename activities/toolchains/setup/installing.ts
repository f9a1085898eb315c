// Runs a command that may reach the user's registries: with their tokens, or without.
import type { Workspace } from '../../git/workspace.ts';
import type { Grant } from '../../sandbox/policy.ts';
import { type CommandResult, runOnce, Sandbox, type SandboxOwner } from '../../sandbox/sandbox.ts';
import type { Registry } from '../ecosystems/table.ts';
import { forgivingGit } from '../hooks/git-stand-in.ts';
import { pointersInto } from '../registries/config-places.ts';
import { admitsRegistries } from '../registries/grants.ts';
import { giveCleanCopies, lending } from '../registries/lending.ts';
import { narrowed } from '../registries/narrowing.ts';
import { probeHosts } from '../registries/probe.ts';
import {
  clientCertificatesOf,
  configuredHosts,
  managersFor,
  publicFilesOf,
  type RegistryConfig,
  registryConfigOf,
} from '../registries/registries.ts';
import { scrub } from '../registries/scrub.ts';
import { redacted, secretsIn, withoutSecrets } from '../registries/tokens.ts';
import { managersRunBy, needsOf } from './needs.ts';

export interface Installation extends CommandResult {
  /** Hosts that the command asked for and did not get. */
  refused: string[];
  /** Registries whose credentials it was not lent, because the project does not use them. */
  unused: string[];
}

export const configIn = ({ toolchains }: Workspace, managers: Registry[]): RegistryConfig =>
  registryConfigOf(managers, toolchains.env.PATH);

export const holdsCredentials = (config: RegistryConfig): boolean =>
  secretsIn(config).length > 0 || clientCertificatesOf(config).length > 0;

/** Never for a command, or a work tree, that could run what a model wrote. No token outlasts it. */
export async function runWithTokens(
  owner: SandboxOwner,
  workspace: Workspace,
  command: string,
  minutes: number,
): Promise<Installation> {
  const whole = configIn(workspace, managersFor(command, workspace.repo));
  const { config, unused } = await neededBy(owner, workspace, command);
  const secrets = secretsIn(whole);
  // For the project's other managers, which an install script may call.
  giveCleanCopies(whole, workspace.home);
  const lent = lending(config, workspace, (grant) => run(owner, workspace, command, minutes, grant));
  const result = await lent.finally(() => scrub(workspace, secrets));
  return { ...result, output: redacted(result.output, secrets), unused };
}

/** A private package is found only if it is already installed, or in a cache that `runWithTokens` filled. */
export function runWithoutTokens(
  owner: SandboxOwner,
  workspace: Workspace,
  command: string,
  minutes: number,
): Promise<Installation> {
  giveCleanCopies(configIn(workspace, managersFor(command, workspace.repo)), workspace.home);
  return run(owner, workspace, command, minutes, { env: { npm_config_prefer_offline: 'true' } });
}

async function run(
  owner: SandboxOwner,
  workspace: Workspace,
  command: string,
  minutes: number,
  more: Pick<Grant, 'env' | 'readable'>,
): Promise<Installation> {
  const config = configIn(workspace, managersFor(command, workspace.repo));
  const grant: Grant = {
    access: 'setup',
    hosts: configuredHosts(config),
    admits: admitsRegistries(owner, workspace, command),
    env: { ...withoutSecrets(config).env, ...pointersInto(workspace.home), ...more.env },
    readable: [...publicFilesOf(config), ...(more.readable ?? [])],
  };
  return forgivingGit(workspace, grant, async (forgiving) => {
    const sandbox = new Sandbox(workspace, forgiving, owner);
    return { ...(await runOnce(sandbox, command, minutes)), refused: [...sandbox.refusedHosts], unused: [] };
  });
}

async function neededBy(
  owner: SandboxOwner,
  workspace: Workspace,
  command: string,
): Promise<ReturnType<typeof narrowed>> {
  const managers = managersRunBy(command, workspace.repo);
  const config = configIn(workspace, managers);
  if (!holdsCredentials(config)) return { config, unused: [] };
  const use = { needs: await needsOf(workspace, command), hosts: owner.settings.sandbox.hosts };
  const first = narrowed(config, use);
  if (!first.unused.length) return first;
  // A token that no setting accounts for may be for a manager's default registry.
  const defaults = await probeHosts(
    managers.filter(({ privateByDefault }) => privateByDefault),
    workspace,
    owner,
  );
  return narrowed(config, { ...use, hosts: [...use.hosts, ...defaults] });
}
