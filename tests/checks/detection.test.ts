import { expect, test } from 'vitest';
import { detectCommands } from '../../activities/toolchains/detection/detect.ts';
import { unfolded } from '../../activities/toolchains/detection/unfolding.ts';

const node = (more = {}) => ({ 'package.json': JSON.stringify({ scripts: { test: 'node --test' }, ...more }) });
const scripts = (table, more = {}) => ({ ...node({ scripts: { test: 'jest', ...table } }), ...more });
const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));
const detect = (files, given?) =>
  detectCommands({ files: Object.keys(files), has: (name) => name in files, text: (name) => files[name] ?? '' }, given);
const VENV = 'python3 -m venv .venv';
const UNITTEST = '.venv/bin/python -m unittest discover';

test.each([
  ['npm with a lock file', { ...node(), 'package-lock.json': '' }, 'npm ci', 'npm test'],
  [
    'Python with no manifest',
    { 'tests/test_a.py': 'unittest.TestCase' },
    undefined,
    'python3 -m unittest discover -s tests',
  ],
  ['npm without one', node({ dependencies: { a: '1' } }), 'npm install --no-package-lock', 'npm test'],
  [
    'npm whose CI passes over peer dependencies',
    { ...node(), 'package-lock.json': '', '.gitlab-ci.yml': '- npm i -g a --force\r\n- npm ci --legacy-peer-deps\r\n' },
    '(npm ci || npm ci --legacy-peer-deps)',
    'npm test',
  ],
  [
    'npm whose CI forces only one package',
    { ...node(), 'package-lock.json': '', '.gitlab-ci.yml': '- npm ci && npm install --force eslint@7' },
    'npm ci',
    'npm test',
  ],
  [
    'npm with an audit after its tests',
    scripts({ pretest: 'eslint .', posttest: "npx npm@'>=10.2' audit --production" }),
    undefined,
    'npm run pretest && npm test --ignore-scripts',
  ],
  [
    'npm with an audit and nested scripts',
    scripts({ test: 'npm run unit', unit: 'jest', preunit: 'tsc', posttest: 'npm audit' }),
    undefined,
    'npm test',
  ],
  ['npm with more than an audit', scripts({ posttest: 'npm audit && eslint .' }), undefined, 'npm test'],
  ['npm with nothing to install', node({ dependencies: {} }), undefined, 'npm test'],
  ['npm’s placeholder test', node({ scripts: { test: 'echo "Error: no test specified"' } }), undefined, undefined],
  ['pnpm', { ...node(), 'pnpm-lock.yaml': '' }, 'pnpm install --frozen-lockfile', 'pnpm test'],
  ['yarn 1', { ...node(), 'yarn.lock': '' }, 'yarn install --frozen-lockfile', 'yarn test'],
  ['later yarn', { ...node(), 'yarn.lock': '', '.yarnrc.yml': '' }, 'yarn install --immutable', 'yarn test'],
  [
    'uv',
    { 'uv.lock': '', 'pyproject.toml': 'dev = ["pytest"]', 'tests/test_a.py': '' },
    'uv sync --frozen',
    'uv run --no-sync python -m pytest --continue-on-collection-errors',
  ],
  [
    'pip with requirements',
    { 'requirements.txt': 'a', 'tests/test_a.py': '' },
    `${VENV} && .venv/bin/pip install -r requirements.txt`,
    `${UNITTEST} -s tests`,
  ],
  [
    'pip with a folder of requirements, one with hashes',
    under('requirements', { 'base.txt': 'a==1 --hash=sha256:0', 'tests.txt': 'pytest', 'dev.txt': '', 'live.txt': '' }),
    `${VENV} && .venv/bin/pip install -r requirements/base.txt && .venv/bin/pip install -r requirements/tests.txt pytest`,
    undefined,
  ],
  [
    'pip with a template’s file that nothing uses',
    { 'requirements.txt': 'a', 'requirements_dev.txt': 'a==0.1' },
    `${VENV} && .venv/bin/pip install -r requirements.txt`,
    undefined,
  ],
  [
    'pip with only tools to install',
    { 'setup.py': '', 'test-requirements.txt': 'coverage', 'test_a.py': '' },
    expect.stringMatching(/pip install -r test-requirements.txt \|\| .*unittest discover -k/),
    UNITTEST,
  ],
  [
    'pip with extras',
    { 'pyproject.toml': '[project]\n[project.optional-dependencies]\ntest = ["pytest"]', 'a_test.py': '' },
    expect.stringContaining(`${VENV} && .venv/bin/pip install -e '.[test]' pytest`),
    '.venv/bin/python -m pytest --continue-on-collection-errors',
  ],
  [
    'pip with nothing to install',
    { 'pyproject.toml': '[project]\ndependencies = []', 'test_a.py': '' },
    VENV,
    UNITTEST,
  ],
  ['cargo', { 'Cargo.toml': '' }, 'cargo fetch', 'cargo test --no-fail-fast'],
  ['go', { 'go.mod': '' }, 'go mod download', 'go test ./...'],
  ['composer', { 'composer.json': '{}', 'phpunit.xml': '' }, 'composer install --no-interaction', 'vendor/bin/phpunit'],
  ['make', { Makefile: 'test := no\ncheck: all\n' }, undefined, 'make check'],
  [
    'two languages and a Makefile',
    { ...node(), 'package-lock.json': '', 'Cargo.toml': '', Makefile: 'test:\n' },
    'npm ci && cargo fetch',
    'npm test',
  ],
  [
    'a manager that devEngines pins',
    node({ devEngines: { packageManager: { name: 'pnpm', version: '^10.2.0' } } }),
    'npm install --global --prefix ~/.pinned pnpm@^10.2.0 && pnpm install --no-lockfile',
    'pnpm test',
  ],
  [
    'a pinned manager',
    { ...node({ packageManager: 'yarn@4.5.0+sha512.ab' }), 'yarn.lock': '' },
    'npm install --global --prefix ~/.pinned @yarnpkg/cli-dist@4.5.0 && yarn install --immutable',
    'yarn test',
  ],
  [
    'a workspace',
    { 'package.json': '{"workspaces":["*"]}', ...under('a', node()) },
    'npm install --no-package-lock',
    'npm test --workspaces --if-present',
  ],
  ['bun', { ...node(), 'bun.lock': '' }, 'bun install --frozen-lockfile', 'bun run test'],
  ['deno', { 'deno.jsonc': '{"tasks":{"test":"deno test"}} // tasks' }, 'deno install', 'deno task test'],
  ['an npm package that is published for Deno too', { ...node(), 'deno.json': '{}' }, undefined, 'npm test'],
  [
    'poetry',
    { 'poetry.lock': '', 'pyproject.toml': '', 'test_a.py': '' },
    expect.stringContaining('poetry install'),
    UNITTEST,
  ],
  ['maven', { 'pom.xml': '' }, expect.stringContaining('mvn'), 'mvn --batch-mode --offline --fail-at-end test'],
  [
    'gradle',
    { 'build.gradle.kts': '', gradlew: '' },
    expect.stringContaining('gradlew'),
    'bash gradlew --no-daemon --offline --continue test',
  ],
  [
    'bundler',
    { Gemfile: 'gem "rspec"', 'spec/a_spec.rb': '' },
    '(bundle check || bundle install)',
    'bundle exec rspec',
  ],
  ['.NET', { 'A.sln': '', 't/T.csproj': 'xunit' }, 'dotnet restore A.sln', 'dotnet test A.sln --no-restore'],
  ['a Go workspace', { 'go.work': 'use (\n\t./a\n\t./b\n)' }, 'go mod download', 'go test ./a/... ./b/...'],
  [
    'CMake beside a Makefile',
    { 'CMakeLists.txt': 'option(A_BUILD_TESTS "" OFF)\nenable_testing()', Makefile: 'test:\n\t./demo' },
    'cmake -S . -B .cmake-build -DA_BUILD_TESTS=ON',
    expect.stringContaining('ctest'),
  ],
  ['no known manager', { 'README.md': '' }, undefined, undefined],
])('the commands are detected for %s', (_name, files, setup, test) => {
  expect(detect(files)).toMatchObject({ setup, test });
});

test('a second language’s tests are a check of their own, unless the user names the tests', () => {
  const files = { ...node(), 'Cargo.toml': '' };
  expect(detect(files).checks).toEqual({ 'tests:cargo': 'cargo test --no-fail-fast' });
  expect(detect(files, { test: 'make all' })).toMatchObject({ test: 'make all', checks: undefined });
});

test('the app is the one that the user launched from, or else the only one', () => {
  const files = { ...under('apps/shop', node()), ...under('examples/a', node()), 'apps/shop/src/a.js': '' };
  const shop = { folder: 'apps/shop', test: '(cd apps/shop && npm test)', checks: undefined };
  expect(detect(files)).toMatchObject(shop);
  expect(detect({ ...files, ...node(), ...under('apps/blog', node()) }, { folder: 'apps/shop/src' })).toMatchObject(
    shop,
  );
  expect(detect({ ...node(), 'docs/requirements.txt': '' }, { folder: 'docs' })).toMatchObject({ test: 'npm test' });
});

test('a workspace’s member is set up from the top, with the workspace’s manager', () => {
  const files = { 'pnpm-workspace.yaml': 'packages:', 'pnpm-lock.yaml': '', ...under('my app', node()) };
  expect(detect(files, { folder: 'my app' })).toMatchObject({
    setup: 'pnpm install --frozen-lockfile',
    test: "(cd 'my app' && pnpm test)",
  });
});

test.each([
  [
    'scripts',
    scripts({ lint: 'eslint .', typecheck: 'tsc', 'format:check': 'prettier --check .', build: 'vite build' }),
    ['lint', 'typecheck', 'format:check', 'build'],
  ],
  [
    'what the tests already run',
    scripts({ pretest: 'npm run lint', test: 'tsc && jest', lint: 'eslint .', types: 'tsc' }),
    [],
  ],
  [
    'a script and its parts',
    scripts({ lint: 'run-s lint:*', 'lint:js': 'eslint .', check: 'npm run lint && npm test' }),
    ['lint'],
  ],
  [
    'the harmless part of a script',
    scripts({ lint: 'run-s lint:*', 'lint:js': 'eslint .', 'lint:css': 'stylelint --fix' }),
    ['lint:js'],
  ],
  ['a hook', scripts({}, { '.husky/pre-push': 'npx tsc --noEmit\nnpx prettier --write .' }), ['tsc']],
  [
    'a Makefile',
    { Makefile: 'GO = go\nlint: vet\nvet:\n\t@$(GO) vet\nfmt:\n\t$(GO) fmt\nbuild: deploy\ndeploy:\n\tscp a b:' },
    ['lint'],
  ],
  ['a justfile', { justfile: 'lint:\n  ruff check\n\nformat:\n  ruff format' }, ['lint']],
  [
    'tox',
    {
      'requirements.txt': 'flake8',
      'tox.ini': '[testenv:lint]\ncommands = flake8 src\n[testenv:typing]\ncommands = mypy',
    },
    ['lint'],
  ],
  ['CI', { 'Cargo.toml': '', '.github/workflows/ci.yml': 'run: cargo fmt --check' }, ['rustfmt']],
  ['Biome’s command for CI', scripts({ lint: 'biome ci .' }), ['lint']],
  ['a C project with no tests', { Makefile: 'app: a.c\n\t$(CC) a.c\nclean:\n\trm a.out', 'a.c': '' }, ['build']],
  [
    'a CMake project with no tests',
    { 'CMakeLists.txt': 'project(a)', Makefile: 'all:\n\tcc a.c', 'a.c': '' },
    ['build'],
  ],
  ['a project whose tests are not its C’s', { ...node(), Makefile: 'app:\n\tcc a.c', 'a.c': '' }, []],
  ['a C project that its tests do not build', { Makefile: 'app:\n\tcc a.c\ntest:\n\tcc t.c', 'a.c': '' }, ['build']],
  ['a C project that its tests build', { Makefile: 'app:\n\tcc a.c\ntest: app\n\t./a.out', 'a.c': '' }, []],
  ['a C build that installs', { Makefile: 'all:\n\tcc a.c\n\tsudo cp a.out /bin', 'a.c': '' }, []],
  ['a Makefile that builds no C', { Makefile: 'help:\n\tcat README', 'a.c': '' }, []],
  ['a build whose output is committed', scripts({ build: 'tsc' }, { 'dist/a.js': '' }), []],
])('checks are found once each in %s', (_name, files, names) => {
  expect(Object.keys(detect(files).checks ?? {})).toEqual(names);
});

test.each([
  { lint: 'eslint --fix .' },
  { lint: 'npm run eslint:run -- --fix', 'eslint:run': 'eslint .' },
  { lint: 'eslint .', prelint: 'prettier -w .' },
  { lint: 'concurrently "npm:a" "eslint ."', a: 'biome check --write' },
  { format: 'house-tool format' },
  { typecheck: 'tsc -w' },
  { build: 'vite build', postbuild: 'gh-pages -d dist' },
  { build: 'vite build && npm run ship', ship: 'CI=1 npx wrangler deploy' },
  { build: 'bash tools/all.sh' },
  { build: 'node tools/all.js' },
])('%j is no check', (table) => {
  const tools = { 'tools/all.sh': 'tsc\nnpm publish', 'tools/all.js': "execSync('git push')" };
  expect(detect(scripts(table, tools)).checks).toBeUndefined();
});

test('a make target that is named by a variable is followed too', () => {
  const Makefile =
    'ENV = env\ntest:\n\ttrue\nbuild: $(ENV)/ready\n\tcc a.c\n$(ENV)/ready:\n\t$(ENV)/bin/pip install a\n';
  expect(detect({ Makefile }).checks).toBe(undefined);
  expect(detect({ Makefile: Makefile.replace('pip install', 'touch') }).checks).toEqual({ build: 'make build' });
});

test('Python’s groups and extras are read as TOML, however they are written', () => {
  const pyproject = [
    '[project]',
    "optional-dependencies.test = ['pytest']  # for CI",
    '[dependency-groups]',
    `dev = ['httpx', { include-group = "lint" }, "own @ git+https://example.invalid/own"]`,
    `lint = ["ruff; python_version>'3.8'", { include-group = "dev" }]`,
    'docs = ["sphinx"]',
  ].join('\r\n');
  expect(detect({ 'pyproject.toml': pyproject, 'a_test.py': '' }).setup).toContain(
    String.raw`install -e '.[test]' httpx 'ruff; python_version>'\''3.8'\''' pytest`,
  );
  expect(detect({ 'pyproject.toml': '[broken', 'a_test.py': '' }).setup).toBe(VENV);
});

test.each([
  ['(cd web && npm test)', ['web: jest', 'web: node e2e.js']],
  ['(tsc) && (cd web; nyc --all npm test) && ls', ['.: tsc', 'web: jest', 'web: node e2e.js', '.: ls']],
  ['(cd a && (cd b && x) && y) && (cd c && z)', ['a/b: x', 'a: y', 'c: z']],
  ['eslint src/!(vendor)/*.+(js|ts)', ['.: eslint src/!(vendor)/*.+(js|ts)']],
  ['$(CC) "(a)" \\( b \\) 2>&1', ['.: $(CC) "(a)" \\( b \\) 2>&1']],
])('%s is followed through its parentheses', (command, expected) => {
  const files = under('web', node({ scripts: { test: 'jest && node e2e.js' } }));
  const plain = unfolded(command, { text: (name) => files[name] ?? '' }).filter(({ isFollowed }) => !isFollowed);
  expect(plain.map(({ folder, command }) => `${folder}: ${command}`)).toEqual(expected);
});
