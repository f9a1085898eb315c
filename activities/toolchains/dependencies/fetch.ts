// Fetches packages with the user's registries and tokens, and with no script, into the mission's caches.

import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { lines, shellWord, tail } from '../../base/text/prose.ts';
import type { Workspace } from '../../git/workspace.ts';
import { fileSize } from '../../sandbox/paths.ts';
import { runOnce, Sandbox, type SandboxOwner } from '../../sandbox/sandbox.ts';
import { runWithTokens } from '../setup/installing.ts';
import { withSandbox } from '../setup/offline.ts';
import { pristineHomeOf } from '../setup/pristine-home.ts';
import type { Launch } from '../survey.ts';
import { upFrom } from './files.ts';
import type { Installer, Order } from './installers.ts';
import { furnishStage, markFetched, onStage } from './stage.ts';
import { updated } from './vetting.ts';

export interface Fetched {
  /** The manifests and lock files as they should now be, by path. */
  texts: Map<string, string>;
  cached: string[];
}

export const fromFolder = (folder: string, command: string): string =>
  folder === '.' ? command : `cd ${shellWord(`./${folder}`)} && ${command}`;

/** Changes nothing in the tree. Throws an `InputError` if the fetch is refused or fails. */
export function fetchPackages(
  owner: SandboxOwner,
  tree: Workspace,
  { base, limits }: Launch,
  installer: Installer,
  order: Order,
): Promise<Fetched> {
  // Coders can write to those folders too.
  const apart = withSandbox(owner, { write: [] });
  return onStage(owner, tree, base, async (stage) => {
    const { staged, manifests } = await furnishStage(stage, tree, installer, order);
    const command = fromFolder(order.folder, installer.fetch(order));
    const { passed, output, refused } = await runWithTokens(apart, stage, command, limits.commandMinutes);
    if (!passed) {
      const hosts = refused.length && `The sandbox refused ${refused.slice(0, 10).join(', ')}.`;
      throw new InputError(lines('The fetch failed, and nothing was changed.', tail(output, 4000), hosts));
    }
    const cached = installer.caches.flatMap((cache) => filesUnder(stage.home, cache));
    await share(apart, stage, tree, cached, limits.commandMinutes);

    const texts = new Map<string, string>();
    for (const path of manifests) texts.set(path, updated(path, order.files.read(path) ?? '', staged.read(path) ?? ''));
    const locks = upFrom(order.folder).flatMap((above) => installer.locks.map((name) => join(above, name)));
    const lock = locks.find((path) => staged.read(path) !== undefined);
    if (lock) {
      const text = staged.read(lock) ?? '';
      texts.set(lock, text);
      markFetched(tree, lock, text);
    }
    return { texts, cached };
  });
}

function filesUnder(home: string, folder: string): string[] {
  if (!existsSync(join(home, folder))) return [];
  return readdirSync(join(home, folder), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesUnder(home, join(folder, entry.name)) : [join(folder, entry.name)],
  );
}

/** Copies what is new to the mission's HOME and the pristine one. A sandbox does it, since a HOME may hold any link. */
async function share(
  owner: SandboxOwner,
  stage: Workspace,
  tree: Workspace,
  cached: string[],
  minutes: number,
): Promise<void> {
  const list = join(stage.temp, 'new-files');
  const copy = `set -o pipefail; tar -C ${shellWord(stage.home)} --null -T ${shellWord(list)} -cf - | tar -C ~ -xf -`;
  for (const home of [join(tree.root, 'home'), pristineHomeOf(tree)].filter(existsSync)) {
    const missing = cached.filter((path) => fileSize(join(home, path)) !== fileSize(join(stage.home, path)));
    if (!missing.length) continue;
    writeFileSync(list, missing.join('\0'));
    const sandbox = new Sandbox(
      { ...stage, home },
      { access: 'write', readable: [stage.home] },
      withSandbox(owner, { hosts: [] }),
    );
    const { passed, output } = await runOnce(sandbox, copy, minutes);
    if (!passed) throw new InputError(lines('What was fetched could not be put in the cache.', tail(output, 1000)));
  }
}
