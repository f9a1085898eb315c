// How each package manager adds a package in two halves: a fetch that runs no script, and an install from its cache.
import { join } from 'node:path';
import { shellWord } from '../../base/text/prose.ts';
import { tolerating } from '../ecosystems/npm-commands.ts';
import { WHEELS } from '../setup/offline.ts';
import { type Files, upFrom } from './files.ts';
import { CARGO_TOML, GO_MOD, type Manifest, PACKAGE_JSON, PYPROJECT, REQUIREMENTS, SPECS } from './manifests.ts';
import { listRequirements } from './requirements.ts';

export interface Order {
  files: Files;
  folder: string;
  /** What to add. With none, the manifests say what is wanted. */
  packages: string[];
  dev: boolean;
  /** What the manifests list beyond the base's, as a requirement is written. */
  listed: string[];
  /** The mission's set-up command. */
  setup: string;
}

export interface Installer {
  spec: RegExp;
  example: string;
  manifests: Manifest[];
  /** Without lock files, it is shown no manifest: it is told on its command line what to fetch. */
  locks: string[];
  /** Source files that it looks for and does not read. */
  placeholders?: RegExp;
  /** Where under HOME it keeps what it fetches. */
  caches: string[];
  fetch(order: Order): string;
  /** Runs with no network. */
  install(order: Order): string;
  /** Does to the manifests what the manager does not. `fetched` are the files in its caches. */
  finish?(order: Order, fetched: string[]): void;
}

const command = (...parts: (string | false | string[])[]): string =>
  parts.flatMap((part) => (Array.isArray(part) ? part.map(shellWord) : part || [])).join(' ');
const nearest = ({ files, folder }: Order, name: string): string | undefined =>
  upFrom(folder)
    .map((above) => join(above, name))
    .find((path) => files.paths.includes(path));

const NODE = { spec: SPECS.node, example: 'name or name@1.2.3', manifests: [PACKAGE_JSON] };
const PYTHON = { spec: SPECS.python, example: 'name or name==1.2.3' };
const NPM_LOCKS = ['package-lock.json', 'npm-shrinkwrap.json'];

/** A package may depend on a git repository, which managers build whatever they are told. They then have no shell. */
const NO_SCRIPTS = 'npm_config_ignore_scripts=true npm_config_script_shell=false YARN_ENABLE_SCRIPTS=false';
const isExact = (spec: string): boolean => /.@\d+\.\d+\.\d+[\w.+-]*$/.test(spec);
const isYarn1 = (order: Order): boolean =>
  !order.files.read(nearest(order, 'yarn.lock') ?? '')?.includes('__metadata:');
const verb = ({ packages }: Order): string => (packages.length ? 'add' : 'install');
const devFlag = ({ packages, dev }: Order, flag: string): string | false => packages.length > 0 && dev && flag;

/** By the ecosystem's name. Of those that share a manifest, the one with no lock file in the project comes last. */
export const INSTALLERS: Record<string, Installer> = {
  pnpm: {
    ...NODE,
    locks: ['pnpm-lock.yaml'],
    caches: ['.local/share/pnpm/store', 'Library/pnpm/store', '.cache/pnpm', 'Library/Caches/pnpm'],
    fetch: (order) =>
      command(
        `${NO_SCRIPTS} npm_config_ignore_workspace_root_check=true pnpm ${verb(order)} --ignore-scripts`,
        !order.packages.length && '--no-frozen-lockfile',
        devFlag(order, '--save-dev'),
        order.packages,
      ),
    install: () => 'pnpm install --offline --frozen-lockfile',
  },
  yarn: {
    ...NODE,
    locks: ['yarn.lock'],
    caches: ['.cache/yarn', 'Library/Caches/Yarn', '.yarn/berry/cache', '.local/share/yarn/berry/cache'],
    fetch: (order) =>
      command(
        `${NO_SCRIPTS} YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn ${verb(order)}`,
        isYarn1(order) ? '--ignore-scripts --ignore-workspace-root-check' : '--mode=skip-build',
        devFlag(order, '--dev'),
        order.packages,
      ),
    install: (order) => `yarn install ${isYarn1(order) ? '--offline --frozen-lockfile' : '--immutable'}`,
  },
  bun: {
    ...NODE,
    locks: ['bun.lock'],
    caches: ['.bun/install/cache'],
    fetch: (order) =>
      command(`${NO_SCRIPTS} bun ${verb(order)} --ignore-scripts`, devFlag(order, '--dev'), order.packages),
    install: () => 'bun install --frozen-lockfile',
  },
  npm: {
    ...NODE,
    locks: NPM_LOCKS,
    caches: ['.npm/_cacache'],
    fetch: (order) =>
      tolerating(
        order.setup,
        command(
          `${NO_SCRIPTS} npm install --ignore-scripts`,
          !NPM_LOCKS.some((name) => nearest(order, name)) && '--no-package-lock',
          order.packages.length > 0 && order.packages.every(isExact) && '--save-exact',
          devFlag(order, '--save-dev'),
          order.packages,
        ),
      ),
    install: ({ setup }) => tolerating(setup, 'npm install --no-save'),
  },
  uv: {
    ...PYTHON,
    manifests: [PYPROJECT],
    locks: ['uv.lock'],
    caches: ['.cache/uv'],
    fetch: (order) =>
      command(
        order.packages.length ? 'uv add --no-sync --no-build' : 'uv lock --no-build',
        devFlag(order, '--dev'),
        order.packages,
        '&& uv sync --frozen --no-build --no-install-workspace',
      ),
    install: () => 'uv sync --frozen --inexact',
  },
  pip: {
    ...PYTHON,
    manifests: [REQUIREMENTS, PYPROJECT],
    locks: [],
    caches: [WHEELS],
    fetch: ({ packages, listed }) =>
      command(
        `python3 -m venv .venv && .venv/bin/pip download --only-binary :all: --dest ~/${WHEELS}`,
        packages.length ? packages : listed,
      ),
    install: ({ listed }) =>
      listed.length ? command('{ [ -d .venv ] || python3 -m venv .venv; } && .venv/bin/pip install', listed) : 'true',
    finish: listRequirements,
  },
  cargo: {
    spec: SPECS.rust,
    example: 'name or name@1.2',
    manifests: [CARGO_TOML],
    locks: ['Cargo.lock'],
    placeholders: /\.rs$/,
    caches: ['.cargo/registry/index', '.cargo/registry/cache', '.cargo/git/db'],
    fetch: (order) =>
      order.packages.length
        ? command('cargo add', devFlag(order, '--dev'), order.packages, '&& cargo fetch')
        : 'cargo fetch',
    install: () => 'cargo fetch',
  },
  go: {
    spec: SPECS.go,
    example: 'example.com/module or example.com/module@v1.2.3',
    manifests: [GO_MOD],
    locks: ['go.sum'],
    caches: ['go/pkg/mod/cache/download'],
    fetch: ({ packages }) =>
      packages.length ? command('go get', packages, '&& go mod download') : 'go mod download all',
    install: () => 'go mod download',
    // Go saw none of the coder's imports, and so took what was asked for to be indirect.
    finish({ files, folder, packages }) {
      const path = join(folder, 'go.mod');
      const isAsked = (module: string): boolean =>
        packages.some((spec) => `${spec.split('@')[0]}/`.startsWith(`${module}/`));
      const direct = (line: string, module: string, version: string): string =>
        isAsked(module) ? `${module} ${version}` : line;
      files.write(path, (files.read(path) ?? '').replace(/(\S+) (v\S+) \/\/ indirect/g, direct));
    },
  },
};
