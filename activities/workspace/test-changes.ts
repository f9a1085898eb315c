// Passing tests mean less when the tests have changed, so such changes are pointed out.
import type { ChangedFile } from './diff.ts';
import { objectGit } from './git.ts';
import type { Layout } from './layout.ts';

const TEST_FILE =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|testdata|e2e)\/|(^|\/)tests?[._-][^/]*$|[._-](test|spec)s?\.\w+$|[a-z]Tests?\.\w+$/;
const RUNNER_SETTINGS =
  /(^|\/)((GNU)?[Mm]akefile|[Jj]ustfile|bishop\.json|\.npmrc|conftest\.py|pytest\.ini|tox\.ini|noxfile\.py|setup\.cfg|phpunit\.xml(\.dist)?|\.mocharc[^/]*|\.rspec|nextest\.toml|(jest|vitest|vite|ava|karma|playwright|cypress)\.(config|conf|workspace|setup)\.\w+)$|\.mk$|(^|\/)\.cargo\/config/;
const SKIP =
  /^\+.*(\b(it|test|describe|suite|context|t)\.(skip|only|todo|skipIf|fails|Skip|Skipf|SkipNow)\b|\b(xit|xtest|xdescribe|fdescribe)\(|\b(skip|todo|only): *(true|['"`])|@(pytest\.mark\.(skip|xfail)|unittest\.(skip|expectedFailure)|skip|Disabled|Ignore)|\b(pytest\.skip|skipTest|markTestSkipped)\(|#\[ignore)/m;
const REMOVED_INLINE_TEST = /^-\s*(#\[(\w+::)?test\]|assert(_eq|_ne)?!)/m;
const TOML_RUNNER_SETTINGS =
  /^[-+].*\b(pytest|addopts|testpaths|python_files|(auto|doc)?tests? *=|harness *=|\[\[test\]\])|^.\[tool\.pytest/m;
const MANIFEST_FIELDS = ['scripts', 'jest', 'vitest', 'mocha', 'ava', 'tap', 'workspaces'];

export async function testChangesIn(layout: Layout, files: ChangedFile[], command: string = ''): Promise<string[]> {
  const named = new Set(command.split(/[\s;&|<>()'"]+/).map((word) => word.replace(/^\.\//, '')));
  const notes: string[] = [];
  for (const file of files) {
    const { path, from = path, change, patch = '' } = file;
    if (change !== 'added' && TEST_FILE.test(from)) notes.push(`the test file ${from} was ${change}`);
    else if (path.endsWith('.rs') && REMOVED_INLINE_TEST.test(patch))
      notes.push(`a test inside ${path} was changed or removed`);
    else if (named.has(from)) notes.push(`${from}, which the test command names, was ${change}`);
    if (SKIP.test(patch)) notes.push(`${path} now skips or singles out a test`);
    const settingsChanged =
      RUNNER_SETTINGS.test(from) ||
      RUNNER_SETTINGS.test(path) ||
      (/(^|\/)(pyproject|Cargo)\.toml$/.test(path) && TOML_RUNNER_SETTINGS.test(patch)) ||
      (/(^|\/)(package|composer)\.json$/.test(path) && (await scriptsDiffer(layout, file)));
    if (settingsChanged) notes.push(`${path} was ${change}, which can change what the test command runs`);
  }
  return notes;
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
