import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { ECOSYSTEMS } from '../../activities/toolchains/ecosystems/table.ts';
import { narrowed } from '../../activities/toolchains/registries/narrowing.ts';
import { configuredHosts, registryConfigOf } from '../../activities/toolchains/registries/registries.ts';
import { secretsIn, withoutSecrets } from '../../activities/toolchains/registries/tokens.ts';
import { managersRunBy } from '../../activities/toolchains/setup/needs.ts';
import { machine } from './machine.ts';

const SECRET = 'planted-0123456789';
const HOST = 'packages.example.invalid';
const variable = (name) => `\${${name}}`;

function configOf(manager, files, env = {}) {
  const { registry } = ECOSYSTEMS.find(({ name }) => name === manager);
  const moving = /^(npm_config_userconfig|(PIP|UV)_CONFIG_FILE|NETRC|(CARGO|COMPOSER|XDG_CONFIG)_HOME)$/i;
  for (const name of Object.keys(process.env))
    if (registry.variables.test(name) || moving.test(name)) vi.stubEnv(name, undefined);
  const { home } = machine({ files });
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value.replace('~', home));
  const config = registryConfigOf([registry]);
  // What the machine that runs the tests has configured for everyone is no part of them.
  const isPlanted = ({ name, text }) => !name.startsWith('.system/') || text.includes(HOST);
  return { ...config, files: config.files.filter(isPlanted) };
}

test.each([
  ['npm', 'a file', { '.npmrc': `registry=https://${HOST}/\r\n//${HOST}/:_authToken=${SECRET}\r\n` }],
  [
    'npm',
    'variables that its file names',
    { '.npmrc': `registry=${variable('WHERE')}\n//${HOST}/:_authToken=${variable('PASS')}` },
    { WHERE: `https://${HOST}/`, PASS: SECRET },
  ],
  ['yarn', 'a file', { '.yarnrc.yml': `npmRegistryServer: "https://${HOST}"\nnpmAuthToken: '${SECRET}'\n` }],
  ['pip', 'a URL', { '.pip/pip.conf': `[global]\nindex-url = https://me:${SECRET}@${HOST}/simple\n` }],
  [
    'yarn',
    'the line below',
    { '.yarnrc.yml': `npmRegistryServer: "https://${HOST}"\nnpmAuthToken:\n  ${SECRET} # work\n` },
  ],
  ['pip', 'a URL with an e-mail address', {}, { PIP_INDEX_URL: `https://me@corp.invalid:${SECRET}@${HOST}/simple` }],
  ['pip', 'a URL with no user', {}, { PIP_INDEX_URL: `https://:${SECRET}@${HOST}/simple` }],
  ['pip', 'a proxy', { '.pip/pip.conf': `[global]\nindex-url = https://${HOST}\nproxy = me:${SECRET}@proxy:8080` }],
  ['yarn', 'a proxy', { '.yarnrc': `registry "https://${HOST}"\nproxy "me:${SECRET}@proxy:80"` }],
  ['cargo', 'a proxy', { '.cargo/config.toml': `index = "https://${HOST}"\nproxy = "me:${SECRET}@proxy:8080"` }],
  ['pip', 'a variable', {}, { PIP_INDEX_URL: `https://${SECRET}@${HOST}/simple` }],
  [
    'pip',
    'a file that a variable names',
    { 'work.conf': `[global]\nindex-url = https://me:${SECRET}@${HOST}/simple\n` },
    { PIP_CONFIG_FILE: '~/work.conf' },
  ],
  ['npm', 'a path', { '.npmrc': `registry=https://${HOST}/${SECRET}/npm/\n//${HOST}/${SECRET}/npm/:always-auth=true` }],
  ['npm', 'a path’s variable', { '.npmrc': `registry=https://${HOST}/${variable('PART')}/` }, { PART: SECRET }],
  ['pip', 'a variable’s path', {}, { PIP_INDEX_URL: `https://${HOST}/${SECRET}/simple` }],
  ['pip', 'a query', { '.pip/pip.conf': `[global]\nfind-links = https://${HOST}/wheels?token=${SECRET}` }],
  [
    'npm',
    'its prefix',
    { 'node/etc/npmrc': `registry=https://${HOST}/\n//${HOST}/:_authToken=${SECRET}` },
    { npm_config_prefix: '~/node', npm_config_globalconfig: '' },
  ],
  [
    'pip',
    'a system-wide file',
    { 'xdg/pip/pip.conf': `[global]\nindex-url = https://me:${SECRET}@${HOST}/simple` },
    { XDG_CONFIG_DIRS: '~/xdg' },
  ],
  ['uv', 'variables', {}, { UV_INDEX: `work=https://${HOST}/simple`, UV_INDEX_WORK_PASSWORD: SECRET }],
  [
    'cargo',
    'two files',
    {
      '.cargo/config.toml': `[registries.work]\nindex = "sparse+https://${HOST}/"\n`,
      '.cargo/credentials.toml': `[registries.work]\ntoken = "Bearer ${SECRET}"\n`,
    },
  ],
  ['go', '.netrc', { '.netrc': `machine ${HOST} login me password ${SECRET}` }, { GOPROXY: `https://${HOST}|direct` }],
  [
    'composer',
    'JSON',
    { '.composer/config.json': JSON.stringify({ url: `https://${HOST}`, config: { bearer: { [HOST]: SECRET } } }) },
  ],
])('%s’s registry and token are found in %s, and roles get the one without the other', (manager, _, files, env?) => {
  const config = configOf(manager, files, env);
  expect(configuredHosts(config)).toEqual([`${HOST}:443`]);
  expect(secretsIn(config)).toContain(SECRET);
  expect(JSON.stringify(withoutSecrets(config))).toContain(HOST);
  expect(JSON.stringify(withoutSecrets(config))).not.toContain(SECRET);
});

test('a file that mentions HOME neither passes it on nor makes a secret of it', () => {
  const config = configOf('npm', { '.npmrc': `prefix=${variable('HOME')}/.npm-global\n` });
  expect([config.env, secretsIn(config)]).toEqual([{}, []]);
});

test('a token or a registry that is commented out reaches nobody', () => {
  const config = configOf('npm', { '.npmrc': `# was ${SECRET}\n; registry=https://${HOST}/\n` });
  expect(configuredHosts(config)).toEqual([]);
  expect(JSON.stringify(withoutSecrets(config))).not.toContain(SECRET);
});

const withPath = (path) => ({ files: [], env: { PIP_INDEX_URL: `https://${HOST}${path}` } });

test.each([
  '/simple',
  '/repository/npm-group/',
  '/artifactory/api/pypi/pypi-remote/simple',
  '/api/v4/projects/12345678/packages/npm/',
  '/MyCompany/_packaging/SharedFeed%40Local/npm/registry/',
  '/whl/nightly/rocm6.2',
  '/root/pypi/+simple/',
  '/my-project-123456/python-repo/simple/',
  '/repository/npmjs-proxy/crates.io-index.git',
])('the ordinary path %s stays as it is', (path) => {
  expect([withoutSecrets(withPath(path)), secretsIn(withPath(path))]).toEqual([withPath(path), []]);
});

test('a random token in a path is found, whatever its alphabet', async () => {
  const isFound = (seed, encoding, length) => {
    const token = createHash('sha256').update(`${seed}`).digest(encoding).slice(0, length);
    return secretsIn(withPath(`/${token}/acme/simple`)).includes(token);
  };
  const shapes = [fc.nat(), fc.constantFrom('hex', 'base64url'), fc.integer({ min: 16, max: 40 })];
  await fc.assert(fc.property(...shapes, isFound), { seed: 1, numRuns: 500 });
});

const OTHER = 'other.example.invalid';
const PIP = { '.pip/pip.conf': `[global]\nindex-url = https://${HOST}:8443/simple` };

test.each([
  [
    'pip',
    '.netrc',
    { ...PIP, '.netrc': `machine ${OTHER} login a password UNUSED\nmachine ${HOST}\n login b\n password NEEDED` },
  ],
  ['pip', 'a default login', { ...PIP, '.netrc': `machine ${OTHER} password UNUSED default login b password NEEDED` }],
  [
    'npm',
    'hosts',
    { '.npmrc': `registry=http://${HOST}\n//${HOST}/:_authToken=NEEDED\n//${HOST}:81/:_authToken=UNUSED` },
  ],
  ['npm', 'comments', { '.npmrc': `registry=https://me:NEEDED@${HOST}\n# //${HOST}/:_authToken=UNUSED` }],
  [
    'npm',
    'scopes and variables',
    {
      '.npmrc': `@acme:registry=https://${HOST}/\n//${HOST}/:_authToken=${variable('A')}
@else:registry=https://${OTHER}/\n//${OTHER}/:_authToken=${variable('B')}`,
    },
    { A: 'NEEDED', B: 'UNUSED' },
    '"@acme/core"',
  ],
  [
    'npm',
    'a registry that only the project names',
    { '.npmrc': `//${HOST}/:_authToken=NEEDED` },
    { [`npm_config_//${OTHER}/:_authToken`]: 'UNUSED' },
    `@acme:registry=https://${HOST}/`,
  ],
  [
    'yarn',
    'nested settings',
    {
      '.yarnrc.yml': `npmScopes:\r\n  acme:\r\n    npmAuthToken: NEEDED\r\n  else:\r\n    npmAuthToken: UNUSED\r
npmRegistries:\r\n  "https://${OTHER}":\r\n    npmAuthToken: UNUSED\r\n`,
    },
    {},
    '"@acme/core"',
  ],
  [
    'cargo',
    'named registries',
    {
      '.cargo/credentials.toml':
        '[registry]\ntoken = "UNUSED"\n[registries.my-work]\ntoken = "NEEDED"\n[registries.else]\ntoken = "UNUSED"',
    },
    { CARGO_REGISTRY_TOKEN: 'UNUSED', CARGO_REGISTRIES_ELSE_TOKEN: 'UNUSED' },
    'core = { registry = "my-work" }',
  ],
  [
    'uv',
    'named indexes',
    {},
    { UV_INDEX_MY_WORK_PASSWORD: 'NEEDED', UV_INDEX_ELSE_PASSWORD: 'UNUSED' },
    'name = "my-work"',
  ],
  [
    'composer',
    'auth.json',
    { '.composer/auth.json': JSON.stringify({ bearer: { [HOST]: 'NEEDED', [OTHER]: 'UNUSED' } }) },
    {},
    `"url": "https://api.${HOST}/core.zip"`,
  ],
])('%s is lent only the credentials that the project uses: %s', (manager, _, files, env?, needs?) => {
  const lent = JSON.stringify(narrowed(configOf(manager, files, env), { needs: needs ?? '', hosts: [] }).config);
  expect([lent.includes('NEEDED'), lent.includes('UNUSED')]).toEqual([true, false]);
});

test('a plain install is lent nothing of another language’s, and a script is lent all of the project’s', () => {
  const { home } = machine({ files: { 'package.json': '', 'go.mod': '' } });
  const seesNetrc = (command) => managersRunBy(command, home).some(({ files }) => files.includes('.netrc'));
  expect(['npm ci', 'npm ci && go mod download', 'npm ci && make'].map(seesNetrc)).toEqual([false, true, true]);
});
