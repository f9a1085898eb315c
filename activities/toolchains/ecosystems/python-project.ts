// What a Python project says that it needs, and how it is tested.
import { parse } from 'smol-toml';
import type { Project } from '../project.ts';

const inFolder = (...names: string[]): string[] => names.map((name) => `requirements/${name}.txt`);

export const RUNTIME_LISTS = ['requirements.txt', ...inFolder('base', 'common')];
const DEV_AT_TOP = [
  'requirements-dev',
  'requirements-test',
  'dev-requirements',
  'test-requirements',
  'requirements_dev',
  'requirements_test',
].map((name) => `${name}.txt`);
const DEV_IN_FOLDER = inFolder('test', 'tests', 'testing', 'dev', 'development', 'local');
export const DEV_LISTS = [...DEV_AT_TOP, ...DEV_IN_FOLDER];
export const PYTHON_SETTINGS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'tox.ini', ...RUNTIME_LISTS, ...DEV_LISTS];

/** The requirements files to install. A folder has one for each environment, and their pins need not agree. */
export const listsOf = ({ has }: Project, practice: string): string[] => [
  ...RUNTIME_LISTS.filter(has).slice(0, 1),
  // Project templates leave this one behind, with pins that have long gone stale.
  ...DEV_AT_TOP.filter((name) => has(name) && (name !== 'requirements_dev.txt' || practice.includes(name))),
  ...DEV_IN_FOLDER.filter(has).slice(0, 1),
];

export const namesPytest = (project: Project): boolean =>
  project.has('pytest.ini') ||
  project.files.some((path) => path.endsWith('conftest.py')) ||
  PYTHON_SETTINGS.some((name) => project.text(name).includes('pytest'));

export function pythonTest(project: Project, python: string): string | undefined {
  const tests = project.files.filter((path) => /(^|\/)(test_?[^/]*|[^/]*_test)\.py$/.test(path));
  if (!tests.length) return undefined;
  if (namesPytest(project)) return `${python} -m pytest --continue-on-collection-errors`;
  if (project.text('manage.py').includes('django')) return `${python} manage.py test`;
  const folder = ['tests', 'test'].find(
    (name) => !project.has(`${name}/__init__.py`) && tests.some((path) => path.startsWith(`${name}/`)),
  );
  const pattern = tests.some((path) => /(^|\/)test[^/]*$/.test(path)) ? '' : " -p '*_test.py'";
  return `${python} -m unittest discover${folder ? ` -s ${folder}` : ''}${pattern}`;
}

const FOR_DEVELOPMENT = /^(dev|tests?|testing)$/;

/** A table of lists in pyproject.toml. If the file cannot be read, set-up will say what is wrong with it. */
function listsIn(project: Project, ...keys: string[]): Map<string, unknown[]> {
  try {
    const whole = parse(project.text('pyproject.toml'), { integersAsBigInt: 'asNeeded' });
    const table = keys.reduce((inner: unknown, key) => Object(inner)[key], whole);
    return new Map(Object.entries(Object(table)).map(([name, list]) => [name, [list].flat()]));
  } catch {
    return new Map();
  }
}

/** The extras for development, each with its requirements. */
export const extrasOf = (project: Project): Map<string, unknown[]> =>
  new Map([...listsIn(project, 'project', 'optional-dependencies')].filter(([name]) => FOR_DEVELOPMENT.test(name)));

/** What the groups for development need from the index. Only a recent pip installs a group by its name. */
export function groupsOf(project: Project): string[] {
  const groups = listsIn(project, 'dependency-groups');
  const wanted = new Set([...groups.keys()].filter((name) => FOR_DEVELOPMENT.test(name)));
  const requirements = new Set<string>();
  // A set is walked as it grows, so groups that include groups are followed to the end.
  for (const name of wanted)
    for (const entry of groups.get(name) ?? []) {
      if (typeof entry !== 'string') wanted.add(Object(entry)['include-group']);
      else if (/^\w[^@]*$/.test(entry)) requirements.add(entry);
    }
  return [...requirements];
}
