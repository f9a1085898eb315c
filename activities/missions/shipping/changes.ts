// What a mission's branch changes, and how it stands to its base.
import { branchOf } from '../../../workflows/status.ts';
import { InputError } from '../../base/errors.ts';
import { type Branches, isAncestor, readBranches } from '../../git/branches.ts';
import { type Drift, driftOf } from '../../git/drift.ts';
import { userGit } from '../../git/git.ts';
import { readArtifacts } from '../../record/artifacts.ts';
import { haveCommits, type Mission, stepsOf } from '../../record/missions.ts';
import type { Db } from '../../record/tables.ts';

/** A remote that is slower than this does not hold up a status or a report. */
const PATIENCE_MS = 10_000;

/** The commits of its base that a mission's branch was started from, or has had brought in. */
export async function basesOf(db: Db, mission: Mission): Promise<string[]> {
  const { launch } = await readArtifacts(db, mission.id);
  const broughtIn = stepsOf(mission).flatMap(({ state, merge }) => (state === 'done' && merge ? merge.commit : []));
  return launch ? [launch.base, ...broughtIn] : [];
}

/** Nothing, if the base has not moved, or if the repository cannot be read from here. */
export async function readDrift(db: Db, mission: Mission): Promise<Drift | undefined> {
  if (!haveCommits(stepsOf(mission))) return undefined;
  const held = await basesOf(db, mission);
  const compare = async (branches: Branches): Promise<Drift | undefined> => {
    // A branch is often deleted once it has been merged.
    const drift = await driftOf({ ...branches, tip: branches.tip ?? mission.head ?? undefined }, held);
    return branches.tip || drift?.merged ? drift : undefined;
  };
  return readBranches(mission, AbortSignal.timeout(PATIENCE_MS))
    .then(compare)
    .catch(() => undefined);
}

/** Whether the base has the mission's work but not its commits, so that any change to that work would conflict. */
export async function wasSquashed(db: Db, mission: Mission, { folder, tip, base }: Branches): Promise<boolean> {
  return !!tip && !!base && !!(await readDrift(db, mission))?.merged && !(await isAncestor(folder, tip, base.tip));
}

/** Two commits in `folder`, between which are the mission's changes and any that the user has added to its branch. */
export async function changesOf(db: Db, mission: Mission): Promise<{ folder: string; from: string; to: string }> {
  const { folder, load, tip: to = mission.head ?? '', base } = await readBranches(mission);
  await load();
  const git = userGit(folder);
  const fork = (...others: string[]): Promise<string> => git(['merge-base', to, ...others]);
  try {
    const bases = await basesOf(db, mission);
    // The user may have merged the base in, or rebased on it. Once it has the mission's work, it marks no beginning.
    const first = stepsOf(mission).find(({ commit }) => commit)?.commit ?? to;
    const isMerged = base && (await isAncestor(folder, first, base.tip));
    return { folder, to, from: await fork(...bases, ...(base && !isMerged ? [base.tip] : [])) };
  } catch {
    throw new InputError(`The commits of ${branchOf(mission.id)} are no longer in ${mission.repo}.`);
  }
}

export async function readChanges(db: Db, mission: Mission, asList: boolean): Promise<Buffer> {
  if (!haveCommits(stepsOf(mission))) return Buffer.alloc(0);
  const { folder, from, to } = await changesOf(db, mission);
  const format = asList ? ['--stat'] : ['--patch', '--binary'];
  return userGit(folder).bytes([
    'diff-tree',
    '-r',
    '--find-renames',
    '--no-ext-diff',
    '--no-textconv',
    ...format,
    from,
    to,
  ]);
}
