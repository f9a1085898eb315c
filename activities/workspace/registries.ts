// The registries that the user's own package managers use, and the tokens that go with them.
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { pick } from '../sandbox/toolchains.ts';
import { ECOSYSTEMS } from './ecosystems.ts';

export interface RegistryConfig {
  /** Each file's place under a home, its real path, and its text. */
  files: { name: string; path: string; text: string }[];
  env: Record<string, string>;
  probes: string[];
}

/** A setting whose value is a secret, in any of the formats that package managers use. */
const SECRET_SETTING = /(?:_auth\w*|AuthIdent|token|password)["']?[ \t]*[=: ][ \t]*["']?([^\s"',]+)/gi;
const SECRET_VARIABLE = /auth|token|password/i;
const URL_CREDENTIALS = /(?<=:\/\/)([^\s/@:]+)(?::([^\s/@]*))?@/g;
/** Files that hold nothing but credentials. */
const CREDENTIALS_FILE = /(credentials(\.toml)?|auth\.json|\.netrc)$/;

/** The configuration of each manager that the set-up command names, or that the project's files call for. */
export function registryConfigFor(setup: string, repo: string): RegistryConfig {
  const used = ECOSYSTEMS.flatMap(({ marks, registry }) =>
    registry && (registry.command.test(setup) || marks.some((mark) => existsSync(join(repo, mark)))) ? [registry] : [],
  );
  const files = [...new Set(used.flatMap(({ files }) => files))].flatMap((name) => {
    const path = usersCopyOf(name);
    return existsSync(path) ? [{ name, path, text: readFileSync(path, 'utf8') }] : [];
  });
  // The user's own files may take a token from a variable. A repository's files may not ask for one.
  const referenced = files.flatMap(({ text }) => text.match(/(?<=\$\{)\w+/g) ?? []);
  const own = Object.keys(process.env).filter((name) => used.some(({ variables }) => variables.test(name)));
  return { files, env: pick([...own, ...referenced]), probes: [...new Set(used.map(({ probe }) => probe))] };
}

function usersCopyOf(name: string): string {
  const { CARGO_HOME, XDG_CONFIG_HOME, NPM_CONFIG_USERCONFIG } = process.env;
  const moved = { '.cargo': CARGO_HOME, '.config': XDG_CONFIG_HOME, '.npmrc': NPM_CONFIG_USERCONFIG };
  const [top = '', ...rest] = name.split('/');
  return join(moved[top as keyof typeof moved] || join(homedir(), top), ...rest);
}

/** `host:port` for each URL in a text, and for each of npm's `//host/:_authToken` lines. Comments do not count. */
export function hostsIn(text: string): string[] {
  const urls = text.replace(/^\s*[#;].*/gm, '').match(/https?:\/\/[^\s"',\\]+|^\/\/[^\s/]+/gm) ?? [];
  return urls.flatMap((found) => {
    const address = found.replace(/^\/\//, 'https://');
    if (!URL.canParse(address)) return [];
    const { hostname, port, protocol } = new URL(address);
    return [`${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  });
}

export function configuredHosts({ files, env }: RegistryConfig): string[] {
  return [...files.map(({ text }) => text), ...Object.values(env)].flatMap(hostsIn);
}

/** The files that the configuration points at, such as a certificate. */
export function configuredPaths({ files, env }: RegistryConfig): string[] {
  const certificates = files.flatMap(
    ({ text }) => text.match(/(?<=^\s*(cafile|cert|cainfo)\s*=\s*"?)\/[^"\r\n]+/gm) ?? [],
  );
  return [...files.map(({ path }) => path), ...certificates, ...Object.values(env).filter(isAbsolute)];
}

export function secretsIn({ files, env }: RegistryConfig): string[] {
  const texts = [...files.map(({ text }) => text), ...Object.values(env)];
  const secrets = [
    ...texts.flatMap((text) => [...text.matchAll(SECRET_SETTING)].map(([, value]) => value)),
    ...texts.flatMap((text) => [...text.matchAll(URL_CREDENTIALS)].map(([, user, password]) => password ?? user)),
    // Composer's auth.json keeps tokens under host names.
    ...texts.flatMap((text) =>
      text.trimStart().startsWith('{') ? (text.match(/(?<=: *")[\w+=.-]{16,}(?=")/g) ?? []) : [],
    ),
    ...Object.entries(env).map(([name, value]) => (isSecretVariable(name, files) ? value : undefined)),
  ];
  return [...new Set(secrets)].filter(
    (secret): secret is string => !!secret && secret.length >= 4 && !secret.startsWith('${'),
  );
}

const isSecretVariable = (name: string, files: RegistryConfig['files']): boolean =>
  SECRET_VARIABLE.test(name) || files.some(({ text }) => text.includes(`\${${name}}`));

/** The same configuration with no token in it, for coders. */
export function withoutSecrets({ files, env }: RegistryConfig): Pick<RegistryConfig, 'files' | 'env'> {
  const clean = (text: string): string =>
    text
      .split('\n')
      .filter((line) => !line.match(SECRET_SETTING) && !line.includes('${'))
      .join('\n')
      .replace(URL_CREDENTIALS, '');
  const harmless = Object.entries(env).filter(([name, value]) => !isSecretVariable(name, files) && !isAbsolute(value));
  return {
    files: files
      .filter(({ name }) => !CREDENTIALS_FILE.test(name))
      .map((file) => ({ ...file, text: clean(file.text) })),
    env: Object.fromEntries(harmless.map(([name, value]) => [name, value.replace(URL_CREDENTIALS, '')])),
  };
}
