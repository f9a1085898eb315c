// A mission's folders on its host, and what is remembered about them between activities.
import { existsSync, readFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import writeFileAtomic from 'write-file-atomic';
import type { Toolchains } from '../sandbox/toolchains.ts';
import { createOnce, inHome, privateFolder } from '../settings/home.ts';

export interface Layout {
  root: string;
  /** Bishop's own clone. */
  repo: string;
  /** HOME and TMPDIR in the sandbox, which keep caches from one call to the next. */
  home: string;
  temp: string;
  /** Diffs too large for a brief, which roles can read. */
  review: string;
  /** Bishop's own files, which no sandbox can see. */
  own: string;
  fenceFile: string;
}

export interface Workspace extends Layout {
  /** Which of the mission's workspaces this is. */
  clone: number;
  toolchains: Toolchains;
  /** The user's own copies of the repository, to be hidden. */
  checkouts: string[];
  submodules: string[];
  lfs: boolean;
  /** The user's identity and signing settings, as arguments for git. */
  commitConfig: string[];
  /** How coders reach the package registries, if the user's settings let them. It holds no token. */
  registries?: { hosts: string[]; env: Record<string, string> };
}

function layoutAt(root: string): Layout {
  const at = (name: string): string => join(root, name);
  return {
    root,
    repo: at('repo'),
    home: at('home'),
    temp: at('tmp'),
    review: at('review'),
    own: at('own'),
    fenceFile: at('fence'),
  };
}

export const rootOf = (mission: string): string => inHome('workspaces', mission);
export const layoutOf = (mission: string): Layout => layoutAt(rootOf(mission));

export function createLayout(root: string): Layout {
  const layout = layoutAt(root);
  for (const folder of [layout.repo, layout.home, layout.temp, layout.review, layout.own]) privateFolder(folder);
  createOnce(layout.fenceFile, '0');
  return layout;
}

export function readOwn<Value>({ own }: Layout, name: string): Value | undefined {
  const path = join(own, `${name}.json`);
  return existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : undefined;
}

export function writeOwn({ own }: Layout, name: string, value: unknown): Promise<void> {
  return writeFileAtomic(join(privateFolder(own), `${name}.json`), JSON.stringify(value), { mode: 0o600 });
}

/** The mission's workspace, if it is ready and is the one that the record knows. */
export function openWorkspace(mission: { id: string; clone: number }): Workspace | undefined {
  const layout = layoutOf(mission.id);
  const workspace = readOwn<Workspace>(layout, 'workspace');
  return workspace?.clone === mission.clone && existsSync(join(layout.repo, '.git'))
    ? { ...workspace, ...layout }
    : undefined;
}

/** Some tools, Go among them, leave folders that are not writable. */
export async function unlock(folder: string): Promise<void> {
  await execa('chmod', ['-R', 'u+rwX', folder], { reject: false });
}

export async function removeFolder(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => unlock(path).then(remove));
}
