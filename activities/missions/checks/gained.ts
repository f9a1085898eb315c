// The tests and checks that the work itself adds to the project. The user's own CI will run them, so the proof does too.
import { basename } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { changedPaths } from '../../git/files.ts';
import { objectGit } from '../../git/git.ts';
import { readArtifacts } from '../../record/artifacts.ts';
import { checksOf, TEST } from '../../record/checks.ts';
import { MANIFESTS } from '../../toolchains/ecosystems.ts';
import { type Launch, survey } from '../../toolchains/survey.ts';
import { canChangeWhatRuns, isTestFile } from '../../toolchains/test-changes.ts';
import type { Bench } from './check-runs.ts';

/** The checks of a commit or a tree that the mission does not have, by name. */
export async function checksGainedIn(
  { lease, workspace, launch }: Pick<Bench, 'lease' | 'workspace' | 'launch'>,
  commit: string,
): Promise<Record<string, string>> {
  const { request } = await readArtifacts(lease.db, lease.mission.id);
  const theirs = await survey(objectGit(workspace), commit, { folder: launch.folder, ...request }, lease.settings);
  const own = checksOf(launch);
  const names = [...own, ...(launch.leftOut ?? [])].map(({ name }) => name);
  const gained = checksOf(theirs.launch).filter(
    ({ name, command }) => !names.includes(name) && !own.some((check) => check.command === command),
  );
  return Object.fromEntries(gained.map(({ name, command }) => [name, command]));
}

const canAddCheck = (path: string): boolean =>
  canChangeWhatRuns(path) || isTestFile(path) || MANIFESTS.includes(basename(path));

/** A launch with only the checks that the work adds, if it adds any. They are never kept, since a later round may drop one. */
export async function addedByWork(bench: Bench, commit: string): Promise<Launch | undefined> {
  const { workspace, launch } = bench;
  if (!(await changedPaths(objectGit(workspace), launch.base, commit)).some(canAddCheck)) return undefined;
  const { [TEST]: test, ...checks } = await checksGainedIn(bench, commit).catch((error): Record<string, string> => {
    // A bishop.json that the work has broken names no checks.
    if (error instanceof InputError) return {};
    throw error;
  });
  return test || Object.keys(checks).length ? { ...launch, test, checks } : undefined;
}
