import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { settingsFor } from '../../activities/base/settings/repositories.ts';
import { Settings } from '../../activities/base/settings/schema.ts';
import { checkOut } from '../../activities/git/clone.ts';
import { adoptSetup } from '../../activities/git/restore.ts';
import { snapshot } from '../../activities/git/snapshot.ts';
import { createTree, saveTemplate, treeAt } from '../../activities/git/trees.ts';
import { addedPackages } from '../../activities/toolchains/dependencies/changes.ts';
import { filesOf } from '../../activities/toolchains/dependencies/files.ts';
import { install } from '../../activities/toolchains/dependencies/install.ts';
import { SPECS } from '../../activities/toolchains/dependencies/manifests.ts';
import { listRequirements } from '../../activities/toolchains/dependencies/requirements.ts';
import { vetted } from '../../activities/toolchains/dependencies/vetting.ts';
import { setUpFresh } from '../../activities/toolchains/setup/fresh.ts';
import { savePristineHome } from '../../activities/toolchains/setup/pristine-home.ts';
import { setUp } from '../../activities/toolchains/setup/setup.ts';
import { workspaceOf } from '../repositories/workspace.ts';
import { writeFiles } from '../support/site.ts';
import { machine } from './machine.ts';
import { serve, serveNpm } from './servers.ts';

const TOKEN = 'planted-token-0123456789';
const registry = await serveNpm(TOKEN);
afterAll(registry.close);

test('a package is added with the user’s token, nothing of a coder’s takes part, and a fresh checkout has it', async () => {
  // npm starts the tests with variables that lead to the machine's own registry.
  for (const name of Object.keys(process.env)) if (/^npm_config_/i.test(name)) vi.stubEnv(name, undefined);
  const other = await serve();
  onTestFinished(other.close);
  const { enclosure } = machine({
    files: { '.npmrc': `registry=${registry.url}/\n//${registry.host}/:_authToken=${TOKEN}\n` },
  });
  const {
    sh,
    put,
    pathsIn,
    changes: _,
    onDisk: __,
    ...layout
  } = workspaceOf({
    'package.json': '{"name":"app"}',
    'package-lock.json': '{"lockfileVersion":3,"packages":{"":{"name":"app"}}}',
  });
  const workspace = { ...enclosure(), ...layout, origin: layout.repo };
  const owner = { settings: Settings.parse({}), fence: 0, signal: new AbortController().signal };
  const launch = { base: sh('git rev-parse HEAD'), setup: 'npm ci', limits: { commandMinutes: 2 } };
  await setUp(owner, workspace, launch, { repo: layout.repo });
  await adoptSetup(workspace);
  await Promise.all([saveTemplate(workspace), savePristineHome(workspace)]);

  const hooks = 'git config core.hooksPath x && touch .git/hooks/x .git/info/lefthook.checksum && ! touch .git/info/x';
  const prepare = `${hooks} && (cat ~/.npmrc; env) >> ~/seen`;
  put({
    'package.json': JSON.stringify({ name: 'app', scripts: { prepare } }),
    '.npmrc': `@private:registry=${other.url}/\n`,
  });
  const { text } = await install(owner, workspace, launch, { packages: ['@private/core'] });
  expect(text).toContain('Installed with');
  expect(other.asked).toEqual([]);
  expect(readFileSync(join(layout.home, 'seen'), 'utf8')).not.toMatch(new RegExp(`${TOKEN}|^https?_proxy`, 'im'));
  const { tree } = await snapshot(workspace, { written: [] });
  expect(pathsIn(tree)).toEqual(['.npmrc', 'package-lock.json', 'package.json']);
  expect(await addedPackages(workspace, launch.base, tree)).toEqual(['@private/core ^1.0.0, in package.json']);

  const prove = async (number) => {
    sh('git add -A && git commit -qm Work');
    const fresh = { ...treeAt(workspace, number), home: `${layout.home}-${number}` };
    await createTree(workspace, fresh);
    await checkOut(fresh, sh('git rev-parse HEAD'));
    return { ...(await setUpFresh(owner, workspace, fresh, launch)), repo: fresh.repo };
  };
  const proved = await prove(2);
  expect(proved).toMatchObject({ passed: true, unproved: undefined });
  expect(existsSync(join(proved.repo, 'node_modules/@private/core/index.js'))).toBe(true);

  // The lock file is now out of step.
  writeFiles(layout.repo, { 'package.json': '{"name":"app","dependencies":{"spare":"1.0.0"}}' });
  expect((await prove(3)).passed).toBe(false);

  const forbidding = { ...owner, settings: Settings.parse({ sandbox: { install: false } }) };
  expect((await install(forbidding, workspace, launch, { packages: ['spare'] })).text).toContain('forbid');
}, 90_000);

test('only a registry’s package can be asked for', () => {
  const odd = ['-g', '../a', './a', '/a', 'a/b', 'https://a.invalid/b', 'a@github:b/c', 'a@..', 'a@file:b', 'a\nb'];
  for (const pattern of Object.values(SPECS)) expect(odd.filter((spec) => pattern.test(spec))).toEqual([]);
  expect([SPECS.node.test('a.tgz'), SPECS.python.test('a.whl')]).toEqual([false, false]);
  expect([SPECS.node.test('@a/b@^1.2'), SPECS.node.test('tar'), SPECS.python.test('a[b]>=1,<2')]).toEqual([
    true,
    true,
    true,
  ]);
});

test.each([
  ['package.json', '{"overrides":{"a":{"b":"user/repo"}}}'],
  ['Cargo.toml', '[patch.crates-io]\na = { git = "https://a.invalid" }'],
  ['pyproject.toml', '[project]\n[[tool.uv.index]]\nurl = "https://a.invalid"'],
  ['go.mod', 'replace a.invalid/a => b.invalid/b v1.0.0'],
])('a source in %s counts only if the user put it there', (path, text) => {
  expect(() => vetted(path, text, undefined)).toThrow('Only a human');
  expect(() => vetted(path, text, text)).not.toThrow();
});

test.each([
  ['requirements.txt', 'a==1\n', 'a==1\nB-c==2.0\n'],
  ['requirements.txt', 'b_c[fast]==1 ; os_name=="posix"  # why\n', 'B-c[fast]==2.0 ; os_name=="posix"  # why\n'],
  ['requirements.txt', 'b-c==0; a\nb-c==1; b\n', 'B-c==2.0; a\nB-c==2.0; b\n'],
  ['pyproject.toml', '[project]\ndependencies = ["b-c; \\"a\\""]', '[project]\ndependencies = ["B-c>=2.0; \\"a\\""]'],
  ['pyproject.toml', "[project]\ndependencies = ['b.c[fast]<2']", '[project]\ndependencies = ["B-c[fast]>=2.0"]'],
  [
    'pyproject.toml',
    '[project]\ndependencies = [\n  "a[x]",\n]\n',
    '[project]\ndependencies = [\n  "B-c>=2.0",\n  "a[x]",\n]\n',
  ],
])('what pip installs is listed in %s', (path, before, after) => {
  const texts = new Map([[path, before]]);
  const files = { read: (name) => texts.get(name), write: (name, text) => texts.set(name, text) };
  listRequirements({ files, folder: '.', packages: ['B-c'], dev: false }, ['b_c-2.0-py3-none-any.whl']);
  expect([...texts]).toEqual([[path, after]]);
});

test('a manifest keeps its line endings', async () => {
  const workspace = workspaceOf({ 'requirements.txt': 'a==1\r\n' });
  listRequirements({ files: await filesOf(workspace), folder: '.', packages: ['b==2'], dev: false }, []);
  expect(readFileSync(join(workspace.repo, 'requirements.txt'), 'utf8')).toBe('a==1\r\nb==2\r\n');
});

test('no package is added to a list that pins hashes', () => {
  const files = { read: () => 'a==1 \\\n  --hash=sha256:00\n' };
  expect(() => listRequirements({ files, folder: '.', packages: ['a'], dev: false }, [])).toThrow(/pins hashes/);
});

test.each([
  '/work/shop/',
  '/work',
  'git@Example.com:Acme/shop.git',
  'ssh://git@example.com:22/acme/shop',
  'example.com/acme',
])('settings under %s hold for that repository and no other', (key) => {
  const own = { sandbox: { hosts: ['b:1'] }, limits: { budgetUsd: 3 } };
  const settings = Settings.parse({ sandbox: { hosts: ['a:1'], diskGb: 1 }, repositories: { [key]: own } });
  expect(settingsFor(settings, { repo: '/work/shop', repository: 'example.com/acme/shop' })).toMatchObject({
    sandbox: { hosts: ['a:1', 'b:1'], diskGb: 1 },
    limits: { budgetUsd: 3, steps: 40 },
  });
  expect(settingsFor(settings, { repo: '/workshop', repository: 'example.com/acme2/shop' })).toBe(settings);
});

test('of a path and a remote that both match, the key nearer to the repository wins', () => {
  const repositories = { 'a.io/b/c': { stepsAtOnce: 1 }, '/a/long/way/home': { stepsAtOnce: 2 } };
  const where = { repo: '/a/long/way/home/work/c', repository: 'a.io/b/c' };
  expect(settingsFor(Settings.parse({ repositories }), where).stepsAtOnce).toBe(1);
});
