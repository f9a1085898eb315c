// Settings files in which a login is not a line that says `token` or `password`, and so must be known by its shape.

interface LoginFormat {
  file: RegExp;
  /** Makes the text what a sandbox needs: variables filled in, and nothing that is for this machine or for publishing. */
  tidy?(text: string): string;
  /** Matches one whole login, and captures the name of the registry that it is for. */
  login: RegExp;
  /** Matches each secret in a login. */
  secret: RegExp;
  /** How a project refers to that registry. */
  mention(name: string): string;
  /** What is left of a login that is withheld. */
  blank?(login: string): string;
}

const variable = (whole: string, name: string): string => process.env[name] ?? whole;
/** A namespace looks like a registry's address. */
const plainXml = (text: string): string =>
  text.replace(/<!--[\s\S]*?-->|\s(xmlns(:\w+)?|xsi:\w+)\s*=\s*("[^"]*"|'[^']*')/g, '');

const FORMATS: LoginFormat[] = [
  {
    file: /^\.m2\/settings\.xml$/,
    tidy: (text) =>
      plainXml(text)
        .replace(/<(localRepository|proxies|properties)>[\s\S]*?<\/\1>/g, '')
        .replace(/\$\{env\.(\w+)\}/g, variable),
    login: /<server\s*>(?=(?:(?!<\/server)[\s\S])*?<id>\s*([^<\s]+)|)[\s\S]*?<\/server\s*>/g,
    secret: /(?<=<(password|passphrase|value)>\s*(<!\[CDATA\[)?)[^<\s][^<]*?(?=(\]\]>)?\s*<\/)/g,
    mention: (id) => `<id>${id}</id>`,
  },
  {
    file: /NuGet\.Config$/,
    tidy: (text) =>
      plainXml(text)
        .replace(/<(config|apikeys|clientCertificates)>[\s\S]*?<\/\1>/gi, '')
        .replace(/%(\w+)%/g, variable),
    login:
      /<(?!packageSourceCredentials)([\w.-]+)>(?=\s*<add\b[^>]*"(?:Username|(?:ClearText)?Password|ValidAuthenticationTypes)")[\s\S]*?<\/\1>/gi,
    secret: /(?<=Password["']\s+value\s*=\s*["'])[^"']+|(?<=value\s*=\s*")[^"]+(?="\s+key="\w*Password)/gi,
    mention: (source) => `key="${source.replaceAll('_x0020_', ' ')}"`,
  },
  {
    // A property may have any name, so all but addresses and Gradle's own count as logins.
    file: /^\.gradle\/gradle\.properties$/,
    tidy: (text) =>
      text.replace(/\\\r?\n\s*/g, '').replace(/^\s*(systemProp\.https?\.|signing|org\.gradle\.(java|jvmargs)).*/gm, ''),
    login: /^[ \t]*(?!org\.gradle\.)([\w.-]+)[ \t]*[=: ](?![ \t=]*(?:https?:[^@\n]*|true|false)\s*$).*/gm,
    secret: /(?<=(pass|pwd|token|secret|key)\w*\s*[=:]\s*)\S+/gi,
    mention: (name) => name.replace(/(Username|Password)$/, ''),
    // A build stops at a property that is missing.
    blank: (login) => `${/[\w.-]+/.exec(login)?.[0]}=`,
  },
  {
    file: /^\.bundle\/config$/,
    tidy: (text) => text.replace(/^BUNDLE_(PATH|BIN|CACHE_PATH|LOCAL__\w+):.*/gm, ''),
    login: /^BUNDLE_(?!MIRROR__|BUILD__|GEM__)(\S*__\S+): .*/gm,
    secret: /(?<=: ["']?([^\s:"']+:)?)[^\s:"']+(?=["']?\s*$)/g,
    mention: (key) =>
      key
        .replace(/^HTTPS?:\/\/|\/$/g, '')
        .replaceAll('___', '-')
        .replaceAll('__', '.'),
  },
  {
    file: /pypoetry\/auth\.toml$/,
    login: /^\[(?:http-basic\.)?"?([^\]"]+)"?\](?:\r?\n(?!\[).*)*/gm,
    secret: /(?<=^(?!username).*= *")[^"]+/gm,
    mention: (source) => `"${source}"`,
  },
];

interface SettingsFile {
  name: string;
  text: string;
}

const formatOf = (name: string): LoginFormat | undefined => FORMATS.find(({ file }) => file.test(name));

export const hasShapedLogins = ({ name }: SettingsFile): boolean => !!formatOf(name);

/** YAML lets a value stand on the line after its key, where it would not be seen as that key's. */
const VALUE_BELOW = /(?<=:)(?: +[>|]-?)? *\n\s+(?=\S*[^\s:] *( #.*)?$)/gm;

export const tidied = (name: string, text: string): string =>
  name.endsWith('.yml') ? text.replace(VALUE_BELOW, ' ') : (formatOf(name)?.tidy?.(text) ?? text);

export function loginSecretsIn({ name, text }: SettingsFile): string[] {
  const format = formatOf(name);
  return format ? (text.match(format.login) ?? []).flatMap((login) => login.match(format.secret) ?? []) : [];
}

/** The file with only the logins of the registries that `needs`, or the rest of the file, refers to. With no `needs`, none. */
export function withLoginsFor({ name, text }: SettingsFile, needs?: string): string {
  const format = formatOf(name);
  if (!format) return text;
  const mentions = needs === undefined ? '' : (needs + text.replace(format.login, '')).toLowerCase();
  return text.replace(format.login, (login, registry?: string) => {
    const mention = registry && format.mention(registry).toLowerCase();
    return mention && mentions.includes(mention) ? login : (format.blank?.(login) ?? '');
  });
}
