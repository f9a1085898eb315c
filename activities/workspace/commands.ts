// The harness's own commands in the sandbox: set-up and the tests.
import type { Lease } from '../missions/lease.ts';
import type { Launch } from '../record/papers.ts';
import type { TestRun } from '../record/rounds.ts';
import { type Grant, policyFor } from '../sandbox/policy.ts';
import { runOnce, Sandbox } from '../sandbox/sandbox.ts';
import type { Workspace } from './layout.ts';
import { probeHosts } from './probe.ts';
import { managersFor, registryConfigOf } from './registries.ts';
import { restore } from './snapshot.ts';

export function sandboxFor(lease: Lease, workspace: Workspace, grant: Grant): Sandbox {
  const policy = () => policyFor(workspace, lease.settings, grant);
  return new Sandbox(workspace, policy, { fence: lease.mission.fence, signal: lease.signal });
}

/** Admits the registries of the project's managers. They are asked only once a host is wanted that no file names. */
export function admitsRegistries({ settings, signal }: Lease, workspace: Workspace, command: string): Grant['admits'] {
  let probed: Promise<string[]> | undefined;
  return async (host) => {
    probed ??= probeHosts(registryConfigOf(managersFor(command, workspace.repo)), workspace, settings, signal);
    return (await probed).includes(host);
  };
}

/** What coders and their tests may do. */
export function codingGrant(lease: Lease, workspace: Workspace): Grant {
  const { hosts, env } = workspace.registries ?? {};
  const network = lease.settings.sandbox.registries && { hosts, admits: admitsRegistries(lease, workspace, '') };
  return { access: 'write', env, ...network };
}

export async function runTests(
  lease: Lease,
  workspace: Workspace,
  { test, limits }: Launch,
): Promise<TestRun | undefined> {
  if (!test) return undefined;
  const run = await runOnce(sandboxFor(lease, workspace, codingGrant(lease, workspace)), test, limits.commandMinutes);
  // A worker that was frozen during the run must not touch what is now its replacement's.
  await lease.confirm();
  await restore(workspace);
  return run;
}
