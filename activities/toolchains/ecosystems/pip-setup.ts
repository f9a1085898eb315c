// The set-up of a Python project that has no lock file.
import { shellWord } from '../../base/text/prose.ts';
import type { Project } from '../project.ts';
import { extrasOf, groupsOf, listsOf, namesPytest, pythonTest, RUNTIME_LISTS } from './python-project.ts';

const LISTS_DEPENDENCIES = /^(dependencies\s*=\s*\[\s*[^\s\]]|dynamic\b.*"dependencies|\[tool\.poetry)/m;

const legacySettings = (project: Project): string => project.text('setup.py') + project.text('setup.cfg');

const hasDependencies = (project: Project): boolean =>
  RUNTIME_LISTS.some(project.has) ||
  LISTS_DEPENDENCIES.test(project.text('pyproject.toml')) ||
  /install_requires\s*=(?!\s*\[\s*\])/.test(legacySettings(project));

/** Installing the project itself downloads a build backend, which one that needs nothing can do without. */
function needsInstalling(project: Project): boolean {
  const pyproject = project.text('pyproject.toml');
  if (!project.has('setup.py') && !/^\[(project|build-system)\]/m.test(pyproject)) return false;
  return (
    extrasOf(project).size > 0 ||
    project.files.some((path) => /^src\/.*\.py$|\.pyx$/.test(path)) ||
    LISTS_DEPENDENCIES.test(pyproject) ||
    /^\[project\.(scripts|entry)|maturin|scikit.build|_scm|-vcs/m.test(pyproject) ||
    /install_requires|entry_points|ext_modules|package_dir|_scm/.test(legacySettings(project))
  );
}

/** The arguments of each `pip install`. Given one hash, pip wants one for all that the same command installs. */
function installsOf(project: Project, practice: string): string[] {
  const lists = listsOf(project, practice);
  const hashed = lists.filter((name) => project.text(name).includes('--hash'));
  const extras = [...extrasOf(project).keys()];
  const others = [
    ...lists.filter((name) => !hashed.includes(name)).map((name) => `-r ${name}`),
    ...(needsInstalling(project) ? [extras.length ? `-e '.[${extras.join(',')}]'` : '-e .'] : []),
    ...groupsOf(project).map(shellWord),
    ...(namesPytest(project) ? ['pytest'] : []),
  ];
  return [...hashed.map((name) => `-r ${name}`), others.join(' ')].filter(Boolean);
}

/**
 * With no index to reach, a project that depends on nothing can do without being installed, if its tests then load. It
 * may use the user's own pytest. This is never done to an environment that has been installed into before.
 */
function withNoIndex(project: Project): string | undefined {
  const findSource = 'echo "$PWD/src" > "$(echo .venv/lib/*/site-packages)/src.pth"';
  if (namesPytest(project)) {
    const usersPackages = 'python3 -m venv --system-site-packages .venv';
    return `test ! -e .venv/bin/pytest && ${usersPackages} && ${findSource} && .venv/bin/python -m pytest --collect-only -qq`;
  }
  const unittest = pythonTest(project, '.venv/bin/python');
  if (!unittest) return undefined;
  // From Python 3.12, running no test exits with 5.
  return `test -z "$(.venv/bin/pip freeze)" && ${findSource} && { ${unittest} -k '<none>' || test $? = 5; }`;
}

export function pipSetup(project: Project, practice: string): string {
  const installs = installsOf(project, practice).map((wanted) => `.venv/bin/pip install ${wanted}`);
  const setup = ['python3 -m venv .venv', ...installs].join(' && ');
  const otherwise = installs.length > 0 && !hasDependencies(project) && withNoIndex(project);
  return otherwise ? `(${setup} || (${otherwise}))` : setup;
}
