// Runs the set-up command: the one thing that reaches the registries with the user's tokens.
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { execa } from 'execa';
import { Blocked } from '../errors.ts';
import type { Lease } from '../missions/lease.ts';
import type { Launch } from '../record/papers.ts';
import type { Grant } from '../sandbox/policy.ts';
import { paragraphs, tail } from '../text/prose.ts';
import { runOnce, sandboxFor } from './commands.ts';
import { fields } from './git.ts';
import type { Workspace } from './layout.ts';
import {
  configuredHosts,
  configuredPaths,
  hostsIn,
  type RegistryConfig,
  registryConfigFor,
  secretsIn,
  withoutSecrets,
} from './registries.ts';

const PROBE_MINUTES = 1;
/** A shorter secret could be an ordinary word in a dependency's code. */
const SHORTEST_SCRUBBED = 12;

export async function setUp(
  lease: Lease,
  workspace: Workspace,
  { setup, limits }: Launch,
): Promise<Workspace['registries']> {
  const forCoders = lease.settings.sandbox.registries;
  if (!setup && !forCoders) return undefined;
  const config = registryConfigFor(setup ?? '', workspace.repo);
  const secrets = secretsIn(config);
  const inHome = (name: string): string => join(workspace.home, name);
  const grant: Grant = {
    access: 'setup',
    env: config.env,
    readable: configuredPaths(config),
    hosts: configuredHosts(config),
  };

  // Links, not copies: they lead nowhere in any other sandbox, so a kill here leaves no token behind.
  for (const { name, path } of config.files) {
    mkdirSync(dirname(inHome(name)), { recursive: true });
    symlinkSync(path, inHome(name));
  }
  const hosts = [...new Set([...configuredHosts(config), ...(await probe(lease, workspace, config, grant))])];
  if (setup) {
    const sandbox = sandboxFor(lease, workspace, { ...grant, hosts });
    const { passed, output } = await runOnce(sandbox, setup, limits.commandMinutes);
    await scrub(workspace, secrets);
    const refused = JSON.stringify([...sandbox.unlistedHosts].slice(0, 20));
    const advice =
      sandbox.unlistedHosts.size &&
      `It was refused some hosts. To allow them, add to config.json: "sandbox": { "hosts": ${refused} }`;
    const report = paragraphs(`The set-up command failed: ${setup}`, tail(redacted(output, secrets), 4000), advice);
    if (!passed) throw new Blocked('workspace', report);
  }

  const { files, env } = withoutSecrets(config);
  for (const { name } of config.files) rmSync(inHome(name), { force: true });
  for (const { name, text } of files) writeFileSync(inHome(name), text, { flag: 'wx' });
  return { hosts, env };
}

/** Asks the managers themselves, away from the project's files, which therefore cannot widen the sandbox. */
async function probe(lease: Lease, workspace: Workspace, { probes }: RegistryConfig, grant: Grant): Promise<string[]> {
  if (!probes.length || !lease.settings.sandbox.enabled) return [];
  const sandbox = sandboxFor(lease, workspace, { ...grant, anyHost: true });
  const script = probes.map((command) => `(cd "$(mktemp -d)" && { ${command}; }) 2>/dev/null &`).join('\n');
  const { output } = await runOnce(sandbox, `${script}\nwait`, PROBE_MINUTES);
  return [...hostsIn(output), ...sandbox.unlistedHosts];
}

const redacted = (text: string, secrets: string[]): string =>
  secrets.reduce((rest, secret) => rest.replaceAll(secret, '*'.repeat(secret.length)), text);

/** Overwrites any token that set-up left in a log, a cache or a lock file. */
async function scrub({ repo, home, temp }: Workspace, all: string[]): Promise<void> {
  const secrets = all.filter((secret) => secret.length >= SHORTEST_SCRUBBED);
  if (!secrets.length) return;
  const search = [
    '--no-config',
    '-uuu',
    '--glob=!.git',
    '--files-with-matches',
    '--null',
    '--fixed-strings',
    '--file=-',
  ];
  const { stdout } = await execa(rgPath, [...search, repo, home, temp], { input: secrets.join('\n'), reject: false });
  for (const path of fields(stdout)) writeFileSync(path, redacted(readFileSync(path, 'latin1'), secrets), 'latin1');
}
