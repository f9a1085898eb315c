// A copy of the mission's HOME as set-up left it. No coder can write to it.
import { existsSync, readdirSync, realpathSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { privateFolder } from '../../base/settings/home.ts';
import { copyPaths } from '../../git/copy.ts';
import { type Layout, removeFolder } from '../../sandbox/layout.ts';
import { vacate } from '../../sandbox/vacate.ts';

/** Go keys these by content, so they cannot change a result. Without them it compiles its standard library each time. */
const BUILD_CACHES = ['.cache/go-build', 'Library/Caches/go-build'];

export const pristineHomeOf = ({ own }: Layout): string => join(own, 'template-home');

export async function copyHome(from: string, to: string): Promise<void> {
  await removeFolder(to);
  await copyPaths(from, privateFolder(to), readdirSync(from));
}

export async function savePristineHome(workspace: Layout): Promise<void> {
  const pristine = pristineHomeOf(workspace);
  if (existsSync(pristine)) return;
  await copyHome(workspace.home, `${pristine}.draft`);
  renameSync(`${pristine}.draft`, pristine);
}

/** After the checks have run on the base, and before any coder has. */
export async function keepBuildCaches(workspace: Layout): Promise<void> {
  const [home, pristine] = [realpathSync(workspace.home), pristineHomeOf(workspace)];
  for (const name of BUILD_CACHES) {
    const cache = join(home, name);
    // A link could lead to the user's own folders.
    if (existsSync(cache) && realpathSync(cache) === cache) await copyHome(cache, vacate(pristine, name));
  }
}
