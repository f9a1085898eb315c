// The ways in which a fresh checkout that was set up with no network may differ from a real clone.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { lines, oneLine, tail } from '../../base/text/prose.ts';
import { changedPaths, pathsIn } from '../../git/files.ts';
import { workspaceGit } from '../../git/git.ts';
import type { Workspace } from '../../git/workspace.ts';
import { entriesOf } from '../../sandbox/paths.ts';
import { isProse, isTestFile } from '../checks/test-changes.ts';
import { packagesAt } from '../dependencies/changes.ts';
import { PYPROJECT, pythonName, REQUIREMENTS } from '../dependencies/manifests.ts';
import type { Launch } from '../survey.ts';
import { goesByAny } from './needs.ts';
import { outputsIn } from './outputs.ts';

/** What the fresh checkout lacked. It does not matter if the work has changed nothing that set-up goes by. */
export interface Unproved {
  text: string;
  matters: boolean;
}

const NOT_REPEATED =
  'Set-up was not repeated on the fresh checkout, because with no network it fails even on the base:';
const AS_ON_BASE =
  'Set-up needs the network and no manifest has changed, so the fresh checkout had what it installed on the base.';

export const NO_PRISTINE_HOME: Unproved = {
  text: 'The workspace is from an earlier Bishop, so the checks had what coders left in HOME.',
  matters: true,
};

const stemOf = (path: string): string => basename(path).replace(/(?<=.)\..*/, '');

/** For a set-up that could not be run again, and said `complaint`. */
export async function notRepeated(
  tree: Workspace,
  { base, setup = '' }: Launch,
  { work, copied, complaint }: { work: string; copied: string[]; complaint: string },
): Promise<Unproved> {
  const cause = lines(NOT_REPEATED, tail(complaint, 400));
  const paths = await changedPaths(workspaceGit(tree), base, work);
  if (goesByAny(setup, paths)) return { text: cause, matters: true };
  const changed = new Set(paths.filter((path) => !isProse(path) && !isTestFile(path)).map(stemOf));
  const mayBeStale = (path: string): boolean => /(^|\/)dist\//.test(path) || changed.has(stemOf(path));
  const stale = changed.size ? (await outputsIn(tree, copied)).files.find(mayBeStale) : undefined;
  if (!stale) return { text: AS_ON_BASE, matters: false };
  return { text: lines(cause, `So ${oneLine(stale)} is as it was built from the base.`), matters: true };
}

const isPythonManifest = (path: string): boolean => [REQUIREMENTS, PYPROJECT].some(({ file }) => file.test(path));

/** Only uv takes a package out of an environment when the project stops listing it. */
export async function stillInstalled(
  tree: Workspace,
  { base, setup = '', folder = '' }: Launch,
  work: string,
): Promise<Unproved | undefined> {
  const environment = join(tree.repo, folder, '.venv');
  if (setup.includes('uv sync') || !existsSync(environment)) return undefined;
  const git = workspaceGit(tree);
  const namesIn = async (commit: string, paths: string[]): Promise<string[]> => {
    const lists = paths.filter(isPythonManifest).map((path) => packagesAt(tree, commit, path));
    return (await Promise.all(lists)).flat().map(({ name }) => pythonName(name));
  };
  const before = await namesIn(base, await changedPaths(git, base, work));
  const after = before.length ? await namesIn(work, await pathsIn(git, work)) : [];
  const installed = entriesOf(join(environment, 'lib'))
    .flatMap((python) => entriesOf(join(python, 'site-packages'), /\.dist-info$/))
    .map((path) => pythonName(basename(path).replace(/-.*/, '')));
  const dropped = oneLine(installed.filter((name) => before.includes(name) && !after.includes(name)).join(', '), 300);
  if (!dropped) return undefined;
  return { text: `The checks still had these packages, which the project no longer lists: ${dropped}`, matters: true };
}
