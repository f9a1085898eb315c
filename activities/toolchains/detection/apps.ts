// Which folders of a repository a mission sets up and tests, and with which managers.
import { posix } from 'node:path';
import { type Ecosystem, ecosystemsOf } from '../ecosystems/table.ts';
import { inFolder, type Project } from '../project.ts';

export interface App {
  ecosystem: Ecosystem;
  /** Where it is set up, which for a member of a workspace is above `folder`. The top of the repository is ''. */
  root: string;
  /** Where its tests and checks run. */
  folder: string;
  test?: string;
}

const NO_APPS =
  /(^|\/)(\.[^/]*|docs?|examples?|samples?|demos?|tests?|spec|e2e|fixtures?|testdata|templates?|bench\w*|vendor|third.?party|external|deps|node_modules)(\/|$)/i;
const MOST_APPS = 4;
const MOST_FOLDERS = 200;

/** A folder and those above it, the nearest first. */
const upFrom = (folder: string): string[] =>
  folder ? [folder, ...upFrom(folder.includes('/') ? posix.dirname(folder) : '')] : [''];

const haveTests = (apps: App[]): boolean => apps.some(({ test }) => test);

function appsAt(repository: Project, folder: string): App[] {
  const apps = ecosystemsOf(inFolder(repository, folder)).map((own): App => {
    const workspaces = upFrom(folder).flatMap((root) => {
      const project = inFolder(repository, root);
      return ecosystemsOf(project)
        .filter(({ language, hasMembers }) => language === own.language && hasMembers?.(project))
        .map((ecosystem) => ({ ecosystem, root }));
    });
    const hasOwnLock = inFolder(repository, folder).files.some((path) =>
      /^[\w-]*[.-]lock(b|\.json|\.yaml)?$/.test(path),
    );
    const { ecosystem, root } = (!hasOwnLock && workspaces.at(-1)) || { ecosystem: own, root: folder };
    const app = { ecosystem, root, folder: ecosystem.membersRunAlone ? folder : root };
    return { ...app, test: ecosystem.test(inFolder(repository, app.folder)) };
  });
  const tested = apps.find(({ test }) => test);
  return apps.map((app) => (app.ecosystem.fallback && app !== tested ? { ...app, test: undefined } : app));
}

/** The nearest apps with tests at or above `launchedIn`. Failing that, the few that lie in folders below. */
export function findApps(repository: Project, launchedIn: string): App[] {
  const above = upFrom(launchedIn).map((folder) => appsAt(repository, folder));
  const nearest = above.find(haveTests);
  if (nearest) return nearest;
  const untested = above.find((apps) => apps.length) ?? [];
  if (untested.some(({ folder }) => folder)) return untested;

  const folders = new Set(
    inFolder(repository, launchedIn).files.flatMap((path) => upFrom(path).slice(1, -1).slice(-2)),
  );
  const below = [...folders]
    .filter((folder) => !NO_APPS.test(folder))
    .slice(0, MOST_FOLDERS)
    .map((folder) => posix.join(launchedIn, folder))
    .map((folder) => appsAt(repository, folder).filter((app) => app.folder === folder))
    .filter(haveTests);
  const outermost = below.filter(([app]) => !below.some(([other]) => app?.folder.startsWith(`${other?.folder}/`)));
  return outermost.length > MOST_APPS ? untested : [...untested, ...outermost.flat()];
}
