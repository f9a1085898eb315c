// What a Python project says that it needs, and how it is tested.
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

/** The extras for development that a pyproject.toml has, each with its list. */
export function extrasOf(project: Project): Map<string, string> {
  const section = /^\[project\.optional-dependencies\]((\r?\n(?!\[).*)*)/m.exec(project.text('pyproject.toml'))?.[1];
  const lists = (section ?? '').matchAll(/^(dev|tests?|testing)\s*=\s*(\[[\s\S]*?\])\s*$/gm);
  return new Map([...lists].map(([, name = '', list = '']) => [name, list]));
}

/** Only a recent pip installs a dependency group by its name. */
export function groupsOf(project: Project): string[] {
  const section = /^\[dependency-groups\]((\r?\n(?!\[).*)*)/m.exec(project.text('pyproject.toml'))?.[1] ?? '';
  const lists = section.replace(/#.*|\{.*?\}/g, '').match(/^(dev|tests?|testing)\s*=\s*\[[\s\S]*?\]\s*$/gm) ?? [];
  return lists.flatMap((list) => list.match(/(?<=")\w[\w.<>=!~,[\] *-]*(?=")/g) ?? []);
}
