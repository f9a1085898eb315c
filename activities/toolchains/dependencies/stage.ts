// Where a manager runs while it has the network and the user's tokens: a checkout of a commit that no model wrote, with
// an empty HOME, in a folder that no other sandbox can see. Of the work, only vetted manifests enter it.
import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { privateFolder } from '../../base/settings/home.ts';
import { lastTrustedCommit } from '../../git/authorship.ts';
import { checkOut, createClone, fetchIfMissing } from '../../git/clone.ts';
import { copyPaths } from '../../git/copy.ts';
import { templateOf } from '../../git/trees.ts';
import type { Workspace } from '../../git/workspace.ts';
import { createLayout, type Layout, removeFolder } from '../../sandbox/layout.ts';
import type { SandboxOwner } from '../../sandbox/sandbox.ts';
import { vacate } from '../../sandbox/vacate.ts';
import { type Files, filesOf, upFrom } from './files.ts';
import type { Installer, Order } from './installers.ts';
import { isLockOf, isManifestOf } from './projects.ts';
import { vetted } from './vetting.ts';

/** An empty file for each package that has been fetched, and for each lock file that a fetch has written. */
const markOf = ({ own }: Layout, facts: string[]): string =>
  join(privateFolder(join(own, 'template-fetched')), createHash('sha256').update(facts.join('\0')).digest('hex'));

export const markFetched = (layout: Layout, ...facts: string[]): void => writeFileSync(markOf(layout, facts), '');
export const wasFetched = (layout: Layout, ...facts: string[]): boolean => existsSync(markOf(layout, facts));

export async function onStage<Value>(
  { signal }: SandboxOwner,
  tree: Workspace,
  base: string,
  work: (stage: Workspace) => Promise<Value>,
): Promise<Value> {
  const layout = createLayout(mkdtempSync(join(tree.own, 'stage-')));
  try {
    await createClone(layout, 'stage', base);
    const trusted = tree.origin && (await lastTrustedCommit(tree, tree.origin, base, signal));
    if (tree.origin && trusted) {
      await fetchIfMissing(tree, tree.origin, trusted, signal);
      writeFileSync(join(layout.repo, '.git/objects/info/alternates'), join(tree.repo, '.git/objects'));
      await checkOut(layout, trusted);
      if (trusted === base) await copyPaths(templateOf(tree), layout.repo, tree.submodules);
    }
    return await work({ ...tree, ...layout, submodules: [], linked: undefined });
  } finally {
    await removeFolder(layout.root);
  }
}

/** Gives the stage the work's manifests. A lock file is taken only if a fetch wrote it, since it can name any source. */
export async function furnishStage(
  stage: Workspace,
  tree: Layout,
  installer: Installer,
  { files, folder }: Order,
): Promise<{ staged: Files; manifests: string[] }> {
  const staged = await filesOf(stage);
  const manifests: string[] = [];
  if (!existsSync(join(stage.repo, folder))) vacate(stage.repo, join(folder, 'file'));
  if (!installer.locks.length) return { staged, manifests };

  for (const path of new Set([...staged.paths, ...files.paths])) {
    if (installer.placeholders?.test(path) && !existsSync(join(stage.repo, path))) staged.write(path, '');
    const isManifest = isManifestOf(installer, path);
    if (!isManifest && !isLockOf(installer, path)) continue;
    const text = files.read(path);
    if (text === undefined) vacate(stage.repo, path);
    else if (!isManifest) {
      if (wasFetched(tree, path, text)) staged.write(path, text);
    } else {
      try {
        staged.write(path, vetted(path, text, staged.read(path)));
        manifests.push(path);
      } catch (error) {
        // A test's fixture, say, has no bearing on this folder.
        if (!(error instanceof InputError) || upFrom(folder).includes(dirname(path))) throw error;
      }
    }
  }
  return { staged, manifests };
}
