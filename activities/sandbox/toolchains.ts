// Which parts of the hidden folders a user's toolchains need. Credentials sit beside them, so parents stay hidden.
import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { isWithin } from '../paths.ts';

/** What a `bin` or `shims` folder runs from, by its name beside that folder. */
const COMPANIONS = [
  ...['lib', 'lib64', 'libexec', 'include', 'ssl', 'pyvenv.cfg'], // an install prefix: nvm, conda, a venv
  ...['bin', 'versions', 'version', 'plugins', 'pyenv.d', 'rbenv.d', 'installs', 'tools'], // pyenv, rbenv, asdf, volta
  ...['pkg/tool', 'pkg/include', 'go.env', 'VERSION', 'conf', 'jmods', 'release'], // Go, a JDK
];

/** Variables that choose a toolchain or its certificates. None holds a secret. */
const VARIABLES = [
  ...['PATH', 'LANG', 'LC_ALL', 'LC_CTYPE', 'TZ', 'USER', 'LOGNAME'],
  ...['PYENV_ROOT', 'PYENV_VERSION', 'RBENV_ROOT', 'RBENV_VERSION', 'RUSTUP_HOME', 'RUSTUP_TOOLCHAIN'],
  ...['GOROOT', 'JAVA_HOME', 'VOLTA_HOME', 'ASDF_DATA_DIR', 'UV_PYTHON_INSTALL_DIR', 'SDKROOT', 'DEVELOPER_DIR'],
];
const CERTIFICATES = ['SSL_CERT_FILE', 'SSL_CERT_DIR', 'NODE_EXTRA_CA_CERTS', 'REQUESTS_CA_BUNDLE', 'CURL_CA_BUNDLE'];

/** Toolchains that look under HOME unless told otherwise. In the sandbox, HOME is the mission's own. */
const USUAL_PLACES = {
  RUSTUP_HOME: '.rustup',
  PYENV_ROOT: '.pyenv',
  RBENV_ROOT: '.rbenv',
  VOLTA_HOME: '.volta',
  ASDF_DATA_DIR: '.asdf',
};

export function pick(names: string[], from: NodeJS.ProcessEnv = process.env): Record<string, string> {
  return Object.fromEntries(names.flatMap((name) => (from[name] === undefined ? [] : [[name, from[name]]])));
}

/** The toolchains of this process's shell. */
export function toolchainVariables(): Record<string, string> {
  const usual = Object.entries(USUAL_PLACES).map(([name, folder]) => [name, join(homedir(), folder)] as const);
  return {
    ...Object.fromEntries(usual.filter(([, path]) => existsSync(path))),
    ...pick([...VARIABLES, ...CERTIFICATES]),
  };
}

export interface Toolchains {
  env: Record<string, string>;
  readable: string[];
}

/** `hidden` folders give up their toolchains. `forbidden` ones, the user's checkout and Bishop's home, give up nothing. */
export function exposeToolchains(variables: Record<string, string>, hidden: string[], forbidden: string[]): Toolchains {
  const real = (paths: (string | undefined)[]): string[] =>
    paths.flatMap((path) => (path && existsSync(path) ? [realpathSync(path)] : []));
  const isForbidden = (path: string): boolean => forbidden.some((folder) => isWithin(folder, path));
  const canExpose = (path: string): boolean =>
    hidden.some((folder) => isWithin(folder, path)) &&
    !isForbidden(path) &&
    ![...hidden, ...forbidden].some((folder) => isWithin(path, folder));
  const withCompanions = (folder: string): string[] => {
    const prefix = dirname(folder);
    if (!['bin', 'shims'].includes(basename(folder)) || !canExpose(prefix)) return [folder];
    const goSource = existsSync(join(prefix, 'pkg/tool')) ? ['src'] : [];
    return [folder, ...[...COMPANIONS, ...goSource].map((name) => join(prefix, name))];
  };

  // npx puts its own project's node_modules on PATH, and those are no toolchain of the user's.
  const folders = real((variables.PATH ?? '').split(':').filter(isAbsolute)).filter(
    (folder) => !isForbidden(folder) && !folder.includes('/node_modules/'),
  );
  const linked = folders.filter(canExpose).flatMap((folder) => {
    const links = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink());
    return real(links.map(({ name }) => join(folder, name)));
  });
  const programs = [process.execPath, ...linked].flatMap((path) =>
    basename(dirname(path)) === 'bin' ? withCompanions(dirname(path)) : [path],
  );
  const named = Object.values(
    pick(['RUSTUP_HOME', 'GOROOT', 'JAVA_HOME', 'UV_PYTHON_INSTALL_DIR', ...CERTIFICATES], variables),
  );
  const wanted = real([...new Set([...folders.flatMap(withCompanions), ...programs, ...named])]).filter(canExpose);
  const readable = [...new Set(wanted)].filter(
    (path) => !wanted.some((other) => other !== path && isWithin(other, path)),
  );
  return { env: { ...variables, PATH: [...new Set(folders)].join(':') }, readable };
}
