// What is remembered about a mission's clone between activities.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { privateFolder } from '../base/settings/home.ts';
import { type Layout, layoutOf } from '../sandbox/layout.ts';
import type { Enclosure } from '../sandbox/policy.ts';

export interface Workspace extends Enclosure {
  /** Which of the mission's workspaces this is. */
  clone: number;
  /** When its mission was created, which tells it from another record's mission with the same id. */
  madeFor?: number;
  /** The first tree's stores, which a later one's .git links to, and so its sandbox must see. */
  linked?: string[];
  /** The repository that it was fetched from. 0.1.0 did not note it. */
  origin?: string;
  /** The set-up command, the copied files and the shell's toolchains, as they were when it was made. */
  madeWith?: string;
  /** The user's identity and signing settings, as arguments for git. */
  commitConfig: string[];
  /** How coders reach the package registries, if the user's settings let them. It holds no token. */
  registries?: { hosts: string[]; env: Record<string, string>; readable?: string[] };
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

/** Whether a new mission's folder is taken by a workspace that another record's mission left. */
export function isSomeoneElses(mission: { id: string; clone: number; created_at: number }): boolean {
  const workspace = readOwn<Workspace>(layoutOf(mission.id), 'workspace');
  return !mission.clone && !!workspace && workspace.madeFor !== mission.created_at;
}
