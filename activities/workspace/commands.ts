// The harness's own commands in the sandbox: set-up and the tests.
import type { Lease } from '../missions/lease.ts';
import type { Launch } from '../record/papers.ts';
import type { TestRun } from '../record/rounds.ts';
import { type Grant, policyFor } from '../sandbox/policy.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import type { Workspace } from './layout.ts';
import { restore } from './snapshot.ts';

export function sandboxFor(lease: Lease, workspace: Workspace, grant: Grant): Sandbox {
  const policy = () => policyFor(workspace, lease.settings, grant);
  return new Sandbox(workspace, policy, { fence: lease.mission.fence, signal: lease.signal });
}

/** What coders and their tests may do. */
export const codingGrant = ({ settings }: Lease, { registries }: Workspace): Grant => ({
  access: 'write',
  ...(settings.sandbox.registries && registries),
});

export async function runOnce(sandbox: Sandbox, command: string, minutes: number): Promise<TestRun> {
  try {
    const { text, error } = await sandbox.run({ name: 'bash', input: { command, timeout_seconds: minutes * 60 } });
    return { passed: !error, output: text };
  } finally {
    await sandbox.close();
  }
}

export async function runTests(
  lease: Lease,
  workspace: Workspace,
  { test, limits }: Launch,
): Promise<TestRun | undefined> {
  if (!test) return undefined;
  const run = await runOnce(sandboxFor(lease, workspace, codingGrant(lease, workspace)), test, limits.commandMinutes);
  // A worker that was frozen during the run must not touch what is now its replacement's.
  await lease.write({});
  await restore(workspace);
  return run;
}
