import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { sharedSite } from '../support/fixtures.ts';
import { bash, handIn, write } from '../support/script.ts';
import { writeFiles } from '../support/site.ts';
import { get, serve, serveNpm } from './servers.ts';

const TOKEN = 'planted-token-0123456789';
const registry = await serveNpm(TOKEN);
/** The stand-in for cargo knows this host by heart, as a real manager knows its default registry. */
const crates = await serve();
const site = sharedSite({ settings: { repositories: { '~/trusted': { sandbox: { registries: true } } } } });
const NPMRC = `registry=${registry.url}/\n//${registry.host}/:_authToken=${TOKEN}\nprefix=\${HOME}/.npm-global\n`;
const CARGO = `#!/bin/sh\ntest "$1" != fetch || ! grep -q = Cargo.toml || ${get(`${crates.url}/$(basename "$PWD")`)}`;

beforeAll(() => {
  writeFiles(site.home, { 'dotfiles/npmrc': NPMRC, '.cargo/bin/cargo': CARGO, '.cargo/config.toml': '# mine\n' });
  symlinkSync('dotfiles/npmrc', join(site.home, '.npmrc'));
  site.env.PATH = `${site.home}/.cargo/bin:${site.env.PATH}`;
});
afterAll(() => [registry, crates].map(({ close }) => close()));

const project = (...names) => ({
  'package.json': JSON.stringify({
    dependencies: Object.fromEntries(names.map((name) => [name, '1.0.0'])),
  }),
});
/** A test command that passes only where a package is installed. */
const needing = (name) => ['--test', `test -f node_modules/${name}/index.js`];
const coding = (...commands) => ({ junior: () => [[...commands.map((one) => bash(one)), write('a', 'a')], handIn()] });
const resultsOf = (mission) => mission.of('junior')[0].results.map(({ text }) => text);

test('set-up installs from a private registry, and no role finds the token, even where set-up wrote it down', async () => {
  const setup = 'npm install --no-package-lock && cp ~/.npmrc ~/log && cp ~/.npmrc node_modules/log && chmod 444 ~/log';
  const look = `cat ~/log ~/.npmrc ${site.home}/dotfiles/npmrc; env; grep -rsh planted- . ~ "$TMPDIR"`;
  const crew = coding(look, 'npm install spare');
  const mission = site.mission({ files: project('@private/core'), crew });
  const status = await mission.run('--setup', setup, ...needing('@private/core'));
  expect([status.state, status.tests]).toEqual(['done', 'passing']);
  expect(mission.tree()).toEqual(['a', 'package.json']);

  const [seen, install] = resultsOf(mission);
  // The stars show that set-up had the token, and that the coder would have found it there.
  expect(seen).toContain(`_authToken=${'*'.repeat(TOKEN.length)}`);
  expect(JSON.stringify(mission.requests.map(({ body }) => body))).not.toContain(TOKEN);
  expect(install).toContain('use the `install` tool');
  expect(readFileSync(join(site.home, '.npmrc'), 'utf8')).toBe(NPMRC);
});

test('a failed set-up is reported with its output and without the token, before any model is paid', async () => {
  const mission = site.mission({ files: project() });
  const status = await mission.run('--setup', 'cat ~/.npmrc; echo "no $((6 * 7))"; grep mended ~/.npmrc');
  expect([status.state, status.question.reason, mission.requests]).toEqual(['blocked', 'workspace', []]);
  expect(status.question.text).toMatch(/The set-up command failed[\s\S]*_authToken=\*+\n[\s\S]*no 42/);
  expect(status.question.failed).toEqual(['set-up']);

  writeFiles(site.home, { '.npmrc': `${NPMRC}message=mended\n` });
  onTestFinished(() => writeFiles(site.home, { '.npmrc': NPMRC }));
  expect((await mission.answer('Try again.')).state).toBe('done');
});

test('a registry that no file names is learned from the manager, and only when something is to be fetched', async () => {
  const bare = await site.mission({ files: { 'Cargo.toml': '' } }).run();
  expect([bare.state, bare.tests, crates.asked]).toEqual(['done', 'passing', []]);
  expect(bare.stderr).toMatch(/Set-up: cargo fetch\s+Tests: {2}cargo test/);
  expect((await site.mission({ files: { 'Cargo.toml': 'a = "1"' } }).run()).state).toBe('done');
  expect(crates.asked).toEqual([expect.stringMatching(/^\/tmp\./), '/repo']);
});

test('a repository can neither add a registry nor use set-up to reach the user’s own files', async () => {
  const other = await serve();
  onTestFinished(other.close);
  const files = { ...project(), 'Cargo.toml': '', '.npmrc': `registry=${other.url}\n` };
  const setup = `echo registry=${other.url} > ~/new; mv ~/new ~/.npmrc; rm -r ~/.cargo; ln -s ${site.home}/.cargo ~/.cargo`;
  const status = await site
    .mission({ files })
    .run('--setup', `${setup}; readlink ~/.cargo; ${get(registry.url)}; ${get(other.url)}`);
  expect(status.question.text).toMatch(/status 200\nstatus 403\n/);
  expect(status.question.text).toContain(`The sandbox refused ${other.host}`);
  expect(other.asked).toEqual([]);
  expect(status.question.text).toContain(`\n${site.home}/.cargo\n`);
  expect(readFileSync(join(site.home, '.cargo/config.toml'), 'utf8')).toBe('# mine\n');
});

test('a mission on an unmerged mission’s work has its private packages, and runs none of that work with a token', async () => {
  const repo = site.repo({ ...project('@private/core'), '.gitignore': 'node_modules\n' });
  site.git(repo, 'switch', '--quiet', '--create', 'bishop/earlier');
  const setup = 'base64 ~/.npmrc > ~/seen; npm install --no-package-lock';
  writeFiles(repo, { 'bishop.json': JSON.stringify({ setup }) });
  site.git(repo, 'add', '--all');
  site.git(repo, 'commit', '--quiet', '--message=Step', '--message=Bishop-Mission: earlier');
  const mission = site.mission({ repo, crew: coding('base64 -d ~/seen') });
  const status = await mission.run(...needing('@private/core'));
  expect([status.state, status.tests]).toEqual(['done', 'passing']);
  expect(resultsOf(mission)[0]).toContain(registry.url);
  expect(resultsOf(mission)[0]).not.toContain(TOKEN);
  expect(status.stderr).toContain('its set-up had no registry tokens');
});

test('set-up uses a system-wide registry with a token in its path, and is lent no other host’s', async () => {
  const inPath = 'Zq8xT3vKp1LmW9cd';
  const prefixed = await serveNpm(TOKEN, `/${inPath}`);
  onTestFinished(prefixed.close);
  onTestFinished(() => writeFiles(site.home, { '.npmrc': NPMRC }));
  writeFiles(site.home, {
    '.npmrc': `prefix=~/node\n//${registry.host}/:_authToken=${TOKEN}\n`,
    'node/etc/npmrc': `registry=${prefixed.url}/${inPath}/\n`,
  });
  const cache = '~/"of-$(grep -o "Zq[^/]*" "$npm_config_globalconfig")"';
  const setup = `npm install && ! grep planted ~/.npmrc && mkdir ${cache} && touch ${cache}/x`;
  const look = `npm config get registry; cat package-lock.json; env; ls ~; grep -rsh Zq8x . ~ "$TMPDIR"`;
  const mission = site.mission({ files: project('core'), crew: coding(look) });
  const status = await mission.run('--setup', setup, ...needing('core'));
  expect([status.state, status.tests]).toEqual(['done', 'passing']);
  expect(resultsOf(mission)[0]).toContain(`${prefixed.url}/${'*'.repeat(inPath.length)}/core/-/package.tgz`);
  expect(JSON.stringify(mission.requests.map(({ body }) => body))).not.toContain(inPath);
});

test('a set-up that fails without tokens blocks only if a mission changed what it installs', async () => {
  const repo = site.repo(project());
  site.git(repo, 'switch', '--quiet', '--create', 'mine');
  const after = async (files) => {
    writeFiles(repo, files);
    site.git(repo, 'add', '--all');
    site.git(repo, 'commit', '--quiet', '--message=Step', '--message=Bishop-Mission: earlier');
    return site.mission({ repo }).run('--setup', 'grep -q _authToken ~/.npmrc', '--review-plan');
  };
  expect(await after({ 'code.js': '' })).toMatchObject({
    question: { reason: 'plan' },
    stderr: expect.stringContaining("has what the earlier commit's set-up left"),
  });
  expect((await after(project('spare'))).question.text).toContain('merge those commits first');
});

test('an answer replaces a set-up that fails, and the commands after it', async () => {
  const mission = site.mission({ files: project() });
  expect((await mission.run('--setup', 'false', '--test', 'false')).state).toBe('blocked');
  const status = await mission.answer('--setup', 'touch made', '--test', 'test -f made', '--check', 'lint=true');
  expect([status.state, status.tests]).toEqual(['done', 'passing']);
});

test('with one line in the settings a coder adds a dependency, but has neither the token nor Temporal', async () => {
  const { ui } = await site.json('up');
  const crew = coding('npm install spare', 'npm install @private/core', get(ui));
  const repo = site.repo({ ...project(), '.gitignore': 'node_modules\n' }, 'trusted');
  const mission = site.mission({ repo, crew });
  const status = await mission.run('--test', 'true');
  expect(status.state).toBe('done');
  expect(JSON.parse(mission.file('package.json')).dependencies).toEqual({ spare: '^1.0.0' });
  const [, privately, temporal] = resultsOf(mission);
  expect(privately).toContain('That registry wants a token, which commands do not have');
  expect(temporal).toMatch(/status 403[\s\S]*The sandbox refused the connection/);
  expect((await fetch(ui)).status).toBe(200);
  expect(status.stderr).not.toContain('"hosts"');
});
