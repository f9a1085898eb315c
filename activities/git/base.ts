// A mission's branch beside the branch that it is meant for, as both now are in the user's repository.
import { createHash } from 'node:crypto';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { branchOf } from '../../workflows/status.ts';
import { inHome, privateFolder } from '../base/settings/home.ts';
import { folderAt, isUrl } from './address.ts';
import { formatFor, servedBy } from './clone.ts';
import { fields, userGit } from './git.ts';

export interface Branches {
  /** A repository on this machine that has their commits, once `load` has run. */
  folder: string;
  load(): Promise<void>;
  /** Missing before the first commit, and after the branch is deleted. */
  tip?: string;
  isCheckedOut?: boolean;
  base?: { name: string; tip: string };
}

/** How the base has moved since the mission's branch last had all of it. */
export interface Drift {
  branch: string;
  /** Its commits that the mission's branch lacks. */
  commits: number;
  /** It already has all of the mission's work. */
  merged: boolean;
  /** Null where git cannot tell, as before version 2.38. */
  conflicts: string[] | null;
}

interface Located {
  id: string;
  repo: string;
  base_branch: string | null;
}

const USUAL_BASES = ['refs/heads/main', 'refs/heads/master'];
const nameOfRef = (ref: string): string => ref.replace(/^refs\/(heads|remotes)\//, '');

/** The ref that a new mission's work is meant for, if it starts from a branch. */
export async function baseBranchIn({ repo, base }: { repo: string; base?: string }): Promise<string | undefined> {
  if (isUrl(repo)) return base && `refs/heads/${nameOfRef(base)}`;
  const asked = ['rev-parse', '--symbolic-full-name', '--verify', '--quiet', '--end-of-options', base ?? 'HEAD'];
  const ref = await userGit(repo)(asked).catch(() => '');
  return nameOfRef(ref) === ref ? undefined : ref;
}

export const mirrorsFolder = (): string => inHome('mirrors');

export async function readBranches({ id, repo, base_branch }: Located, signal?: AbortSignal): Promise<Branches> {
  const own = `refs/heads/${branchOf(id)}`;
  const local = folderAt(repo);
  const { tips, head, checkedOut } = await (local ? localRefs(local, base_branch) : remoteRefs(repo, signal));
  const current = head && !head.startsWith('refs/heads/bishop/') && head;
  const ref = [base_branch, current, ...USUAL_BASES].find((ref) => ref && tips.has(ref));
  const base = ref ? { name: nameOfRef(ref), tip: tips.get(ref) ?? '' } : undefined;
  const found = { tip: tips.get(own), base, isCheckedOut: checkedOut.includes(own) };
  if (local) return { ...found, folder: local, load: async () => {} };

  const commits = [found.tip, base?.tip].flatMap((commit) => commit ?? []);
  const load = async (): Promise<void> => {
    const git = userGit(await openMirror(repo, base?.tip));
    const refspecs = commits.map((commit) => `${commit}:refs/seen/${commit}`);
    const fetch = () =>
      git(['fetch', '--quiet', '--no-tags', '--no-write-fetch-head', 'origin', ...refspecs], {
        signal,
        unattended: true,
      });
    // Two readers that fetch the same commit at once can trip over its ref.
    await fetch().catch(fetch);
  };
  return { ...found, folder: mirrorOf(repo), load };
}

interface Refs {
  tips: Map<string, string>;
  head?: string;
  checkedOut: string[];
}

async function localRefs(folder: string, also: string | null): Promise<Refs> {
  const format = '--format=%(refname) %(objectname) %(if)%(HEAD)%(then)head%(end) %(if)%(worktreepath)%(then)out%(end)';
  const listed = await userGit(folder)(['for-each-ref', format, 'refs/heads', ...(also ? [also] : [])]);
  const rows = listed.split('\n').map((row) => row.split(' '));
  return {
    tips: new Map(rows.map(([ref = '', tip = '']) => [ref, tip])),
    head: rows.find((row) => row[2])?.[0],
    checkedOut: rows.flatMap(([ref = '', , , out]) => (out ? ref : [])),
  };
}

async function remoteRefs(repo: string, signal?: AbortSignal): Promise<Refs> {
  const listing = ['ls-remote', '--symref', ...servedBy(repo), '--', repo, 'HEAD', 'refs/heads/*'];
  const listed = await userGit(inHome())(listing, { signal, unattended: true });
  const rows = [...listed.matchAll(/^([\da-f]+)\t(\S+)$/gm)];
  return {
    tips: new Map(rows.map(([, tip = '', ref = '']) => [ref, tip])),
    head: /^ref: (\S+)\tHEAD$/m.exec(listed)?.[1],
    checkedOut: [],
  };
}

const mirrorOf = (url: string): string =>
  join(mirrorsFolder(), createHash('sha256').update(url).digest('hex').slice(0, 16));

/** A bare repository on this machine whose origin is the URL. It has only what has been fetched into it. */
export async function openMirror(url: string, toHold?: string): Promise<string> {
  const folder = mirrorOf(url);
  if (existsSync(folder)) return folder;
  const draft = mkdtempSync(`${join(privateFolder(mirrorsFolder()), 'draft')}-`);
  await userGit(draft)(['init', '--quiet', '--bare', '--template=', formatFor(toHold)]);
  await userGit(draft)(['config', 'remote.origin.url', url]);
  // Another mission of the same repository may have got there first.
  await rename(draft, folder).catch(() => rmSync(draft, { recursive: true }));
  return folder;
}

export const isAncestor = (folder: string, commit: string, of: string): Promise<boolean> =>
  userGit(folder)(['merge-base', '--is-ancestor', commit, of]).then(
    () => true,
    () => false,
  );

/** Nothing, if the branch has all of its base. `held` are commits that it is known to have, which saves a fetch. */
export async function driftOf(branches: Branches, held: string[]): Promise<Drift | undefined> {
  const { folder, tip, base } = branches;
  if (!tip || !base || held.includes(base.tip)) return undefined;
  await branches.load();
  const counted = await userGit(folder)(['rev-list', '--left-right', '--count', `${base.tip}...${tip}`]);
  const [commits = 0, ahead = 0] = counted.split('\t').map(Number);
  if (!ahead) return { branch: base.name, commits, merged: true, conflicts: [] };
  if (!commits) return undefined;
  const trial = await tryMerge(folder, base.tip, tip).catch(() => ({ merged: false, conflicts: null }));
  return { branch: base.name, commits, ...trial };
}

/** Writes only to a scratch folder, and reads no work tree, whose attributes could name a merge driver. */
async function tryMerge(folder: string, base: string, tip: string): Promise<Pick<Drift, 'merged' | 'conflicts'>> {
  const found = await userGit(folder)(['rev-parse', '--path-format=absolute', '--git-common-dir', `${base}^{tree}`]);
  const [gitDir = '', baseTree] = found.split('\n');
  const scratch = mkdtempSync(join(tmpdir(), 'bishop-merge-'));
  const env = {
    GIT_DIR: gitDir,
    GIT_WORK_TREE: scratch,
    GIT_INDEX_FILE: join(scratch, 'no-index'),
    GIT_OBJECT_DIRECTORY: scratch,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(join(gitDir, 'objects')),
  };
  try {
    const merge = ['merge-tree', '--write-tree', '--name-only', '--no-messages', '-z', base, tip];
    const [tree, ...conflicts] = fields(await userGit(scratch)(merge, { env, alsoFine: 1 }));
    if (!tree) return { merged: false, conflicts: null };
    // After a squash, the base has the work and none of its commits.
    return { merged: tree === baseTree && !conflicts.length, conflicts };
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
