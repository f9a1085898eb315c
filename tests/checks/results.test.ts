// The logs are what the real tools printed for three tests, of which `carries` and `rounds` fail.
import { readdirSync, readFileSync } from 'node:fs';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { readResults } from '../../activities/toolchains/results/read.ts';
import { stopsEarly } from '../../activities/toolchains/results/stopping.ts';

const FOLDER = new URL('logs/', import.meta.url);
const logOf = (name) => readFileSync(new URL(`${name}.txt`, FOLDER), 'utf8').trimEnd();
const read = (name, commands = ['run']) => readResults(logOf(name), commands);
const COMMANDS = { clippy: 'cargo clippy', gcc: 'gcc a.c' };
const idsOf = ({ failures }) => failures.map(({ id }) => id);

test.each([
  ['node-tap', 'a.test.js > sums > carries'],
  ['node-spec', 'a.test.js > sums > carries'],
  ['tape', 'carries > should be strictly equal'],
  ['jest', 'a.test.js > sums › carries'],
  ['vitest', 'a.test.js > sums > carries'],
  ['mocha', 'sums > carries'],
  ['ava', 'carries'],
  ['bun', 'a.test.js > sums > carries'],
  ['deno', 'carries > ./a_test.ts'],
  ['pytest', 'test_a.py::Sums::test_carries'],
  ['unittest', 'test_carries (test_a.Sums.test_carries)'],
  ['cargo', 'unittests src/lib.rs (sums) > carries'],
  ['phpunit', 'SumsTest::testCarries'],
  ['rspec', './spec/a_spec.rb > sums carries'],
  ['minitest', 'SumsTest#test_carries'],
  ['test-unit', 'test_carries(SumsTest)'],
  ['surefire', 'carries(SumsTest)'],
  ['gradle', 'SumsTest > carries'],
  ['ctest', 'carries'],
])('%s is read test by test', (name, carries) => {
  const results = read(name);
  expect(results).toMatchObject({ complete: true, passedCount: 1 });
  expect(idsOf(results).filter((id) => id !== carries)).toEqual([expect.stringMatching(/rounds/i)]);
  expect(idsOf(results)).toContain(carries);
});

test('node:test’s failures are named with their suites, and a test that fails with its subtest is not one more', () => {
  const results = read('node-spec.nested');
  expect(results).toMatchObject({ complete: true, passedCount: 1 });
  expect(idsOf(results)).toEqual(['A > works', 'A > deep > works', 'parent > child'].map((id) => `a.test.js > ${id}`));
});

test('go’s failures are named with their package', () => {
  expect(read('go').complete).toBe(true);
  expect(idsOf(read('go'))).toEqual(['sums > TestCarries', 'sums > TestCarries/ten', 'sums/b > TestRounds']);
});

test('a JUnit report is read when the log says nothing, unless it is cut short or hides a failure', () => {
  const report = logOf('junit').replace(/\[exit code.*/, '');
  const from = (xml) => readResults('[exit code 1]', ['run'], xml);
  expect(idsOf(from(report))).toEqual(['sums > test > carries', 'test > rounds']);
  expect(from(report + report)).toMatchObject({ complete: true, passedCount: 2 });
  expect(from(report.slice(0, -200)).complete).toBe(false);
  expect(from(report.replace('failures="1"', 'failures="2"')).complete).toBe(false);
});

test.each([
  ['tsc', 2, "a.ts > TS2322 > Type 'string' is not assignable to type 'number'."],
  ['tsc-pretty', 2, "a.ts > TS2322 > Type 'string' is not assignable to type 'number'."],
  ['eslint', 2, "a.js > 'a' is assigned a value but never used > no-unused-vars"],
  ['biome', 3, 'c.js > lint/suspicious/noDebugger > This is an unexpected use of the debugger statement.'],
  ['prettier', 1, 'a.ts'],
  ['deno-lint', 3, 'b.ts > no-unused-vars > `a` is never used'],
  ['deno-fmt', 1, 'b.ts'],
  ['ruff', 3, 'a.py > I001 > Import block is un-sorted or un-formatted'],
  ['ruff-concise', 3, 'a.py > I001 > Import block is un-sorted or un-formatted'],
  ['ruff-format', 1, 'a.py'],
  ['black', 1, 'a.py'],
  ['flake8', 3, "a.py > F401 > 'os' imported but unused"],
  ['mypy', 2, expect.stringMatching(/^a\.py > Incompatible types/)],
  ['clippy', 2, 'src/lib.rs > unneeded `return` statement'],
  ['rustfmt', 2, 'src/lib.rs'],
  ['go-vet', 1, 'b/b.go > fmt.Printf format %d has arg "a" of wrong type string'],
  ['gofmt', 1, 'b/b.go > @@'],
  ['gcc', 2, 'a.c > ‘b’ undeclared (first use in this function)'],
])('each diagnostic of %s has an id with no line number', (name, count, first) => {
  const results = read(name, [COMMANDS[name] ?? name.replace('-', ' ')]);
  expect([results.complete, results.failures.length, idsOf(results)[0]]).toEqual([true, count, first]);
  expect(read(name, ['house-tool test']).complete, 'inside a tool that may have had more to run').toBe(false);
});

test.each(['jest', 'vitest', 'unittest'])('a file that %s lists as not loading is one more failure', (name) => {
  expect(read(`${name}.broken`)).toMatchObject({ complete: true, failures: { length: 3 } });
});

test.each(['node-tap', 'node-spec', 'bun', 'pytest', 'cargo', 'go'])(
  'a run of %s that crashed or stopped early cannot be compared',
  (name) => expect(read(`${name}.broken`).complete).toBe(false),
);

test('failures are the whole story only if nothing was to run after them', () => {
  expect(read('jest', ['tsc', 'jest']).complete).toBe(true);
  for (const commands of [['jest', 'tsc'], ['jest a', 'jest b'], ['jest --bail'], ['for d in a b', 'jest $d']])
    expect(read('jest', commands).complete, `${commands}`).toBe(false);
});

test.each([
  ['mocha', '.mocharc.json', '{ "bail": true }', true],
  ['node --test', '.mocharc.json', '{ "bail": true }', false],
  ['mocha', '.mocharc.yml', 'bail: false', false],
  ['jest', 'jest.config.js', 'export default { bail: 1 }', true],
  ['jest', 'jest.config.js', '  // bail: 1', false],
  ['vitest run', 'vitest.config.ts', 'export default { test: { bail: 0 } }', false],
  ['jest', 'package.json', '{ "dependencies": { "bail": "2.0.2" } }', false],
  ['rspec', '.rspec', '--color\n--fail-fast\n', true],
  ['(cd web/app && mocha)', 'web/.mocharc.yml', 'bail: true', true],
  ['vendor/bin/phpunit', 'phpunit.xml', '<phpunit stopOnFailure="true">', true],
])('settings may stop %s at the first failure: %s with %j', (command, file, text, stops) => {
  expect(stopsEarly(command, { text: (name) => (name === file ? text : '') })).toBe(stops);
});

test('a count that disagrees with the list, a time-out or an unknown format cannot be compared', () => {
  const logs = [
    logOf('jest').replace('2 failed', '3 failed'),
    `${logOf('node-tap')}\n[timed out after 1 s]`,
    'trouble',
  ];
  expect(logs.map((log) => readResults(log, ['run']).complete)).toEqual([false, false, false]);
});

test('a runner’s log that ends early never passes for whole with a failure missing', async () => {
  const names = readdirSync(FOLDER).map((file) => file.replace('.txt', ''));
  const runners = names.filter((name) => read(name).complete && read(name).passedCount);
  await fc.assert(
    fc.property(fc.constantFrom(...runners), fc.nat(), (name, cut) => {
      const lines = logOf(name).split('\n');
      const results = readResults(lines.slice(0, cut % lines.length).join('\n'), ['run']);
      return !results.complete || results.failures.length === read(name).failures.length;
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a name with a space or a project’s label is read whole', () => {
  const spaced = readResults(logOf('pytest').replaceAll('test_a.py', 'my tests/test_a.py'), ['pytest']);
  expect(idsOf(spaced)).toContain('my tests/test_a.py::Sums::test_carries');
  const labelled = readResults(logOf('vitest.broken').replaceAll(' FAIL  ', ' FAIL  |unit| '), ['vitest']);
  expect(labelled).toMatchObject({ complete: true, failures: { length: 3 } });
});

test('a Go package that exits in the midst of its tests cannot be compared', () => {
  expect(readResults(logOf('go').replace(/^FAIL\n/m, 'boom\n'), ['go test']).complete).toBe(false);
});

test('low coverage is the only fault when no test fails beside it', () => {
  const low = 'FAIL Required test coverage of 90% not reached.';
  const logs = [`${low}\n=== 2 passed in 0.1s ===`, `${low}\n${logOf('pytest')}`];
  expect(logs.map((log) => readResults(log, ['pytest']).onlyCoverage)).toEqual([true, false]);
});
