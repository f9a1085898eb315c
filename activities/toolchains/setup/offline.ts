// Runs a command that installs, and so runs scripts, with no token and no network.
import type { Settings } from '../../base/settings/schema.ts';
import type { Workspace } from '../../git/workspace.ts';
import { type CommandResult, runOnce, Sandbox, type SandboxOwner } from '../../sandbox/sandbox.ts';
import { forgivingGit } from '../hooks/git-stand-in.ts';
import { codingGrant } from '../registries/grants.ts';

/** Where wheels are kept for pip, which cannot install from its own cache without an index. */
export const WHEELS = '.cache/wheels';

const fromCaches = (home: string): Record<string, string> => ({
  npm_config_offline: 'true',
  PIP_NO_INDEX: '1',
  PIP_FIND_LINKS: `${home}/${WHEELS}`,
  UV_OFFLINE: '1',
  CARGO_NET_OFFLINE: 'true',
  GOPROXY: 'off',
  COMPOSER_DISABLE_NETWORK: '1',
});

export const withSandbox = (
  { settings, fence, signal }: SandboxOwner,
  change: Partial<Settings['sandbox']>,
): SandboxOwner => ({ settings: { ...settings, sandbox: { ...settings.sandbox, ...change } }, fence, signal });

export function runOffline(
  owner: SandboxOwner,
  tree: Workspace,
  command: string,
  minutes: number,
): Promise<CommandResult> {
  const cutOff = withSandbox(owner, { hosts: [], registries: false });
  const { env, readable } = codingGrant(cutOff, tree);
  return forgivingGit(tree, { access: 'setup', env: { ...env, ...fromCaches(tree.home) }, readable }, (grant) =>
    runOnce(new Sandbox(tree, grant, cutOff), command, minutes),
  );
}
