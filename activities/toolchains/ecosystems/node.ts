// JavaScript and TypeScript.

import { TASK_RUNNERS, tasksAsChecks } from '../detection/tasks.ts';
import { firstText, manifestOf, type Project } from '../project.ts';
import { SYSTEM } from '../registries/config-places.ts';
import type { Ecosystem } from './ecosystem.ts';
import { npmSetup, npmTest } from './npm-commands.ts';

const NODE_REGISTRY = {
  files: ['.npmrc', '.yarnrc', '.yarnrc.yml', '.config/pnpm/rc', 'Library/Preferences/pnpm/rc', SYSTEM.npm],
  privateByDefault: true,
  variables:
    /^(npm_config_(registry|cafile|_auth.*|\/\/.*|@.*)|yarn_(registry|npm_.*)|corepack_(npm_.*|integrity_keys))$/i,
};
/** Yarn's default registry is not npm's, and a project that pins Yarn may be the only place that has it. */
const ANY_YARN =
  'PATH=$PATH:$PWD/bin; command -v yarn || npm install --silent --ignore-scripts --global --prefix . yarn';
const DENO_FILES = TASK_RUNNERS.deno.files;
const TEST_SCRIPTS = ['test', 'test:unit', 'test:ci', 'tests'];

const hasWorkspaces = (project: Project): boolean =>
  !!manifestOf(project, 'package.json').workspaces || /^packages:/m.test(project.text('pnpm-workspace.yaml'));

function pinOf(project: Project, manager: string): string | undefined {
  const { packageManager, devEngines } = manifestOf(project, 'package.json');
  const { name, version } = Object(Object(devEngines).packageManager);
  const pin = `${packageManager ?? `${name}@${version}`}`;
  return new RegExp(`^${manager}@([~^]?\\d+\\.\\d+\\.\\d+(-[\\w.]+)?)`).exec(pin)?.[1];
}

const isLaterYarn = (project: Project): boolean =>
  project.has('.yarnrc.yml') || !/^[~^]?1\./.test(pinOf(project, 'yarn') ?? '1.');

/**
 * Corepack ignores the user's registry settings, and newer Nodes lack it. So npm fetches the version that
 * package.json pins, into a folder that is first on the sandbox's PATH.
 */
function pinned(project: Project, manager: string, install: string): string {
  const version = pinOf(project, manager);
  const name = manager === 'yarn' && isLaterYarn(project) ? '@yarnpkg/cli-dist' : manager;
  return version ? `npm install --global --prefix ~/.pinned ${name}@${version} && ${install}` : install;
}

function testScript(project: Project, manifest: string = 'package.json'): string | undefined {
  const scripts = Object(manifestOf(project, manifest).scripts);
  const runsOnce = (script: unknown): boolean =>
    typeof script === 'string' && !/no test specified|--watch(All)?( |$)/.test(script);
  return TEST_SCRIPTS.find((name) => runsOnce(scripts[name]));
}

/** `everyMember` runs the tests of each package in a workspace. */
function scripts(manager: string, everyMember: (project: Project) => string): Omit<Ecosystem, 'name' | 'marks'> {
  const membersHaveTests = (project: Project): boolean =>
    hasWorkspaces(project) &&
    project.files.some((path) => path.endsWith('/package.json') && testScript(project, path) === 'test');
  return {
    language: 'node',
    hasMembers: hasWorkspaces,
    membersRunAlone: true,
    recognises: (project) => !!pinOf(project, manager),
    test(project: Project): string | undefined {
      const script = testScript(project);
      if (!script) return membersHaveTests(project) ? everyMember(project) : undefined;
      if (script === 'test' && manager === 'npm') return hasWorkspaces(project) ? 'npm test' : npmTest(project);
      // `bun test` is Bun's own runner, and not the script.
      return script === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${script}`;
    },
    checks: (project) => tasksAsChecks(TASK_RUNNERS.node, project, `${manager} run`),
  };
}

function yarnInstall(project: Project): string {
  if (!project.has('yarn.lock')) return `yarn install ${isLaterYarn(project) ? '--no-immutable' : '--no-lockfile'}`;
  return `yarn install ${isLaterYarn(project) ? '--immutable' : '--frozen-lockfile'}`;
}

const hasTestFiles = ({ files }: Project): boolean =>
  files.some((path) => /(^|[/._])(test|spec)\.[cm]?[jt]sx?$/.test(path));
const NPM_MEMBERS = 'npm test --workspaces --if-present';
const bunScripts = scripts('bun', () => "bun run --filter '*' test");

export const NODE: Ecosystem[] = [
  {
    name: 'pnpm',
    marks: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
    ...scripts('pnpm', () => 'pnpm --recursive --no-bail test'),
    setup: (project) =>
      pinned(project, 'pnpm', `pnpm install ${project.has('pnpm-lock.yaml') ? '--frozen-lockfile' : '--no-lockfile'}`),
    registry: { ...NODE_REGISTRY, command: /\bpnpm\b/, probe: 'npm config get registry; pnpm config get registry' },
  },
  {
    name: 'yarn',
    marks: ['yarn.lock'],
    // Yarn 1 fails on a member that has no such script.
    ...scripts('yarn', (project) => (isLaterYarn(project) ? 'yarn workspaces foreach --all run test' : NPM_MEMBERS)),
    setup: (project) => pinned(project, 'yarn', yarnInstall(project)),
    registry: {
      ...NODE_REGISTRY,
      command: /\byarn\b/,
      probe: `npm config get registry; ${ANY_YARN}; yarn config get registry; yarn config get npmRegistryServer`,
    },
  },
  {
    name: 'bun',
    marks: ['bun.lock', 'bun.lockb'],
    ...bunScripts,
    recognises: (project) => !!pinOf(project, 'bun') || (project.has('bunfig.toml') && project.has('package.json')),
    setup: (project) => pinned(project, 'bun', 'bun install --frozen-lockfile'),
    test: (project) => bunScripts.test(project) ?? (hasTestFiles(project) ? 'bun test' : undefined),
    registry: {
      ...NODE_REGISTRY,
      command: /\bbunx?\b/,
      files: ['.npmrc', '.bunfig.toml'],
      variables: new RegExp(`${NODE_REGISTRY.variables.source}|^BUN_CONFIG_(REGISTRY|TOKEN)$`, 'i'),
      probe: `echo {} > package.json; bun add --silent --dry-run --no-cache is-number`,
    },
  },
  {
    name: 'deno',
    language: 'node',
    marks: [],
    // Many npm packages have a deno.json only to be published for Deno too.
    recognises: (project) => DENO_FILES.some(project.has) && !project.has('package-lock.json') && !testScript(project),
    hasMembers: (project) => firstText(project, DENO_FILES).includes('"workspace"'),
    membersRunAlone: true,
    // Imports by URL are listed nowhere but in the code.
    setup: (project) => `deno install${hasTestFiles(project) ? ' && deno test --no-run --no-check' : ''}`,
    test(project: Project): string | undefined {
      if (TASK_RUNNERS.deno.tasks(project).has('test')) return 'deno task test';
      return hasTestFiles(project) ? 'deno test --allow-all' : undefined;
    },
    checks: (project, practice) => ({
      lint: practice.includes('deno lint') && 'deno lint',
      format: practice.includes('deno fmt') && 'deno fmt --check',
      ...tasksAsChecks(TASK_RUNNERS.deno, project, 'deno task'),
    }),
    registry: {
      ...NODE_REGISTRY,
      command: /\bdeno\b/,
      files: ['.npmrc'],
      variables: /^(NPM_CONFIG_REGISTRY|JSR_URL)$/,
      probe: 'deno cache --quiet npm:is-number & deno cache --quiet jsr:@std/bytes; wait',
    },
  },
  {
    name: 'npm',
    marks: ['package.json'],
    ...scripts('npm', () => NPM_MEMBERS),
    setup: npmSetup,
    registry: { ...NODE_REGISTRY, command: /\bnp[mx]\b/, probe: 'npm config get registry' },
  },
];
