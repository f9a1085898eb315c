// The tests and checks that the work itself adds to the project. The user's own CI will run them, so the proof does too.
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

/** `commit` may be a tree. */
export async function checksGainedIn(
  { lease, workspace, launch }: Pick<Bench, 'lease' | 'workspace' | 'launch'>,
  commit: string,
): Promise<Gained> {
  const { request } = await readArtifacts(lease.db, lease.mission.id);
  const theirs = await survey(objectGit(workspace), commit, { folder: launch.folder, ...request }, lease.settings);
  const own = checksOf(launch);
  const names = [...own, ...(launch.leftOut ?? [])].map(({ name }) => name);
  const gained = checksOf(theirs.launch).filter(
    ({ name, command }) => !names.includes(name) && !own.some((check) => check.command === command),
  );
  return {
    checks: Object.fromEntries(gained.map(({ name, command }) => [name, command])),
    setup: theirs.launch.setup === launch.setup ? undefined : theirs.launch.setup,
  };
}

const canAddCheck = (path: string): boolean =>
  canChangeWhatRuns(path) || isTestFile(path) || MANIFESTS.includes(basename(path));

/** They are never kept, since a later round may drop one. */
export async function addedByWork(bench: Bench, work: string): Promise<Gained> {
  const { workspace, launch } = bench;
  if (!(await changedPaths(objectGit(workspace), launch.base, work)).some(canAddCheck)) return { checks: {} };
  return checksGainedIn(bench, work).catch((error) => {
    if (error instanceof InputError) return { checks: {}, fault: error.message };
    throw error;
  });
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
