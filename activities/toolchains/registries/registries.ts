// The registries that the user's own package managers use, as their files and variables name them.
import { accessSync, constants, existsSync, readFileSync, statSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { decode } from '../../base/text/encoding.ts';
import { pick } from '../../sandbox/toolchains.ts';
import { ECOSYSTEMS, type Registry } from '../ecosystems/table.ts';
import { placesOf } from './config-places.ts';
import { tidied } from './logins.ts';

export interface RegistryConfig {
  /** Each file's place under a sandbox's home, and its text without comments. */
  files: { name: string; text: string }[];
  env: Record<string, string>;
}

/** A setting whose value is a secret, in any of the formats that package managers use. */
export const SECRET_SETTING =
  /(?:_auth\w*|AuthIdent|token|password|secret|(?<![a-z])key)["']?[ \t]*[=: ][ \t]*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"',]+))/gi;
export const URLS = /https?:\/\/[^\s"',|\\<>]+|^\/\/[^\s/]+/gm;
const REFERENCE = /(?<=\$\{)\w+/g;
const COMMENT = /^[ \t]*[#;].*/gm;
const AUTHORITIES = /(?<=^\s*(cafile|cert|cainfo|httpsCaFilePath)\s*[=: ]\s*"?)\/[^"\r\n]+/gm;
const CONSTRAINTS = /(?<=^\s*(build-)?constraint\s*[=:]\s*)\/[^\r\n]+/gm;
const CLIENT_CERTIFICATES = /(?<=(certfile|keyfile|client[-_]cert)\s*[=:]\s*"?)\/[^"\r\n]+/g;

export function isFile(path: string): boolean {
  try {
    accessSync(path, constants.R_OK);
    return isAbsolute(path) && statSync(path).isFile();
  } catch {
    // A system-wide file may be for root alone.
    return false;
  }
}

export const ALL_MANAGERS: Registry[] = ECOSYSTEMS.flatMap(({ registry }) => registry ?? []);

/** The managers that a command names, or that the project's files call for. */
export const managersFor = (command: string, repo: string): Registry[] =>
  ECOSYSTEMS.flatMap(({ marks, registry }) =>
    registry && (registry.command.test(command) || marks.some((mark) => existsSync(join(repo, mark))))
      ? [registry]
      : [],
  );

/** `path` is the PATH that chose the toolchains. */
export function registryConfigOf(managers: Registry[], path?: string): RegistryConfig {
  const files = [...new Set(managers.flatMap(({ files }) => files))].flatMap((name) => {
    const original = placesOf(name, path).find(isFile);
    return original ? [{ name, text: tidied(name, decode(readFileSync(original)).replace(COMMENT, '')) }] : [];
  });
  // The user's own files may take a registry or a token from a variable. A repository's files may not ask for one.
  const referenced = files
    .flatMap(({ text }) => text.split('\n'))
    .filter((line) => /registry|:\/\//i.test(line) || line.match(SECRET_SETTING))
    .flatMap((line) => line.match(REFERENCE) ?? []);
  const own = Object.keys(process.env).filter((name) => managers.some(({ variables }) => variables.test(name)));
  return { files, env: pick([...own, ...referenced]) };
}

export const filledIn = (text: string, { env }: RegistryConfig): string =>
  text.replace(/\$\{(\w+)\}/g, (whole, name) => env[name] ?? whole);

export const isReferenced = (variable: string, { files }: RegistryConfig): boolean =>
  files.some(({ text }) => text.match(REFERENCE)?.includes(variable));

export const textsOf = (config: RegistryConfig): string[] => [
  ...config.files.map(({ text }) => filledIn(text, config)),
  ...Object.values(config.env),
];

/** `host:port` for each URL in a text, and for each of npm's `//host/:_authToken` lines. Comments do not count. */
export function hostsIn(text: string): string[] {
  return (text.replace(COMMENT, '').match(URLS) ?? []).flatMap((found) => {
    const address = found.replace(/^\/\//, 'https://');
    if (!URL.canParse(address)) return [];
    const { hostname, port, protocol } = new URL(address);
    return [`${hostname}:${port || (protocol === 'https:' ? 443 : 80)}`];
  });
}

export const configuredHosts = (config: RegistryConfig): string[] => [...new Set(textsOf(config).flatMap(hostsIn))];

const filesNamed = ({ files }: RegistryConfig, pattern: RegExp): string[] =>
  files.flatMap(({ text }) => text.match(pattern) ?? []).filter(isFile);

/** pip's lists of allowed versions. It stops if one is missing. */
export const constraintsOf = (config: RegistryConfig): string[] => filesNamed(config, CONSTRAINTS);

/** The files that hold no secret: certificates that say which servers to trust, and constraints with no URL in them. */
export const publicFilesOf = (config: RegistryConfig): string[] => [
  ...filesNamed(config, AUTHORITIES),
  ...constraintsOf(config).filter((path) => !hostsIn(readFileSync(path, 'utf8')).length),
];

/** The certificates and keys that log the user in. */
export const clientCertificatesOf = (config: RegistryConfig): string[] => [
  ...filesNamed(config, CLIENT_CERTIFICATES),
  ...[config.env.PIP_CLIENT_CERT ?? ''].filter(isFile),
];
