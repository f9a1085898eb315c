// The files in which projects list their packages, and what each of them says.
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';

export interface Package {
  name: string;
  /** The rest of its entry: a version, a range or a source. */
  wanted: string;
}

export interface Manifest {
  file: RegExp;
  packages(text: string): Package[];
  /** All in it that could lead a manager to anything but a registry's package, or have it run something. */
  sources?(text: string): string[];
}

type Table = Record<string, unknown>;

const isTable = (value: unknown): value is Table => !!value && typeof value === 'object';
const entriesOf = (value: unknown): [string, unknown][] => (isTable(value) ? Object.entries(value) : []);
const at = (value: unknown, ...keys: string[]): unknown =>
  keys.reduce((inner, key) => (isTable(inner) ? inner[key] : undefined), value);
const written = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
const listed = (table: unknown): Package[] => entriesOf(table).map(([name, one]) => ({ name, wanted: written(one) }));

/** Every entry at any depth. */
const allEntries = (value: unknown): [string, unknown][] =>
  entriesOf(value).flatMap((entry) => [entry, ...allEntries(entry[1])]);
const listedUnder = (keys: RegExp, entries: [string, unknown][]): Package[] =>
  entries.flatMap(([key, table]) => (keys.test(key) ? listed(table) : []));
const matches = (text: string, pattern: RegExp): Package[] =>
  [...text.matchAll(pattern)].map(([, name = '', wanted = '']) => ({ name, wanted: wanted.trim() }));

/** Managers take a name that ends so for a file. */
const NO_ARCHIVE = String.raw`(?!.*\.(?:tgz|tar|gz|bz2?|tbz|t?xz|t?lz|lzma|zst|zip|whl)(?![\w-]))`;
const NODE_NAME = String.raw`(?:@\w[\w.-]*/)?\w[\w.-]*`;
const RANGE = String.raw`[\w^~<>=*][\w.^~<>=*|+, -]*`;
const NODE_VERSION = new RegExp(
  `^${NO_ARCHIVE}(|(workspace:|catalog:)?(${RANGE})?|npm:${NODE_NAME}(@${RANGE})?|\\$${NODE_NAME})$`,
  'i',
);

/** How a package of a registry is asked for. No URL, path or flag is one. */
export const SPECS = {
  node: new RegExp(`^${NO_ARCHIVE}${NODE_NAME}(@${RANGE})?$`, 'i'),
  python: new RegExp(
    String.raw`^${NO_ARCHIVE}\w[\w.-]* *(\[[\w., -]*\])? *(\(?[<>=!~][\w.*+!<>=~, ]*\)?)? *(;[\w.'"<>=!~() -]*)?$`,
    'i',
  ),
  rust: /^\w[\w-]*(@[\w^~<>=*][\w.<>=*+, -]*)?$/,
  go: /^\w[\w-]*(\.\w[\w-]*)+(\/\w[\w.~-]*)*(@\w[\w.+-]*)?$/,
};

export const NODE_LISTS = /^(dependencies|(dev|optional|peer)Dependencies)$/;

export const PACKAGE_JSON = {
  file: /(^|\/)package\.json$/,
  packages: (text) => listedUnder(NODE_LISTS, entriesOf(JSON.parse(text))),
  sources: (text) =>
    entriesOf(JSON.parse(text))
      .filter(([field]) => NODE_LISTS.test(field) || field === 'overrides' || field === 'resolutions')
      .flatMap(([, table]) => allEntries(table))
      // Managers join a name and a version before they read them, so a source can hide in either.
      .filter(([name, wanted]) => name.includes(':') || (!isTable(wanted) && !NODE_VERSION.test(`${wanted}`)))
      .map(([name, wanted]) => `${name}: ${written(wanted)}`),
} satisfies Manifest;

/** Python takes these marks, and either case, for the same name. */
export const pythonName = (name: string): string => name.toLowerCase().replace(/[-_.]+/g, '-');

export function requirementOf(line: string): Package {
  const [, name = line, wanted = ''] = /^(\w[\w.-]*)(?![\w.+:/-])\s*(.*)$/s.exec(line) ?? [];
  return { name, wanted };
}

export const REQUIREMENTS = {
  file: /(^|\/)([^/]*requirements[^/]*|requirements\/[^/]*)\.txt$/,
  packages: (text) =>
    text
      .split('\n')
      .map((line) => line.replace(/(^|\s)(#|--hash).*|\\\s*$/s, '').trim())
      .filter((line) => line && !/^-[rc]/.test(line))
      .map(requirementOf),
} satisfies Manifest;

function requirementsIn(pyproject: Table): string[] {
  const groups = [at(pyproject, 'project', 'optional-dependencies'), pyproject['dependency-groups']];
  return [
    at(pyproject, 'project', 'dependencies'),
    at(pyproject, 'tool', 'uv', 'dev-dependencies'),
    ...groups.flatMap(entriesOf).map(([, list]) => list),
  ]
    .flat()
    .filter((entry) => typeof entry === 'string');
}

const BUILDS = /^(uv|hatch|setuptools|pdm|poetry|flit|maturin|scikit-build|versioningit)/;

export const PYPROJECT = {
  file: /(^|\/)pyproject\.toml$/,
  packages: (text) => [
    ...requirementsIn(parseToml(text)).map(requirementOf),
    ...listedUnder(/^(dev-)?dependencies$/, allEntries(at(parseToml(text), 'tool', 'poetry'))),
  ],
  sources(text) {
    const pyproject = parseToml(text);
    const tools = entriesOf(pyproject.tool).filter(([tool]) => BUILDS.test(tool));
    const settings = [
      ...entriesOf(pyproject['build-system']),
      ...tools.flatMap(([, table]) => entriesOf(table)).filter(([key]) => key !== 'dev-dependencies'),
      ['dynamic', pyproject.project ? (at(pyproject, 'project', 'dynamic') ?? '') : 'everything'],
    ];
    return [
      ...requirementsIn(pyproject).filter((entry) => !SPECS.python.test(entry)),
      ...settings.filter(([, value]) => value !== '').map(([key, value]) => `${key} = ${written(value)}`),
    ];
  },
} satisfies Manifest;

export const CARGO_TOML = {
  file: /(^|\/)Cargo\.toml$/,
  packages: (text) => listedUnder(/^((dev|build)[-_])?dependencies$/, allEntries(parseToml(text))),
  sources: (text) =>
    allEntries(parseToml(text))
      .filter(([key, value]) => /^(git|registry-index)$/.test(key) && typeof value === 'string')
      .map(([key, value]) => `${key} = ${value}`),
} satisfies Manifest;

export const GO_MOD = {
  file: /(^|\/)go\.mod$/,
  packages: (text) => matches(text, /^\s*(?:require\s+)?"?([\w.~/-]+\.[\w.~/-]+)"?[ \t]+(v[\w.+-]+)/gm),
  sources: (text) => text.match(/=>[ \t]*[^.\s].*/g) ?? [],
} satisfies Manifest;

/** Those that are read only to name what is new in them. */
const OTHERS: Manifest[] = [
  {
    file: /(^|\/)(composer\.json|deno\.jsonc?)$/,
    packages: (text) => listedUnder(/^(require(-dev)?|imports)$/, entriesOf(parseJsonc(text))),
  },
  {
    file: /(^|\/)Gemfile$|\.gemspec$/,
    packages: (text) => matches(text, /^\s*(?:gem|\w+\.add_\w*dependency)[ (]+["']([^"']+)["'],?(.*)/gm),
  },
  { file: /(^|\/)pom\.xml$/, packages: (text) => matches(text, /<artifactId>([^<]+)</g) },
  {
    file: /\.gradle(\.kts)?$|\.versions\.toml$/,
    packages: (text) => matches(text, /["']([\w-]+\.[\w.-]+:[\w.-]+):?([^"'\n]*)["']/g),
  },
  {
    file: /\.([cf]sproj|vbproj|props)$/,
    packages: (text) => matches(text, /<Package(?:Reference|Version)\s+Include="([^"]+)"(?:\s+Version="([^"]*)")?/g),
  },
];

export const manifestAt = (path: string): Manifest | undefined =>
  [PACKAGE_JSON, REQUIREMENTS, PYPROJECT, CARGO_TOML, GO_MOD, ...OTHERS].find(({ file }) => file.test(path));

export function packagesIn(path: string, text: string | undefined): Package[] {
  try {
    return (text && manifestAt(path)?.packages(text)) || [];
  } catch {
    // Its manager will say what is wrong with it.
    return [];
  }
}
