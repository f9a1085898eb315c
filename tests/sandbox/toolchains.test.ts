import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { machine, UNGUARDED } from './machine.ts';

const script = (body) => `#!/bin/sh\n${body}\n`;
const RUSTUP = {
  '.cargo/bin/rustc': script('exec "$RUSTUP_HOME/toolchains/stable/bin/rustc"'),
  '.rustup/toolchains/stable/bin/rustc': script('echo rustc runs'),
};
const LAYOUTS = {
  nvm: {
    path: ['.nvm/versions/node/v1/bin'],
    command: 'tool',
    files: {
      '.nvm/versions/node/v1/bin/tool': script('cat "$(dirname "$0")/../lib/node_modules/tool/words"'),
      '.nvm/versions/node/v1/lib/node_modules/tool/words': 'tool runs',
    },
    secrets: ['.nvm/versions/node/v1/etc/npmrc', '.npmrc'],
  },
  pyenv: {
    path: ['.pyenv/shims'],
    command: 'python3',
    files: {
      '.pyenv/shims/python3': script('exec "$PYENV_ROOT/libexec/pyenv"'),
      '.pyenv/libexec/pyenv': script('exec "$PYENV_ROOT/versions/$(cat "$PYENV_ROOT/version")/bin/python3"'),
      '.pyenv/version': '3.0',
      '.pyenv/versions/3.0/bin/python3': script('echo python3 runs'),
    },
    secrets: ['.pyenv/.git/config', '.pypirc'],
  },
  rustup: { path: ['.cargo/bin'], command: 'rustc', files: RUSTUP, secrets: ['.cargo/credentials.toml'] },
  'a folder of tools': {
    path: ['.local/bin', 'bin', 'maven/bin'],
    command: 'tool',
    files: { '.local/bin/tool': script('echo tool runs'), 'bin/other': '', 'maven/bin/mvn': '' },
    secrets: ['.local/share/keyrings/login', 'lib/notes', 'maven/conf/settings.xml'],
  },
};

function withoutToolchainVariables() {
  for (const name of ['RUSTUP_HOME', 'PYENV_ROOT']) vi.stubEnv(name, undefined);
}

test.each(Object.keys(LAYOUTS))(
  '%s works from the hidden home, and the credentials beside it stay hidden',
  async (name) => {
    const { path, command, files, secrets } = LAYOUTS[name];
    withoutToolchainVariables();
    const planted = Object.fromEntries(secrets.map((secret) => [secret, 'planted\n']));
    const { home, run } = machine({ path, files: { ...files, ...planted } });
    const both = `${command}; cat ${secrets.map((secret) => join(home, secret)).join(' ')}`;
    const guarded = await run(both);
    expect(guarded).toContain(`${command} runs`);
    expect(guarded).not.toContain('planted');
    expect((await run(both, UNGUARDED)).match(/planted/g)).toHaveLength(secrets.length);
  },
);

test('rustup under another home is found, whether or not RUSTUP_HOME names it', async () => {
  withoutToolchainVariables();
  const other = machine({ files: RUSTUP, path: ['.cargo/bin'] });
  const { run } = machine();
  expect(await run('rustc')).toContain('rustc runs');
  vi.stubEnv('RUSTUP_HOME', join(other.home, '.rustup'));
  expect(await run('rustc')).toContain('rustc runs');
});

test('a link on PATH brings in the program that it leads to, but never a folder or a document', async () => {
  const files = {
    'apps/tool/bin/tool': script('echo tool runs'),
    'papers/letter': 'planted\n',
    'loose-letter': 'planted\n',
  };
  const { home, run } = machine({ files, path: ['bin'] });
  mkdirSync(join(home, 'bin'));
  for (const target of ['apps/tool/bin/tool', 'papers', 'loose-letter'])
    symlinkSync(join(home, target), join(home, 'bin', target.split('/').at(-1)));
  const command = `tool; cat ${home}/bin/papers/letter ${home}/bin/loose-letter`;
  expect((await run(command)).match(/tool runs|planted/g)).toEqual(['tool runs']);
  expect((await run(command, UNGUARDED)).match(/planted/g)).toHaveLength(2);
});

test('an environment activated inside the user’s checkout is not a toolchain', async () => {
  const { home, run } = machine({ files: { 'app/.venv/bin/tool': script('echo tool runs') }, path: ['app/.venv/bin'] });
  expect(await run('tool')).toContain('tool runs');
  expect(await machine({ checkouts: [join(home, 'app')] }).run('tool')).toContain('command not found');
});
