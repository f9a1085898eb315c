// A mission's branch beside the branch that it is meant for, as both now are in the user's repository.

import { branchOf } from '../../workflows/status.ts';
import { inHome } from '../base/settings/home.ts';
import { folderAt, isUrl } from './address.ts';
import { userGit } from './git.ts';
import { mirrorOf, openMirror } from './mirror.ts';
import { type RemoteRefs, remoteRefs } from './remote-refs.ts';

export interface Branches {
  /** A repository on this machine that has their commits, once `load` has run. */
  folder: string;
  load(): Promise<void>;
  /** Missing before the first commit, and after the branch is deleted. */
  tip?: string;
  isCheckedOut?: boolean;
  base?: { name: string; tip: string };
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

export async function readBranches({ id, repo, base_branch }: Located, signal?: AbortSignal): Promise<Branches> {
  const own = `refs/heads/${branchOf(id)}`;
  const local = folderAt(repo);
  const refs: Refs = local
    ? await localRefs(local, base_branch)
    : await remoteRefs(userGit(inHome()), repo, ['HEAD', 'refs/heads/*'], signal);
  const { tips, head, checkedOut = [] } = refs;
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

interface Refs extends RemoteRefs {
  checkedOut?: string[];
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

export const isAncestor = (folder: string, commit: string, of: string): Promise<boolean> =>
  userGit(folder)(['merge-base', '--is-ancestor', commit, of]).then(
    () => true,
    () => false,
  );
