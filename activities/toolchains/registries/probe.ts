// Learns which hosts the user's package managers use when no file of theirs says, by asking the managers.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Workspace } from '../../git/workspace.ts';
import { createLayout, removeFolder } from '../../sandbox/layout.ts';
import { runOnce, Sandbox, type SandboxOwner } from '../../sandbox/sandbox.ts';
import type { Registry } from '../ecosystems/table.ts';
import { lending } from './lending.ts';
import { hostsIn, registryConfigOf } from './registries.ts';

const PROBE_MINUTES = 1;

/** The probes have folders of their own, so nothing in the project, and nothing that it runs, can widen the answer. */
export async function probeHosts(managers: Registry[], workspace: Workspace, owner: SandboxOwner): Promise<string[]> {
  if (!managers.length) return [];
  const apart = { ...workspace, ...createLayout(mkdtempSync(join(workspace.own, 'probe-'))), submodules: [] };
  const script = managers.map(({ probe }) => `(cd "$(mktemp -d)" && { ${probe}; }) 2>/dev/null &`).join('\n');
  const contacted: string[] = [];
  const admits = async (host: string): Promise<boolean> => contacted.push(host) > 0;
  try {
    const { output } = await lending(registryConfigOf(managers, workspace.toolchains.env.PATH), apart, (grant) =>
      runOnce(new Sandbox(apart, { ...grant, admits }, owner), `${script}\nwait`, PROBE_MINUTES),
    );
    return [...hostsIn(output), ...contacted];
  } finally {
    await removeFolder(apart.root);
  }
}
