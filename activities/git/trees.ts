// A workspace's work trees: one for each step that is under way. They share the first one's objects, and its HOME.
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createOnce, privateFolder } from '../base/settings/home.ts';
import { type Layout, removeFolder } from '../sandbox/layout.ts';
import { checkOut } from './clone.ts';
import { copyPaths, relocate } from './copy.ts';
import { workspaceGit } from './git.ts';
import { inheritLeftovers } from './leftovers.ts';
import { clearLocks, evenIfLocked, ignoredIn } from './work-tree.ts';
import type { Workspace } from './workspace.ts';

/** The folders of .git that hold contents, and that every tree therefore links to. */
const STORES = ['objects', 'lfs'];

export const templateOf = ({ own }: Layout): string => join(own, 'template');

/** Tree 1 is the clone itself, where set-up ran. */
export function treeAt(workspace: Workspace, name: number | string): Workspace {
  if (name === 1) return workspace;
  const beside = (path: string): string => `${path}-${name}`;
  const { repo, temp, fenceFile } = workspace;
  return {
    ...workspace,
    repo: beside(repo),
    temp: beside(temp),
    fenceFile: beside(fenceFile),
    linked: STORES.map((name) => join(repo, '.git', name)),
  };
}

/** Keeps what set-up made, before any coder can change it, so that no later tree needs a download. */
export async function saveTemplate(workspace: Workspace): Promise<void> {
  const template = templateOf(workspace);
  if (existsSync(template)) return;
  const { repo, submodules } = workspace;
  const ignored = await ignoredIn(workspaceGit(workspace));
  const gitFiles = readdirSync(join(repo, '.git')).filter(
    (name) => !STORES.includes(name) && !name.startsWith('index'),
  );
  const draft = `${template}.draft`;
  await removeFolder(draft);
  await copyPaths(repo, draft, [...ignored, ...submodules, ...gitFiles.map((name) => `.git/${name}`)]);
  renameSync(draft, template);
}

/** Makes a tree from the template, unless it is there. It has no files of the repository's until `moveTo`. */
export async function createTree(workspace: Workspace, tree: Workspace): Promise<void> {
  if (existsSync(tree.repo)) return;
  const draft = `${tree.repo}.draft`;
  await removeFolder(draft);
  await copyPaths(templateOf(workspace), draft, readdirSync(templateOf(workspace)));
  await relocate(draft, workspace.repo, tree.repo);
  for (const store of tree.linked ?? []) {
    if (existsSync(store)) symlinkSync(store, join(draft, '.git', basename(store)));
  }
  for (const folder of [tree.temp, tree.home]) privateFolder(folder);
  createOnce(tree.fenceFile, '0');
  await inheritLeftovers(workspace, tree);
  renameSync(draft, tree.repo);
}

/**
 * Makes a checkout of a commit beside a work tree, with what set-up made and nothing that a coder has touched.
 * Its HOME and TMPDIR are empty.
 */
export async function freshTree(workspace: Workspace, beside: Layout, commit: string): Promise<Workspace> {
  const name = `fresh${basename(beside.repo).slice('repo'.length)}`;
  const tree = { ...treeAt(workspace, name), home: `${workspace.home}-${name}` };
  await Promise.all([tree.repo, tree.home, tree.temp].map(removeFolder));
  await createTree(workspace, tree);
  await checkOut(tree, commit);
  return tree;
}

/** Puts a tree at a commit, and removes whatever else is in it that git does not ignore. */
export async function moveTo(tree: Layout, branch: string, commit: string): Promise<void> {
  clearLocks(tree, branch);
  await evenIfLocked(tree, async () => {
    await checkOut(tree, commit);
    await workspaceGit(tree)(['clean', '-ffdq']);
  });
}

// A step usually follows another in the same tree, which is then just as it should be. In a large repository even
// checking that takes a while, so it is noted.
const cleanMark = ({ repo }: Layout): string => join(repo, '.git/bishop-clean');

export const markClean = (tree: Layout, commit: string): void => writeFileSync(cleanMark(tree), commit);
export const markUsed = (tree: Layout): void => rmSync(cleanMark(tree), { force: true });
export const isCleanAt = (tree: Layout, commit: string): boolean =>
  existsSync(cleanMark(tree)) && readFileSync(cleanMark(tree), 'utf8') === commit;
