// How far set-up, coders and tests may reach toward the package registries.
import { join } from 'node:path';
import type { Workspace } from '../../git/workspace.ts';
import type { Grant } from '../../sandbox/policy.ts';
import type { SandboxOwner } from '../../sandbox/sandbox.ts';
import { pointersInto } from './config-places.ts';
import { probeHosts } from './probe.ts';
import { managersFor } from './registries.ts';

/** Admits the registries of the project's managers. They are asked only once a host is wanted that no file names. */
export function admitsRegistries(owner: SandboxOwner, workspace: Workspace, command: string): Grant['admits'] {
  let probed: Promise<string[]> | undefined;
  return async (host) => {
    probed ??= probeHosts(managersFor(command, workspace.repo), workspace, owner);
    return (await probed).includes(host);
  };
}

/** What coders and their tests may do. */
export function codingGrant(owner: SandboxOwner, workspace: Workspace): Grant {
  const { hosts, env, readable } = workspace.registries ?? {};
  const network = owner.settings.sandbox.registries && { hosts, admits: admitsRegistries(owner, workspace, '') };
  return {
    access: 'write',
    env: { ...env, ...pointersInto(workspace.home) },
    readable: [...(readable ?? []), ...(workspace.linked ?? [])],
    ...network,
  };
}

/** The reviewer has the coders' HOME to read, for the dependencies in it. Caches that must be written go elsewhere. */
export function reviewingGrant(workspace: Workspace): Grant {
  const caches = ['npm_config_cache', 'GOCACHE', 'CARGO_TARGET_DIR', 'MYPY_CACHE_DIR', 'RUFF_CACHE_DIR'];
  return {
    access: 'scratch',
    env: Object.fromEntries(caches.map((name) => [name, join(workspace.temp, '.caches', name)])),
    readable: workspace.linked,
  };
}
