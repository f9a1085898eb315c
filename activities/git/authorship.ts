// Tells the commits that the user stands behind from those that a mission wrote and nobody has merged.
import type { Layout } from '../sandbox/layout.ts';
import { folderAt } from './address.ts';
import { type Git, objectGit, userGit } from './git.ts';
import { remoteRefs } from './remote-refs.ts';
import { openSource, readConfig } from './source.ts';

const MAIN_NAMES = ['main', 'master', 'trunk', 'develop'];
/** Every mission's commit has this line. A rebase or a cherry-pick keeps it, and a squash indents it. */
const TRAILER = '^[[:space:]]*Bishop-Mission: ';

interface History {
  git: Git;
  /** The tips of the main branches, and of the missions' branches. */
  mains: string[];
  missions: string[];
}

const branchOf = (ref: string): string => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
const isMissions = (branch: string): boolean => branch.startsWith('bishop/');
const rowsOf = (output: string): string[][] => output.split('\n').flatMap((row) => (row ? [row.split(/\s/)] : []));

/** The base or, if it holds a mission's unmerged work, the last commit before that work. There may be none. */
export async function lastTrustedCommit(
  layout: Layout,
  repo: string,
  base: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const folder = folderAt(repo);
  const { git, mains, missions } = await (folder ? localHistory(folder) : remoteHistory(layout, repo, base, signal));
  if (mains.includes(base)) return base;
  const unmerged = async (tips: string[], ...options: string[]): Promise<string[][]> => {
    const input = [...tips, ...mains.map((tip) => `^${tip}`), ''].join('\n');
    return rowsOf(await git(['rev-list', ...options, '--stdin'], { input }));
  };
  const oldestFirst = await unmerged([base], '--parents', '--topo-order', '--reverse');
  const parents = new Map(oldestFirst.map(([commit = '', ...rest]) => [commit, rest]));
  const marked = (await unmerged([base], '--basic-regexp', `--grep=${TRAILER}`)).flat();
  // A mission's branch whose messages were rewritten does not show where its work begins, so all of it counts.
  const reworded = missions.filter((tip) => parents.has(tip) && !marked.includes(tip));
  const tainted = new Set([...marked, ...(reworded.length ? (await unmerged(reworded)).flat() : [])]);
  for (const [commit, before] of parents) if (before.some((parent) => tainted.has(parent))) tainted.add(commit);

  let commit: string | undefined = base;
  while (commit && tainted.has(commit)) commit = parents.get(commit)?.[0];
  return commit;
}

async function localHistory(repo: string): Promise<History> {
  const { path, bare } = await openSource(repo);
  const git = userGit(path);
  const [listed, usual, head] = await Promise.all([
    git(['for-each-ref', '--format=%(objectname) %(refname) %(symref)', 'refs/heads', 'refs/remotes']),
    readConfig(path, '^init\\.defaultbranch$'),
    // A checkout's HEAD is only what the user is looking at.
    bare ? git(['symbolic-ref', 'HEAD']).catch(() => '') : '',
  ]);
  const refs = rowsOf(listed).map(([tip = '', ref = '', target = '']) => ({ tip, branch: branchOf(ref), target }));
  const defaults = [head, ...refs.map(({ target }) => target), ...usual.values()].map(branchOf);
  return { git, ...tipsOf(refs, defaults) };
}

async function remoteHistory(layout: Layout, repo: string, base: string, signal: AbortSignal): Promise<History> {
  const git = objectGit(layout);
  const options = { signal, unattended: true };
  const patterns = ['HEAD', ...[...MAIN_NAMES, 'bishop/*'].map((name) => `refs/heads/${name}`)];
  const { tips: listed, head = '' } = await remoteRefs(git, repo, patterns, signal);
  const refs = [...listed].map(([ref, tip]) => ({ tip, branch: branchOf(ref === 'HEAD' ? head : ref) }));
  const tips = tipsOf(refs, [branchOf(head)]);
  const fetch = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules', '--no-write-fetch-head'];
  if (tips.mains.length && !tips.mains.includes(base)) await git([...fetch, '--', repo, ...tips.mains], options);
  return { git, ...tips };
}

function tipsOf(refs: { tip: string; branch: string }[], defaults: string[]): Omit<History, 'git'> {
  const names = [...MAIN_NAMES, ...defaults.filter((branch) => branch && !isMissions(branch))];
  return {
    mains: refs.filter(({ branch }) => names.includes(branch)).map(({ tip }) => tip),
    missions: refs.filter(({ branch }) => isMissions(branch)).map(({ tip }) => tip),
  };
}
