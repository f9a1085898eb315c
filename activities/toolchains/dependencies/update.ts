// Brings a work tree's installed packages up to its manifests.
import { basename } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { lines } from '../../base/text/prose.ts';
import { changedPaths } from '../../git/files.ts';
import { objectGit } from '../../git/git.ts';
import type { Workspace } from '../../git/workspace.ts';
import type { CommandResult, SandboxOwner } from '../../sandbox/sandbox.ts';
import { runOffline } from '../setup/offline.ts';
import type { Launch } from '../survey.ts';
import { notAmong, packagesAt } from './changes.ts';
import { fetchPackages, fromFolder } from './fetch.ts';
import { type Files, filesOf } from './files.ts';
import { INSTALLERS, type Order } from './installers.ts';
import { manifestAt, type Package, packagesIn } from './manifests.ts';
import { isManifestOf, type ManagedFolder, projectFolderOf, projectsOwning } from './projects.ts';
import { markFetched, wasFetched } from './stage.ts';

/** A manifest in one of these is not the project's own. */
const SAMPLES = /(^|\/)(_*fixtures?_*|test-?data|node_modules|vendor)\//;
const LOCKS = Object.values(INSTALLERS).flatMap(({ locks }) => locks);

const manifestsOf = ({ paths }: Files, { installer, folder }: Required<ManagedFolder>): string[] =>
  paths.filter((path) => isManifestOf(installer, path) && projectFolderOf(path) === folder);

/** What a project's manifests list and the base's do not. */
async function beyondBase(
  tree: Workspace,
  { base }: Launch,
  files: Files,
  project: Required<ManagedFolder>,
): Promise<(Package & { path: string })[]> {
  const lists = manifestsOf(files, project).map(async (path) =>
    notAmong(await packagesAt(tree, base, path), packagesIn(path, files.read(path))).map((one) => ({ ...one, path })),
  );
  return (await Promise.all(lists)).flat();
}

export async function orderFor(
  tree: Workspace,
  launch: Launch,
  files: Files,
  project: Required<ManagedFolder>,
): Promise<Order & { isFetched: boolean }> {
  const added = await beyondBase(tree, launch, files, project);
  const listed = added.map(({ name, wanted }) => name + wanted).filter((spec) => project.installer.spec.test(spec));
  const isFetched = added.every(({ path, name, wanted }) => wasFetched(tree, path, name, wanted));
  return { files, folder: project.folder, packages: [], dev: false, listed, setup: launch.setup ?? '', isFetched };
}

/** Notes that the caches hold what a project's manifests list. */
export function markListed(tree: Workspace, files: Files, project: Required<ManagedFolder>): void {
  for (const path of manifestsOf(files, project))
    for (const { name, wanted } of packagesIn(path, files.read(path))) markFetched(tree, path, name, wanted);
}

export interface Update {
  /** Why something that the manifests list was not fetched. */
  unfetched: string;
  /** Missing if there is nothing to install. It has no network and no token. */
  install?(): Promise<CommandResult>;
}

/** Fetches what the tree's manifests need and the caches lack. `from` and `to` are the commits that it has moved between. */
export async function fetchUpdate(
  owner: SandboxOwner,
  tree: Workspace,
  launch: Launch,
  from: string,
  to: string,
): Promise<Update> {
  const changed = await changedLists(tree, from, to);
  if (!changed.length) return { unfetched: '' };
  const files = await filesOf(tree);
  const [commands, failures]: [string[], string[]] = [[], []];
  const { install, registries } = owner.settings.sandbox;
  for (const project of projectsOwning(files, changed)) {
    const order = await orderFor(tree, launch, files, project);
    commands.push(`(${fromFolder(project.folder, project.installer.install(order))})`);
    if (order.isFetched) continue;
    try {
      if (!install && !registries) throw new InputError("The user's settings forbid new packages.");
      await fetchPackages(owner, tree, launch, project.installer, order);
      markListed(tree, files, project);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      failures.push(error.message);
    }
  }
  const run = (): Promise<CommandResult> =>
    runOffline(owner, tree, commands.join(' && '), launch.limits.commandMinutes);
  return { unfetched: lines(...failures), install: commands.length ? run : undefined };
}

/** The lock files that differ, and the manifests whose packages do. */
async function changedLists(tree: Workspace, from: string, to: string): Promise<string[]> {
  const paths = from === to ? [] : await changedPaths(objectGit(tree), from, to);
  const changed: string[] = [];
  for (const path of paths.filter((one) => !SAMPLES.test(one))) {
    const lists = manifestAt(path) && (await Promise.all([from, to].map((commit) => packagesAt(tree, commit, path))));
    if (lists ? JSON.stringify(lists[0]) !== JSON.stringify(lists[1]) : LOCKS.includes(basename(path)))
      changed.push(path);
  }
  return changed;
}
