// Finds the tokens in a registry configuration, and takes them out.
import { unescape as percentDecoded } from 'node:querystring';
import { hasShapedLogins, loginSecretsIn, withLoginsFor } from './logins.ts';
import { filledIn, isFile, isReferenced, type RegistryConfig, SECRET_SETTING, textsOf, URLS } from './registries.ts';

const SECRET_VARIABLE = /auth|token|password|secret|_key$/i;
/** A user's name may be empty or an e-mail address, and a proxy's URL may have no scheme. */
const URL_CREDENTIALS = /(?<=:\/\/|proxy["']?[\s=:]{1,20}["']?(?![\s"'=:]))([^\s/:]*)(?::([^\s/]*))?@/gi;
/** Composer keeps tokens under host names. */
const JSON_TOKEN = /(?<="[\w-]+\.[\w.:-]+"\s*:\s*")[\w+=.-]+(?=")/g;
/** Files that hold nothing but credentials, or code that may hold them anywhere. */
const CREDENTIALS_FILE = /(credentials(\.toml)?|auth\.(json|toml)|\.netrc|init\.gradle(\.kts)?)$/;

/** In a path or a query, what comes after one of these is a token. */
const TOKEN_FOLLOWS = /^(t|auth|priv|sig|\w*(token|key))$/i;
/** The parts of a name that a person chose. */
const WORDS = [
  /^([A-Z]?[a-z]{1,15}|[A-Z]{1,4}|PyPI)\d{0,4}$/, // releases, NPM, cu118
  /^[A-Za-z][a-z]{1,12}([A-Z][a-z]{2,12}){1,3}\d?$/, // MySharedFeed
  /^\d{0,6}$/,
];
const UNLIKE_A_WORD = /[^aeiouy\d]{7}|^(token|secret|[a-f\d]{8,})$/i;
const SHORTEST_TOKEN = 8;

/** A token has no one shape, so whatever does not read as a name or a project's number is taken for one. */
function isToken(segment: string, before: string = ''): boolean {
  if (segment.length < SHORTEST_TOKEN || segment.includes('${')) return false;
  if (TOKEN_FOLLOWS.test(before)) return true;
  if (/^\d{1,10}$/.test(segment)) return false;
  const parts = percentDecoded(segment).split(/[-_.+@~ ]/);
  return parts.some((part) => !WORDS.some((word) => word.test(part)) || UNLIKE_A_WORD.test(part));
}

/** The tokens in the paths and queries of a text's URLs. */
const pathTokensIn = (text: string): string[] =>
  (text.match(URLS) ?? []).flatMap((url) => {
    const [path = '', query = ''] = url.split('?');
    const segments = path.split('/').slice(3);
    const inQuery = [...query.matchAll(/([^&=]+)=([^&]+)/g)].flatMap(([, key = '', value = '']) =>
      TOKEN_FOLLOWS.test(key) || isToken(value) ? [value] : [],
    );
    return [...segments.filter((segment, i) => isToken(segment, segments[i - 1])), ...inQuery];
  });

/** Each secret, in the forms in which a package manager may write it down, the longest first. */
export function secretsIn(config: RegistryConfig): string[] {
  const settingsIn = (text: string): string[] =>
    [...text.matchAll(SECRET_SETTING)].map(([, ...quotings]) => quotings.find(Boolean) ?? '');
  const written = textsOf(config).flatMap((text) => [
    // In XML, `key=` names a setting.
    ...(text.trimStart().startsWith('<') ? [] : settingsIn(text)),
    ...[...text.matchAll(URL_CREDENTIALS)].flatMap(([, user = '', password = '']) => [
      password || user,
      Buffer.from(`${user}:${password}`).toString('base64'),
    ]),
    ...pathTokensIn(text),
    ...(text.trimStart().startsWith('{') ? (text.match(JSON_TOKEN) ?? []) : []),
  ]);
  const unfilled = config.files.flatMap(({ text }) => settingsIn(text));
  const variables = Object.entries(config.env).flatMap(([name, value]) =>
    SECRET_VARIABLE.test(name) || unfilled.some((secret) => secret.includes(`\${${name}`)) ? [value] : [],
  );
  const secrets = [...written, ...config.files.flatMap(loginSecretsIn), ...variables].filter(
    (secret) => secret.length >= 4 && !/\$\{|\n/.test(secret),
  );
  const forms = secrets.flatMap((secret) => [
    secret,
    secret.replace(/^Bearer /, ''),
    encodeURIComponent(secret),
    percentDecoded(secret),
  ]);
  return [...new Set(forms)].filter((form) => !form.includes('\n')).sort((a, b) => b.length - a.length);
}

export const redacted = (text: string, secrets: string[]): string =>
  secrets.reduce((rest, secret) => rest.replaceAll(secret, '*'.repeat(secret.length)), text);

/** A registry keeps its place, with stars for a token in its path: without it, a public one would be asked instead. */
function withoutUrlTokens(text: string, config: RegistryConfig): string {
  const named = Object.entries(config.env).flatMap(([name, value]) =>
    SECRET_VARIABLE.test(name) && value.length >= 4 ? [value] : [],
  );
  const inPaths = [...textsOf(config).flatMap(pathTokensIn), ...named].sort((a, b) => b.length - a.length);
  return text
    .replace(URL_CREDENTIALS, '')
    .replace(/(\/\/[^\s/?]+)(\S*)/g, (_, host, path) => host + redacted(path, inPaths));
}

/** Lines of settings with no token in them. Variables that they name are filled in. */
export const cleanLines = (text: string, config: RegistryConfig): string =>
  withoutUrlTokens(filledIn(text, config), config)
    .split('\n')
    .filter((line) => !line.replace(/[?&]\w+=\*+/g, '').match(SECRET_SETTING) && !line.includes('${'))
    .join('\n');

/** The same configuration with no token in it, for roles and tests. */
export function withoutSecrets(config: RegistryConfig): RegistryConfig {
  const clean = (name: string, text: string): string => {
    if (hasShapedLogins({ name, text })) return withoutUrlTokens(withLoginsFor({ name, text }), config);
    // JSON does not survive the loss of a line.
    return name.endsWith('.json') ? redacted(text, secretsIn(config)) : cleanLines(text, config);
  };
  const harmless = Object.entries(config.env).filter(
    ([name, value]) => !SECRET_VARIABLE.test(name) && !isReferenced(name, config) && !isFile(value),
  );
  return {
    files: config.files
      .filter(({ name }) => !CREDENTIALS_FILE.test(name))
      .map(({ name, text }) => ({ name, text: clean(name, text) })),
    env: Object.fromEntries(harmless.map(([name, value]) => [name, withoutUrlTokens(value, config)])),
  };
}
