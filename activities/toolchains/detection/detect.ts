// The commands that set a repository up, test it and check it, when nobody has named them.
import { posix } from 'node:path';
import { BUILD, MORE_TESTS } from '../../../workflows/check-names.ts';
import { shellWord } from '../../base/text/prose.ts';
import { inFolder, type Project } from '../project.ts';
import { type App, findApps } from './apps.ts';
import { isHarmless } from './harm.ts';
import { commandsRunBy } from './unfolding.ts';

export interface Commands {
  setup?: string;
  test?: string;
  checks?: Record<string, string>;
  /** Where the app is, if not at the top of the repository. */
  folder?: string;
}

const HOOK_SCRIPT = /^\.(husky|githooks)\/pre-(commit|push)$/;
const PRACTICE =
  /^(\.github\/workflows\/[^/]+|\.gitlab-ci\.yml|\.pre-commit-config\.ya?ml|\.?lefthook\.ya?ml|tox\.ini|noxfile\.py)$/;
const HOOK_CHECKS = /^(tsc|eslint|prettier|biome|stylelint) [^$]*$/;
/** A build would rewrite these. */
const COMMITTED_BUILD = /^(dist|out)\/|^(build\/)?[^/]*\.min\.js$/;

const within = (folder: string, command: string): string =>
  folder ? `(cd ${shellWord(folder.replace(/^-/, './-'))} && ${command})` : command;

const textsIn = ({ files, text }: Project, paths: RegExp): string =>
  files
    .filter((path) => paths.test(path))
    .map(text)
    .join('\n');

const practiceIn = (repository: Project): string =>
  `${textsIn(repository, HOOK_SCRIPT)}\n${textsIn(repository, PRACTICE)}`;

/** `test` is the user's own command, which takes the place of all that would be detected. */
export function detectCommands(repository: Project, given: { folder?: string; test?: string } = {}): Commands {
  const apps = findApps(repository, posix.join('/', given.folder ?? '').replace(/^\/|\/$/g, ''));
  const setups = apps
    .filter(({ ecosystem, test }) => test || !ecosystem.fallback)
    .flatMap(({ ecosystem, root }) => {
      const command = ecosystem.setup?.(inFolder(repository, root), practiceIn(repository));
      return command ? [within(root, command)] : [];
    });

  // Each language's tests are a check of their own, so that one failing does not hide another.
  const tested = apps.flatMap((app) => (app.test ? [{ ...app, test: within(app.folder, app.test) }] : []));
  const [first, ...others] = given.test === undefined ? tested : [];
  const checks = new Map(
    others.map(({ folder, ecosystem, test }) => [nameFor(MORE_TESTS, folder, ecosystem.name), test]),
  );
  const test = given.test ?? first?.test;
  addChecks(checks, repository, apps, test ?? '');

  const folders = new Set((tested.length ? tested : apps).map(({ folder }) => folder));
  return {
    setup: [...new Set(setups)].join(' && ') || undefined,
    test,
    checks: checks.size ? Object.fromEntries(checks) : undefined,
    folder: (folders.size === 1 && [...folders][0]) || undefined,
  };
}

const nameFor = (...parts: string[]): string =>
  parts
    .filter(Boolean)
    .join(':')
    .replace(/[^\w:.-]/g, '-');

/** Adds each app's harmless checks, unless the tests or an earlier check already run them. */
function addChecks(checks: Map<string, string>, repository: Project, apps: App[], test: string): void {
  const hooks = textsIn(repository, HOOK_SCRIPT);
  const practice = practiceIn(repository);
  const stepsOf = (command: string): string[] => commandsRunBy(command, repository);
  const ranIn = new Map<string, string[]>();

  for (const { ecosystem, folder, test: ownTest } of apps) {
    const project = inFolder(repository, folder);
    const isTested = (command: string): boolean => !folder || command.includes(folder);
    const ran = ranIn.getOrInsertComputed(folder, () => [test, ...checks.values()].filter(isTested).flatMap(stepsOf));
    const fromHooks = ecosystem.language === 'node' && !folder ? checksIn(stepsOf(hooks)) : [];
    const compile = (!test || ownTest) && !checks.has(BUILD) && ecosystem.compile?.(project);
    const found = { ...(compile && { [BUILD]: compile }), ...ecosystem.checks?.(project, practice) };
    for (const [name, command] of [...Object.entries(found), ...fromHooks]) {
      if (!command) continue;
      const steps = commandsRunBy(command, project);
      const repeatsTests = steps.includes(commandsRunBy(ownTest ?? test, project).at(-1) ?? '');
      const isNew = steps.some((step) => !ran.some((earlier) => sameWork(earlier, step)));
      const rebuilds = name === BUILD && project.files.some((path) => COMMITTED_BUILD.test(path));
      if (!isNew || repeatsTests || rebuilds || !isHarmless(steps, project)) continue;
      ran.push(...steps);
      checks.set(checks.has(name) ? nameFor(name, folder, ecosystem.name) : name, within(folder, command));
    }
  }
}

/** Linters that a hook runs on the whole project, with no script of their own. */
const checksIn = (steps: string[]): [string, string][] =>
  steps.filter((step) => HOOK_CHECKS.test(step)).map((step) => [step.split(' ')[0] ?? '', `node_modules/.bin/${step}`]);

/** Python's and Go's tools do one job whatever their arguments, so the project's own way of calling them stands. */
function sameWork(one: string, other: string): boolean {
  const job = (step: string): string => {
    const bare = step.replace(/^(\S*bin\/)?(python3? -m )?/, '');
    return /^(ruff \w+|flake8|black|mypy|cargo (clippy|fmt)|go vet|gofmt)\b/.exec(bare)?.[0] ?? bare;
  };
  return job(one) === job(other);
}
