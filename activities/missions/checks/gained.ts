// The tests and checks that the work itself adds or changes. The user's own CI will run them, so the proof does too.
import { basename } from 'node:path';
import { BUILD } from '../../../workflows/check-names.ts';
import { InputError } from '../../base/errors.ts';
import { tail } from '../../base/text/prose.ts';
import { changedPaths } from '../../git/files.ts';
import { objectGit } from '../../git/git.ts';
import { adoptFreshSetup } from '../../git/restore.ts';
import { readArtifacts } from '../../record/artifacts.ts';
import { checksOf } from '../../record/checks.ts';
import { canChangeWhatRuns, isTestFile } from '../../toolchains/checks/test-changes.ts';
import { MANIFESTS } from '../../toolchains/ecosystems/table.ts';
import { runOffline } from '../../toolchains/setup/offline.ts';
import { type Launch, survey } from '../../toolchains/survey.ts';
import { type Bench, checkOutFresh, type Pass, runIn } from './check-runs.ts';

export interface Gained {
  /** Those that the mission does not have, by name. */
  checks: Record<string, string>;
  /** The set-up that goes with them, if it is not the mission's. */
  setup?: string;
  /** Why no mission could start from the work, as when it has broken bishop.json. */
  fault?: string;
}

type Mission = Pick<Bench, 'lease' | 'workspace' | 'launch'>;

/** What a mission like this one would run, if it began at a commit or a tree. */
async function launchAt({ lease, workspace, launch }: Mission, commit: string): Promise<Launch> {
  const { request } = await readArtifacts(lease.db, lease.mission.id);
  return (await survey(objectGit(workspace), commit, { folder: launch.folder, ...request }, lease.settings)).launch;
}

export const checksGainedIn = async (mission: Mission, commit: string): Promise<Gained> =>
  gainedBy(await launchAt(mission, commit), mission.launch);

/** With `first`, the commands that differ from those count too. */
function gainedBy(theirs: Launch, launch: Launch, first?: Launch): Gained {
  const own = checksOf(launch);
  const names = [...own, ...(launch.leftOut ?? [])].map(({ name }) => name);
  const earlier = first ? checksOf(first) : [];
  const gained = checksOf(theirs).flatMap(({ name, command }) => {
    if (own.some((check) => check.command === command)) return [];
    if (!names.includes(name)) return [[name, command]];
    return earlier.some((check) => check.name === name && check.command !== command)
      ? [[changedName(name), command]]
      : [];
  });
  return { checks: Object.fromEntries(gained), setup: theirs.setup === launch.setup ? undefined : theirs.setup };
}

/** A command that the work has changed runs beside the old one, under this name. */
export const changedName = (name: string): string => `${name}:changed`;

const canAddCheck = (path: string): boolean =>
  canChangeWhatRuns(path) || isTestFile(path) || MANIFESTS.includes(basename(path));

/** They are never kept, since a later round may drop one. */
export async function addedByWork(bench: Bench, work: string): Promise<Gained> {
  const { workspace, launch } = bench;
  if (!(await changedPaths(objectGit(workspace), launch.base, work)).some(canAddCheck)) return { checks: {} };
  try {
    const [theirs, first] = await Promise.all([launchAt(bench, work), launchAt(bench, launch.base)]);
    return gainedBy(theirs, launch, first);
  } catch (error) {
    if (error instanceof InputError) return { checks: {}, fault: error.message };
    throw error;
  }
}

/** The build goes first, since a new test or check may read what it makes. */
export function launchFor(launch: Launch, { checks }: Gained): Launch {
  const build = checks[BUILD] ?? launch.checks?.[BUILD];
  return { ...launch, test: undefined, checks: { ...(build && { [BUILD]: build }), ...checks } };
}

/** `bench` has the launch for the added checks. */
export async function runAdded(bench: Bench, { setup }: Gained, commit: string, only?: string[]): Promise<Pass> {
  const { lease, launch } = bench;
  const { fresh } = await checkOutFresh(bench, commit);
  const run = setup ? await runOffline(lease, fresh, setup, launch.limits.commandMinutes) : undefined;
  if (run?.passed === false) {
    const output = tail(run.output, 1000);
    const cause = `It needs a new set-up, which fails with no network: ${setup}`;
    return {
      results: checksOf(launch).map(({ name }) => ({ name, passed: false, output, cause })),
      fresh: true,
      leftovers: [],
    };
  }
  if (run) await adoptFreshSetup(fresh);
  return runIn(bench, fresh, { only });
}
