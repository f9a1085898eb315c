// Cuts the user's configuration down to the credentials of the registries that one project uses.
import { hasShapedLogins, withLoginsFor } from './logins.ts';
import { filledIn, hostsIn, isReferenced, type RegistryConfig, textsOf } from './registries.ts';
import { cleanLines } from './tokens.ts';

export interface Use {
  /** The text in which the project names its packages and their sources. */
  needs: string;
  /** Hosts that count whatever it says, as `name`, `*.name` or either with `:port`. */
  hosts: string[];
}

/** Whom a setting is for. With none of the three, it is for every project. */
interface Setting {
  line: string;
  host?: string;
  scope?: string;
  /** cargo and uv know a registry by a name. */
  registry?: string;
}

/** Only publishing needs the token of cargo's default registry. */
const CARGO_DEFAULT = '(default)';

const withoutUsualPort = (host: string): string => host.replace(/:(80|443)$/, '').toLowerCase();
const withoutPort = (host: string): string => host.replace(/:\d+$/, '').toLowerCase();
const covers = (allowed: string, host: string): boolean =>
  allowed.startsWith('*.') ? host.endsWith(allowed.slice(1)) : allowed === host;

/** An npm or Yarn 1 line, or a variable written as `name=value`. */
function settingOf(line: string): Setting {
  const [, host, scope] = /^\s*["']?(?:npm_config_)?(?:\/\/([^\s/]+)\/|(@[^\s:]+):)/i.exec(line) ?? [];
  const named =
    /^(?:CARGO_REGISTRIES_(\w+)_(?:TOKEN|INDEX)|(?:UV_INDEX|POETRY_HTTP_BASIC)_(\w+)_(?:USERNAME|PASSWORD))=/.exec(
      line,
    );
  const registry = line.startsWith('CARGO_REGISTRY_TOKEN=') ? CARGO_DEFAULT : (named?.[1] ?? named?.[2]);
  return { line, host, scope, registry };
}

function cargoSettings(lines: string[]): Setting[] {
  let registry: string | undefined;
  return lines.map((line) => {
    const table = /^\s*\[+\s*([^\]]*?)\s*\]/.exec(line)?.[1];
    if (table) registry = table === 'registry' ? CARGO_DEFAULT : /^registries\.["']?([\w-]+)/.exec(table)?.[1];
    return { line, registry };
  });
}

/** Yarn 2 and later nest a scope's settings under `npmScopes`, and a host's under `npmRegistries`. */
function yarnSettings(lines: string[]): Setting[] {
  let above: { indent: number; key: string }[] = [];
  return lines.map((line) => {
    const indent = line.search(/\S/);
    if (indent < 0) return { line };
    above = [...above.filter((one) => one.indent < indent), { indent, key: line.replace(/["'\s]|:(\s.*)?\r?$/g, '') }];
    const [group, key] = above.map((one) => one.key);
    if (key && group === 'npmScopes') return { line, scope: `@${key}` };
    return { line, host: key && group === 'npmRegistries' ? /\/\/([^/]+)/.exec(key)?.[1] : undefined };
  });
}

function settingsIn({ name, text }: RegistryConfig['files'][number]): Setting[] {
  const lines = text.split('\n');
  if (name.startsWith('.cargo/')) return cargoSettings(lines);
  return name === '.yarnrc.yml' ? yarnSettings(lines) : lines.map(settingOf);
}

/** `unused` are the hosts and scopes whose credentials were left out. */
export function narrowed(config: RegistryConfig, use: Use): { config: RegistryConfig; unused: string[] } {
  const variables = Object.entries(config.env).filter(([name]) => !isReferenced(name, config));
  const settings = [...config.files.flatMap(settingsIn), ...variables.map((pair) => settingOf(pair.join('=')))];
  const hostsOf = (some: Setting[]): string[] => some.flatMap(({ line }) => hostsIn(filledIn(line, config)));
  const isNeeded = (scope: string): boolean => use.needs.includes(`${scope}/`);
  const general = settings.filter(({ host, scope, registry }) => !host && !registry && (!scope || isNeeded(scope)));
  const hosts = [...hostsOf(general), ...use.hosts];

  const usesHost = (host: string, before: string = '[/@]'): boolean => {
    const name = withoutUsualPort(filledIn(host, config));
    // A line such as `//${HOST_AND_PATH}/` or a URL with a path: only the host decides.
    const [bare = ''] = name.split('/');
    const mention = new RegExp(`${before}${RegExp.escape(bare)}(:80|:443)?(?![\\w.:-])`, 'i');
    return hosts.some((one) => covers(withoutUsualPort(one), bare)) || mention.test(use.needs);
  };
  const usesRegistry = (registry: string): boolean => {
    const name = registry.split(/[-_]/).map(RegExp.escape).join('[-_.]');
    const mention = new RegExp(`(registry|replace-with|name)\\s*=\\s*["']${name}["']|\\b${name}=http`, 'i');
    const own = settings.filter((setting) => new RegExp(`^${name}$`, 'i').test(setting.registry ?? ''));
    return (
      [use.needs, ...textsOf(config)].some((text) => mention.test(text)) || hostsOf(own).some((host) => usesHost(host))
    );
  };
  const usesScope = (scope: string): boolean =>
    isNeeded(scope) || hostsOf(settings.filter((setting) => setting.scope === scope)).some((host) => usesHost(host));

  const unused = new Set<string>();
  const kept = ({ line, host, scope, registry }: Setting): string => {
    if (host ? usesHost(host) : scope ? usesScope(scope) : !registry || usesRegistry(registry)) return line;
    const clean = cleanLines(line, config);
    if (clean !== line && registry !== CARGO_DEFAULT) unused.add(host ?? scope ?? registry ?? '');
    return clean;
  };
  const files = config.files.map((file) => {
    if (hasShapedLogins(file)) return { ...file, text: withLoginsFor(file, [use.needs, ...use.hosts].join('\n')) };
    if (file.name === '.netrc') return { ...file, text: netrcFor(file.text, hosts.map(withoutPort)) };
    // Composer's token for a site also serves its API, on a host below it.
    if (file.name.endsWith('.json'))
      return { ...file, text: composerFor(file.text, (host) => usesHost(host, '[/@.]')) };
    return { ...file, text: settingsIn(file).map(kept).join('\n') };
  });
  const env = Object.entries(config.env).flatMap(([name, value]) => {
    if (isReferenced(name, config)) return isReferenced(name, { ...config, files }) ? [[name, value]] : [];
    if (name === 'COMPOSER_AUTH') return [[name, composerFor(value, (host) => usesHost(host, '[/@.]'))]];
    const line = kept(settingOf(`${name}=${value}`));
    return line ? [[name, line.slice(name.length + 1)]] : [];
  });
  return { config: { files, env: Object.fromEntries(env) }, unused: [...unused] };
}

/** The entries for these hosts. A `default` entry is written out for each host that has none of its own. */
function netrcFor(text: string, hosts: string[]): string {
  const words = text.replace(/^\s*macdef\s[\s\S]*?(\n\r?\n|(?![\s\S]))/gm, '\n').match(/"(\\.|[^"\\])*"|\S+/g) ?? [];
  const entries: { machine?: string; fields: string[] }[] = [];
  for (let i = 0; i < words.length; i++) {
    if (words[i] === 'machine') entries.push({ machine: words[++i] ?? '', fields: [] });
    else if (words[i] === 'default') entries.push({ fields: [] });
    else if (/^(login|user|password|account)$/.test(words[i] ?? ''))
      entries.at(-1)?.fields.push(`${words[i]} ${words[++i]}`);
  }
  const own = entries.filter(({ machine }) => machine && hosts.some((host) => covers(host, withoutPort(machine))));
  const others = [...new Set(hosts)].filter(
    (host) => !host.includes('*') && !own.some(({ machine }) => machine === host),
  );
  const fallback = entries.find(({ machine }) => machine === undefined);
  return [...own, ...(fallback ? others.map((machine) => ({ ...fallback, machine })) : [])]
    .map(({ machine, fields }) => `machine ${machine} ${fields.join(' ')}\n`)
    .join('');
}

const COMPOSER_LOGINS = /^(http-basic|bearer|custom-headers|client-certificate|\w+-(oauth|token))$/;

function composerFor(text: string, usesHost: (host: string) => boolean): string {
  const used = (key: string, value: unknown): unknown =>
    COMPOSER_LOGINS.test(key) && value && typeof value === 'object'
      ? Object.fromEntries(Object.entries(value).filter(([host]) => usesHost(host)))
      : value;
  try {
    return JSON.stringify(JSON.parse(text, used));
  } catch {
    // Composer could not read it either.
    return '{}';
  }
}
