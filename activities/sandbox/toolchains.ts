// Which parts of the machine a user's toolchains need. Credentials and work sit beside them, so parents stay hidden.
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { isWithin } from '../base/paths.ts';
import { userHome } from '../base/settings/home.ts';
import { entriesOf, existing, linksTo, personalFolders } from './paths.ts';
import { workIn } from './private-files.ts';
import { PREFIX_PARTS } from './system.ts';

/** What else an installation runs from, by a name in it that shows what kind it is. */
const COMPANIONS: Record<string, string[]> = {
  'pyvenv.cfg': ['pyvenv.cfg'],
  shims: ['shims', 'versions', 'version', 'plugins', 'pyenv.d', 'rbenv.d', 'installs'], // pyenv, rbenv, asdf
  'conda-meta': ['share', 'ssl', 'go'],
  'bin/volta-shim': ['tools'],
  Cellar: ['Cellar', 'opt', 'share', 'Frameworks', 'etc/ca-certificates', 'etc/openssl@3'], // Homebrew
  'pkg/tool': ['pkg', 'src', 'go.env', 'VERSION'], // Go
  'bin/javac': ['conf', 'jmods', 'jre', 'release'],
  'bin/m2.conf': ['boot', 'conf/logging'], // Maven
  'bin/nvcc': ['nvvm', 'targets'],
};

/** Every sandbox has these, so their thousands of programs need no looking into. */
const SYSTEM = /^(\/usr)?\/(s?bin|lib\w*|share)(\/|$)/;

/** Packages in these folders run from each other, so one is shown whole once a program comes from it. */
const STORES = ['/nix/store', '/gnu/store', '/snap'];

/** Variables that choose a toolchain or its certificates. None holds a secret. */
const VARIABLES = [
  ...['PATH', 'LANG', 'LC_ALL', 'LC_CTYPE', 'TZ', 'USER', 'LOGNAME'],
  ...['PYENV_ROOT', 'PYENV_VERSION', 'RBENV_ROOT', 'RBENV_VERSION', 'RUSTUP_HOME', 'RUSTUP_TOOLCHAIN'],
  'DOTNET_ROOT',
  ...['GOROOT', 'JAVA_HOME', 'VOLTA_HOME', 'ASDF_DATA_DIR', 'UV_PYTHON_INSTALL_DIR', 'SDKROOT', 'DEVELOPER_DIR'],
  'PLAYWRIGHT_BROWSERS_PATH',
];
const CERTIFICATES = [
  ...['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'],
  ...['PIP_CERT', 'CARGO_HTTP_CAINFO', 'GIT_SSL_CAINFO', 'NIX_SSL_CERT_FILE'],
];
/** Those that name something which is needed whole. */
const SHOWN_WHOLE = [
  'RUSTUP_HOME',
  'GOROOT',
  'JAVA_HOME',
  'BISHOP_GRADLES',
  'BISHOP_MAVENS',
  'DOTNET_ROOT',
  'UV_PYTHON_INSTALL_DIR',
  'SDKROOT',
  'DEVELOPER_DIR',
  'PLAYWRIGHT_BROWSERS_PATH',
  ...CERTIFICATES,
];

/** Toolchains that look under HOME unless told otherwise. In the sandbox, HOME is the mission's own. */
const USUAL_PLACES = {
  RUSTUP_HOME: '.rustup',
  PYENV_ROOT: '.pyenv',
  RBENV_ROOT: '.rbenv',
  VOLTA_HOME: '.volta',
  ASDF_DATA_DIR: '.asdf',
  UV_PYTHON_INSTALL_DIR: '.local/share/uv/python',
  PLAYWRIGHT_BROWSERS_PATH: `${process.platform === 'darwin' ? 'Library/Caches' : '.cache'}/ms-playwright`,
  // What gradlew and mvnw have downloaded. Only Bishop's own commands read these two.
  BISHOP_GRADLES: '.gradle/wrapper/dists',
  BISHOP_MAVENS: '.m2/wrapper/dists',
};

export function pick(names: string[], from: NodeJS.ProcessEnv = process.env): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (from[name] === undefined ? [] : [[name, from[name]]])));
}

/** The toolchains of this process's shell. One that PATH takes from another home is looked for in that home. */
export function toolchainVariables(): Record<string, string> {
  const onPath = (process.env.PATH ?? '').split(':');
  const homes = [userHome(), ...onPath.flatMap((folder) => /^\/.*?(?=\/\.\w+\/(?:bin|shims)\/?$)/.exec(folder) ?? [])];
  const usual = Object.entries(USUAL_PLACES).map(([name, folder]) => [
    name,
    homes.map((home) => join(home, folder)).find(existsSync),
  ]);
  return { ...Object.fromEntries(usual.filter(([, path]) => path)), ...pick([...VARIABLES, ...CERTIFICATES]) };
}

function isProgram(path: string): boolean {
  const stats = existsSync(path) && statSync(path);
  return !!stats && stats.isFile() && (stats.mode & 0o111) > 0;
}

/** The links in a folder that lead to programs. */
function programLinksIn(folder: string): string[] {
  try {
    const links = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink());
    return links.map(({ name }) => join(folder, name)).filter(isProgram);
  } catch {
    // PATH may name a file, or a folder that this user cannot list.
    return [];
  }
}

/** A snap's launcher needs snapd, which no sandbox can reach, so its programs are run from where they lie. */
const withoutSnapd = (folder: string): string[] =>
  folder === '/snap/bin'
    ? entriesOf(folder).map((path) => `/snap/${basename(path).split('.')[0]}/current/bin`)
    : [folder];

/** A folder named `share` may as well hold people's files, and in ~/.local it holds their keys. */
const belongsToPrograms = (share: string): boolean =>
  !share.endsWith('/.local/share') &&
  entriesOf(share, /^(man|doc|info|aclocal|pkgconfig|terminfo|jupyter)$/).length > 0;

export interface Toolchains {
  env: Record<string, string>;
  readable: string[];
  /** What lies in those and is no toolchain, and the links that lead to them. 0.1.0 stored neither. */
  hidden?: string[];
  links?: string[];
}

/** `forbidden` folders, the user's checkout and Bishop's home, give up nothing. */
export function exposeToolchains(variables: Record<string, string>, forbidden: string[]): Required<Toolchains> {
  const neverWhole = [...personalFolders(), ...forbidden, '/usr/local', '/usr/src', '/opt', '/srv', '/mnt', '/etc'];
  const isForbidden = (path: string): boolean => forbidden.some((folder) => isWithin(folder, path));
  const canExpose = (path: string): boolean =>
    !isForbidden(path) &&
    // Somebody else's home is no more a toolchain than the user's own.
    !['/home', '/Users'].includes(dirname(path)) &&
    !neverWhole.some((folder) => isWithin(path, folder));
  const isBin = (folder: string): boolean => /^(s?bin|condabin|shims)$/.test(basename(folder));
  const installationOf = (folder: string): string[] => {
    const prefix = dirname(folder);
    const store = STORES.find((store) => isWithin(store, folder));
    if (store) return [store];
    // Homebrew on an Intel Mac, and a prefix in /opt itself, have their parts in folders that are never shown whole.
    if (!isBin(folder) || !(canExpose(prefix) || ['/usr/local', '/opt'].includes(prefix))) return [folder];
    const kinds = Object.entries(COMPANIONS).filter(([sign]) => existsSync(join(prefix, sign)));
    const parts = entriesOf(prefix, PREFIX_PARTS).filter(
      (path) => basename(path) !== 'share' || belongsToPrograms(path),
    );
    return [folder, ...parts, ...kinds.flatMap(([, names]) => names.map((name) => join(prefix, name)))];
  };

  // npx puts its own project's node_modules on PATH, and those are no toolchain of the user's.
  const folders = existing((variables.PATH ?? '').split(':').filter(isAbsolute).flatMap(withoutSnapd)).filter(
    (folder) => !isForbidden(folder) && !folder.includes('/node_modules/'),
  );
  const linked = [process.execPath, ...folders.flatMap(programLinksIn)];
  const outside = linked.filter((link) => !SYSTEM.test(realpathSync.native(link)));
  const programs = existing(outside).filter(canExpose);
  // An application in /opt, such as Chrome, keeps all that it needs beside its program.
  const homes = programs.map(dirname).filter((folder) => isBin(folder) || isWithin('/opt', folder));
  const programFolders = [...new Set([...folders, ...homes])];
  const named = Object.values(pick(SHOWN_WHOLE, variables));
  const wanted = [...programFolders.flatMap(installationOf), ...programs, ...named];
  const readable = existing(wanted).filter(canExpose);
  // pyenv's plugins are checkouts, and it needs them.
  const searched = readable.filter((path) => !SYSTEM.test(path) && basename(path) !== 'plugins');
  return {
    env: { ...variables, PATH: folders.join(':') },
    readable,
    hidden: searched.flatMap(workIn).filter((path) => !readable.includes(path)),
    links: [...new Set([...outside, ...wanted].flatMap(linksTo))],
  };
}
