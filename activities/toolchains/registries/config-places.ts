// Where package managers find their configuration on this machine, and how they find its copy in a sandbox's home.
import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import which from 'which';

/** A sandbox shows no system-wide configuration, so each file has a place under the home too. */
export const SYSTEM = {
  npm: '.system/npmrc',
  pip: '.system/etc/pip/pip.conf',
  pipXdg: '.system/xdg/pip/pip.conf',
  uv: '.system/xdg/uv/uv.toml',
};

/** The variables that lead managers to those of the system-wide files that a home has. */
export function pointersInto(home: string): Record<string, string> {
  const has = (name: string): boolean => existsSync(join(home, name));
  const folders = ['.system/xdg', '.system/etc'].filter(has).map((name) => join(home, name));
  return {
    ...(has(SYSTEM.npm) && { npm_config_globalconfig: join(home, SYSTEM.npm) }),
    ...(folders.length > 0 && { XDG_CONFIG_DIRS: folders.join(':') }),
  };
}

/** Where the original of a file may be, the likeliest first. `path` is the PATH that chose the toolchains. */
export function placesOf(name: string, path: string | undefined): string[] {
  const xdg = (file: string): string[] =>
    (process.env.XDG_CONFIG_DIRS || '/etc/xdg').split(':').map((folder) => join(folder, file));
  if (name === SYSTEM.npm) return globalNpmrcs(path);
  if (name === SYSTEM.pip) return ['/etc/pip.conf'];
  if (name === SYSTEM.pipXdg) return xdg('pip/pip.conf');
  if (name === SYSTEM.uv) return [...xdg('uv/uv.toml'), '/etc/uv/uv.toml'];
  // On macOS no variable moves pip's system-wide file, so it takes the weakest of the places in a home.
  if (name === '.pip/pip.conf') return [usersCopyOf(name), '/Library/Application Support/pip/pip.conf'];
  return [usersCopyOf(name)];
}

function usersCopyOf(name: string): string {
  const { env } = process;
  const moved: Record<string, string | undefined> = {
    '.npmrc': npmVariable('userconfig'),
    '.config/pip/pip.conf': env.PIP_CONFIG_FILE,
    '.config/uv/uv.toml': env.UV_CONFIG_FILE,
    '.netrc': env.NETRC,
    '.cargo': env.CARGO_HOME,
    '.gradle': env.GRADLE_USER_HOME,
    '.composer': env.COMPOSER_HOME,
    '.config': env.XDG_CONFIG_HOME,
  };
  const [top = '', ...rest] = name.split('/');
  return moved[name] || join(moved[top] || join(homedir(), top), ...rest);
}

const npmVariable = (name: string): string | undefined =>
  process.env[`npm_config_${name}`] || process.env[`NPM_CONFIG_${name.toUpperCase()}`];

function npmSetting(name: string): string | undefined {
  const file = usersCopyOf('.npmrc');
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const value = npmVariable(name) || new RegExp(`^\\s*${name}\\s*=\\s*"?([^"\\r\\n]+)`, 'm').exec(text)?.[1];
  return value?.trim().replace(/^(~|\$\{HOME\})(?=\/)/, homedir());
}

/** npm reads PREFIX/etc/npmrc. Homebrew's prefix is where node is linked, and Debian's npm reads /etc/npmrc instead. */
function globalNpmrcs(path: string | undefined): string[] {
  const [named, prefix] = [npmSetting('globalconfig'), npmSetting('prefix')];
  if (named) return [named];
  const node = which.sync('node', { path, nothrow: true }) ?? process.execPath;
  const installed = [realpathSync(node), node].map((program) => dirname(dirname(program)));
  const files = (prefix ? [prefix] : installed).map((folder) => join(folder, 'etc/npmrc'));
  return installed.includes('/usr') ? [...files, '/etc/npmrc'] : files;
}
