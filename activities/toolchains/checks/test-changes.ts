// Passing tests mean less when the tests have changed, so such changes are pointed out.
import { abridged } from '../../base/text/abridged.ts';
import { type ChangedFile, printablePath } from '../../git/diff.ts';
import { objectGit } from '../../git/git.ts';
import type { Layout } from '../../sandbox/layout.ts';
import { pathsRunBy } from './test-command.ts';

const MOST_NOTES = 200;
const TEST_FILE = [
  /(^|\/)(tests?|specs?|__tests__|__mocks__|__snapshots__|testdata|e2e)\//i,
  /(^|\/)tests?[._-][^/]*$|[._-](test|spec|cy)s?\.\w+$|[a-z]Tests?\.\w+$/,
  /(^|\/)(test-d|unittests?)\/|[._](test[-.]d|tst|unittest)\.\w+$|(^|\/)t\/[^/]+\.t$|\.feature$/,
];
const RUNNER_SETTINGS = [
  /(^|\/)((GNU)?[Mm]akefile|[Jj]ustfile|Rakefile|Taskfile\.ya?ml|bishop\.json)$|\.mk$/,
  /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|\.(mocha|nyc|c8|tap)rc[^/]*)$/,
  /(^|\/)(jest|vitest|vite|ava|karma|playwright|cypress)[\w.-]*\.(config|conf|workspace|setup)[\w.]*$/,
  /(^|\/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|noxfile\.py|setup\.cfg|sitecustomize\.py)$/,
  /(^|\/)(phpunit(\.dist)?\.xml(\.dist)?|\.rspec|nextest\.toml|\.cargo\/config(\.toml)?)$/,
];
const SKIP = [
  /\b(it|test|describe|suite|context|this|t)(\.\w+)?\.(skip|only|todo|skipIf|fixme|fails|failing|Skip|Skipf|SkipNow)\b/,
  /\b(xit|xtest|xdescribe|fdescribe)\(|^\+\s*fit\(['"`]|\b(skip|todo|only): *(true|['"`])/,
  /\bpytest\.(mark\.)?(skip|xfail|importorskip)|@(unittest\.)?(skip|expectedFailure)|\bskipTest\(/,
  /@(Disabled|Ignore)\b|\bmarkTest(Skipped|Incomplete)\(|#\[ignore/,
];
const REMOVED_INLINE_TEST = /^-\s*(#\[(\w+::)?test\]|#\[cfg\(test\)\]|assert(_eq|_ne)?!)/m;
const TOML_RUNNER_SETTINGS =
  /^[-+].*(\b(pytest|addopts|testpaths|python_files|(auto|doc)?tests? *=|harness *=)|\[\[test\]\])|^.\[tool\.pytest/m;
const MANIFEST_FIELDS = ['scripts', 'jest', 'vitest', 'mocha', 'ava', 'tap', 'workspaces'];

const matches = (patterns: RegExp[], text: string): boolean => patterns.some((pattern) => pattern.test(text));

export const isProse = (path: string): boolean => /\.(md|rst|txt|adoc)$|^(docs?|\.github)\//i.test(path);

export const isTestFile = (path: string): boolean => matches(TEST_FILE, path);

const MANIFEST =
  /(^|\/)((package|composer)\.json|(pyproject|Cargo)\.toml|CMakeLists\.txt|pom\.xml|build\.gradle(\.kts)?)$/;

/** By its name alone, whatever has changed in it. */
export const canChangeWhatRuns = (path: string): boolean => matches([...RUNNER_SETTINGS, MANIFEST], path);

export async function testChangesIn(layout: Layout, files: ChangedFile[], command: string = ''): Promise<string[]> {
  const run = pathsRunBy(command, layout.repo);
  const tests: string[] = [];
  // These go first, so that a long list of changed test files cannot bury them.
  const graver: string[] = [];
  for (const file of files) {
    const { path, from = path, change, patch = '' } = file;
    const [name, oldName] = [printablePath(path), printablePath(from)];
    if (change !== 'added' && matches(TEST_FILE, from)) tests.push(`the test file ${oldName} was ${change}`);
    else if (path.endsWith('.rs') && REMOVED_INLINE_TEST.test(patch))
      tests.push(`a test inside ${name} was changed or removed`);
    else if (run.has(from)) graver.push(`${oldName}, which the test command runs, was ${change}`);
    if (patch.split('\n').some((line) => line.startsWith('+') && matches(SKIP, line)))
      graver.push(`${name} now skips or singles out a test`);
    const settingsChanged =
      [from, path].some((either) => matches(RUNNER_SETTINGS, either)) ||
      (/(^|\/)(pyproject|Cargo)\.toml$/.test(path) && TOML_RUNNER_SETTINGS.test(patch)) ||
      (/(^|\/)(package|composer)\.json$/.test(from) && (from !== path || (await scriptsDiffer(layout, file))));
    if (settingsChanged) graver.push(`${oldName} was ${change}, which can change what the test command runs`);
  }
  if (files.some(({ patch }) => patch === undefined)) graver.push('the diff is too large to search for skipped tests');
  return abridged([...graver, ...tests], MOST_NOTES);
}

async function scriptsDiffer(layout: Layout, { blobs }: ChangedFile): Promise<boolean> {
  const scriptsIn = async (blob: string): Promise<string> => {
    const manifest = JSON.parse((await objectGit(layout)(['cat-file', 'blob', blob])).trim());
    return JSON.stringify(MANIFEST_FIELDS.map((field) => manifest[field]));
  };
  // A manifest that is new, gone or broken counts as a change.
  return Promise.all(blobs.map(scriptsIn)).then(
    ([before, after]) => before !== after,
    () => true,
  );
}
