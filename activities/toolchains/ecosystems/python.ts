import { TASK_RUNNERS, tasksAsChecks } from '../detection/tasks.ts';
import type { Project } from '../project.ts';
import { SYSTEM } from '../registries/config-places.ts';
import type { Ecosystem } from './ecosystem.ts';
import { pipSetup } from './pip-setup.ts';
import { extrasOf, groupsOf, listsOf, namesPytest, pythonTest, RUNTIME_LISTS } from './python-project.ts';

const PIP_FILES = [
  '.config/pip/pip.conf',
  '.pip/pip.conf',
  'Library/Application Support/pip/pip.conf',
  '.netrc',
  SYSTEM.pip,
  SYSTEM.pipXdg,
];
const POETRY_FOLDERS = ['.config/pypoetry', 'Library/Application Support/pypoetry'];

/** A tool is a check if the project both installs it, and runs or configures it. */
function pythonChecks(project: Project, practice: string, installed: string): Record<string, string | false> {
  const has = (tool: string): boolean => new RegExp(`(^|["'])${tool}(?![\\w.-])`, 'm').test(installed);
  const settings = ['pyproject.toml', 'setup.cfg', 'mypy.ini', '.mypy.ini'].map(project.text).join('\n');
  const isSetUp = (tool: string): boolean =>
    new RegExp(`^\\[(tool\\.)?${tool}\\b`, 'm').test(settings) ||
    [`${tool}.toml`, `.${tool}.toml`, `.${tool}`].some(project.has) ||
    new RegExp(`\\b${tool}\\b`).test(practice);
  const run = (tool: string, words: string): string | false =>
    has(tool) && isSetUp(tool) && `.venv/bin/${tool} ${words}`.trim();
  const mypyTargets = /^files *=/m.test(settings) ? '' : /\bmypy((?: [\w./=-]+)+)\s*$/m.exec(practice)?.[1]?.trim();

  // tox would download an environment for each, so their commands run in the project's own.
  const environments = TASK_RUNNERS.tox.tasks(project);
  const fromTox = Object.keys(tasksAsChecks(TASK_RUNNERS.tox, project, 'tox -e')).flatMap((name) => {
    const commands = environments.get(name) ?? [];
    const runsHere = commands.length && commands.every((one) => has(one.split(' ')[0] ?? '') && !one.includes('{'));
    return runsHere ? [[name, commands.map((one) => `.venv/bin/${one}`).join(' && ')]] : [];
  });
  return {
    ...Object.fromEntries(fromTox),
    ruff: run('ruff', 'check --no-fix'),
    'ruff-format': /ruff[ -]format|tool\.ruff\.format/.test(practice + settings) && run('ruff', 'format --check'),
    flake8: run('flake8', '--extend-exclude .venv'),
    black: run('black', '--check .'),
    mypy: mypyTargets !== undefined && run('mypy', mypyTargets),
  };
}

const lockedIn = (project: Project, file: string): string =>
  project
    .text(file)
    .match(/^name = .*/gm)
    ?.join('\n') ?? '';

export const PYTHON: Ecosystem[] = [
  {
    name: 'uv',
    language: 'python',
    marks: ['uv.lock'],
    hasMembers: (project) => project.text('pyproject.toml').includes('[tool.uv.workspace]'),
    setup(project: Project): string {
      const members = project.text('pyproject.toml').includes('[tool.uv.workspace]') ? ' --all-packages' : '';
      return `uv sync --frozen${members}${[...extrasOf(project).keys()].map((name) => ` --extra ${name}`).join('')}`;
    },
    test: (project) => pythonTest(project, 'uv run --no-sync python'),
    checks: (project, practice) => pythonChecks(project, practice, lockedIn(project, 'uv.lock')),
    registry: {
      command: /\buv\b/,
      files: ['.config/uv/uv.toml', '.netrc', SYSTEM.uv],
      variables: /^UV_(.*INDEX.*|FIND_LINKS|NATIVE_TLS|INSECURE_HOST|OFFLINE)$/,
      probe: 'uv pip install --quiet --target . --no-cache --no-deps --only-binary :all: six',
    },
  },
  {
    name: 'poetry',
    language: 'python',
    marks: ['poetry.lock'],
    recognises: (project) => /^\[tool\.poetry\.(group\.|dev-)/m.test(project.text('pyproject.toml')),
    setup: () => 'POETRY_VIRTUALENVS_IN_PROJECT=true poetry install --no-interaction',
    test: (project) => pythonTest(project, '.venv/bin/python'),
    checks: (project, practice) => pythonChecks(project, practice, lockedIn(project, 'poetry.lock')),
    registry: {
      command: /\bpoetry\b/,
      files: [...POETRY_FOLDERS.flatMap((folder) => [`${folder}/config.toml`, `${folder}/auth.toml`]), '.netrc'],
      variables: /^POETRY_(HTTP_BASIC_.*|REPOSITORIES_.*)$/,
      probe: 'poetry init --quiet --no-interaction --name probe && poetry add --quiet --no-cache six',
    },
  },
  {
    name: 'pip',
    language: 'python',
    marks: ['pyproject.toml', 'setup.py', ...RUNTIME_LISTS],
    setup: pipSetup,
    test: (project) => pythonTest(project, '.venv/bin/python'),
    checks(project: Project, practice: string): Record<string, string | false> {
      const installed = [
        ...listsOf(project, practice).map(project.text),
        ...[...extrasOf(project).values()].flat(),
        ...groupsOf(project),
      ];
      return pythonChecks(project, practice, installed.join('\n'));
    },
    registry: {
      command: /\bpip3?\b/,
      files: PIP_FILES,
      variables: /^PIP_(.*INDEX.*|FIND_LINKS|CERT|CLIENT_CERT|TRUSTED_HOST)$/,
      probe:
        'python3 -m pip config list; python3 -m pip download -qqq --retries 0 --no-cache-dir --no-deps --only-binary :all: six',
    },
  },
];

/** Scripts that need only the standard library often have no manifest. */
export const BARE_PYTHON: Ecosystem = {
  name: 'python',
  language: 'python',
  fallback: true,
  marks: [],
  recognises: (project) =>
    !namesPytest(project) &&
    project.files.some((path) => /^(tests?\/)?test\w*\.py$/.test(path) && project.text(path).includes('TestCase')),
  test: (project) => pythonTest(project, 'python3'),
};
