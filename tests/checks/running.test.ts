// Checks and hooks in a real sandbox, with no mission around them.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { asConfig } from '../../activities/git/git.ts';
import { runCheck } from '../../activities/toolchains/checks/running.ts';
import { findHooks, preCommitBefore, runHooks } from '../../activities/toolchains/hooks/hooks.ts';
import { checkoutsHooks } from '../../activities/toolchains/hooks/own-hooks.ts';
import { machine } from '../sandbox/machine.ts';
import { writeFiles } from '../support/site.ts';

const COMMIT = 'git -c user.name=T -c user.email=t@example.invalid commit -qm Begin';

/** `own` are files that only the user's checkout has. */
function project(files, own = {}, format = 'sha1') {
  const { home, enclosure, open } = machine();
  const checkout = join(home, 'shop');
  const commitConfig = asConfig(['user.name=Ann O’Dev', 'user.email=ann@corp.example', 'commit.gpgsign=true']);
  const tree = { ...enclosure(), checkouts: [checkout], commitConfig };
  const sh = (script, cwd = tree.repo) => `${execFileSync('sh', ['-ec', script], { cwd })}`.trim();
  writeFiles(checkout, files);
  sh(`git init -q --object-format=${format} && git add -A && ${COMMIT}`, checkout);
  writeFiles(checkout, own);
  sh(`rmdir .git && git clone -q ${checkout} .`);
  const sandbox = open({ workspace: tree });
  onTestFinished(() => sandbox.close());
  const launch = { base: sh('git rev-parse HEAD') };
  return {
    sh,
    tree,
    home,
    checkout,
    check: (command, minutes = 1) => runCheck(sandbox, tree, { name: 'test', command }, minutes),
    /** The hook's result without a change, which is staged in a second clone. */
    async preCommitWithout(path) {
      await findHooks(tree, launch);
      const work = { ...tree, repo: join(home, 'work') };
      sh(`git clone -q . ${work.repo} && cd ${work.repo} && touch ${path} && git add -A`);
      return preCommitBefore(sandbox, tree, work, launch, 1);
    },
    async hooksOn(change, message = 'fix: it') {
      await findHooks(tree, launch);
      writeFiles(tree.repo, change);
      sh('git add -A');
      return runHooks(sandbox, tree, launch, message, 1);
    },
  };
}

test('a failure is told in brief, and its whole log is where a role can read it', async () => {
  const suite = `const { test } = require('node:test');
    for (let i = 0; i < 90; i++) test('fine ' + i, () => i !== 45 ? console.log('x'.repeat(900)) : require('assert').fail('half is lost'));`;
  const manifest = JSON.stringify({ scripts: { more: 'node --test && node other.js' } });
  const { check } = project({ 'a.test.js': suite, 'package.json': manifest });
  const run = await check('node --test');
  expect(run).toMatchObject({ passed: false, failures: ['a.test.js > fine 45'], passedCount: 89, cause: undefined });
  expect(run.output).toContain('half is lost');
  expect(run.output.length).toBeLessThan(1000);
  expect(readFileSync(run.log, 'utf8')).toMatch(/fine 0\b[\s\S]*fine 44[\s\S]*fine 89/);
  expect(await check(`grep -c "fine 89" ${run.log} && ! touch ${run.log}`)).toMatchObject({ passed: true });
  expect((await check('npm run more')).failures).toBeUndefined();
});

test('a project’s tests can edit a line and print in colour, as they can on the user’s machine', async () => {
  const prompt = `const input = new stream.PassThrough();
    const typed = readline.createInterface({ input, output: new stream.PassThrough(), terminal: true });
    typed.write('ab');
    typed.write(null, { name: 'backspace' });
    assert.equal(typed.line, 'a');
    assert.equal(process.env.NO_COLOR, undefined);
    console.log('\\x1b[31mred');`;
  const { passed, output } = await project({ prompt }).check('node -e "$(cat prompt)"');
  expect([passed, output]).toEqual([true, 'red\n[exit code 0]']);
});

test('only the JUnit reports that a run wrote are read', async () => {
  const report = (name) =>
    `<testsuite name="s"><testcase name="${name}"><failure message="no"/></testcase></testsuite>`;
  const runner = `require('fs').writeFileSync('new.xml', '${report('new')}'); process.exit(1)`;
  const { check } = project({ 'old.xml': report('old'), 'run.js': runner });
  expect((await check('node run.js')).failures).toEqual(['s > new']);
});

test('a failure that the sandbox causes comes with its fix, and no other does', async () => {
  const { check, checkout } = project(
    { '.gitignore': '.env\n*.log\nlocal.js\n' },
    { '.env': 'SHOP_KEY=secret\n', 'test.log': '', 'local.js': '' },
  );
  const copy = JSON.stringify({ [checkout]: { copy: ['.env'] } });
  const saying = (text) => `echo "${text}"; exit 1`;
  for (const [command, fix] of [
    ['absent-linter .', 'no program named absent-linter'],
    ['node -e "fs.readFileSync(\'.env\')"', copy],
    ['node -r ./local -e 1', '"copy":["local.js"]'],
    [saying('SHOP_KEY is not set'), copy],
    [saying('Error: getaddrinfo EAI_AGAIN api.example.com'), '"hosts": ["api.example.com"]'],
    [saying('connect ECONNREFUSED 127.0.0.1:5432'), '"hosts": ["localhost:5432"]'],
  ])
    expect((await check(command)).cause, command).toContain(fix);
  expect((await check('sleep 9', 0.005)).cause).toContain('commandMinutes');
  for (const command of [
    './not-written-yet.sh',
    'cat missing.txt',
    `rm -f test.log; ${saying('test user not found')}`,
    saying('getaddrinfo ENOTFOUND nowhere.invalid'),
    saying('connect ECONNREFUSED 127.0.0.1:3000'),
  ])
    expect((await check(command)).cause, command).toBeUndefined();
});

test('hooks are those of the base, see the staged change, and may write to a git that is not the real one', async () => {
  const { hooksOn, sh } = project({
    '.husky/pre-commit': '. "$(dirname "$0")/_/husky.sh"\ngit tag written\nsh scripts/rules.sh',
    '.husky/commit-msg': 'grep -q "^fix: " "$1"',
    'scripts/rules.sh': '! git diff --cached | grep TODO',
  });
  const off = { '.husky/pre-commit': 'true', '.husky/commit-msg': 'true', 'scripts/rules.sh': 'true' };
  expect(await hooksOn({ 'a.txt': 'done\n' }, "fix: it's $(done)")).toMatchObject([{ passed: true }, { passed: true }]);
  expect(await hooksOn({ ...off, 'a.txt': 'TODO\n' }, 'Stuff')).toMatchObject([
    { name: 'pre-commit', passed: false, output: expect.stringContaining('+TODO'), cause: undefined },
    { name: 'commit-msg', passed: false },
  ]);
  expect(sh('git tag')).toBe('');
});

test('the checkout’s own hooks run with the files that they name, and say so when a program or a file is missing', async () => {
  const { hooksOn, sh, checkout } = project(
    { 'ci/message': '#!/bin/sh\n. "$(dirname "$(readlink "$0")")/rules"\n', 'ci/rules': '. .git/hooks/.env\n' },
    {
      '.git/hooks/pre-commit': '#!/bin/sh\n. "$(dirname "$0")/lib/common.sh"\n',
      '.git/hooks/lib/common.sh': '"$(dirname "$0")/scan"',
      '.git/hooks/scan': '#!/bin/sh\nabsent-scanner\n',
      '.git/hooks/.env': 'TOKEN=secret',
    },
  );
  sh('ln -s ../../ci/message .git/hooks/commit-msg && echo "true .git/hooks/.env" >> ci/message', checkout);
  expect(await hooksOn({ 'ci/message': '#!/bin/sh\n' })).toMatchObject([
    { name: 'pre-commit', cause: expect.stringContaining('absent-scanner') },
    { name: 'commit-msg', cause: expect.stringContaining('It needs .env from your hooks') },
  ]);
});

test('nothing is taken from the checkout’s hooks that is unnamed, large, elsewhere, personal or ignored by git', async () => {
  const { sh, checkout, home } = project(
    { 'a.txt': '' },
    {
      '.git/hooks/pre-commit': '#!/bin/sh\n# ./notes\ngrep token ./big ./away ./ci.env ../config\nrun-parts "$0.d"\n',
      ...Object.fromEntries(
        ['notes', 'token', 'ci.env', 'pre-commit.d/one'].map((name) => [`.git/hooks/${name}`, 'text']),
      ),
      '.git/hooks/big': 'x'.repeat(300_000),
    },
  );
  sh('ln -s ../config .git/hooks/away', checkout);
  const { siblings } = (await checkoutsHooks(checkout)).scripts['pre-commit'];
  expect(siblings.map(({ path, text }) => [path, text])).toEqual([
    ['big', undefined],
    ['away', undefined],
    ['ci.env', undefined],
    ['pre-commit.d/one', 'text'],
  ]);
  writeFiles(home, { '.gitconfig': '[core]\nhooksPath = ~/mine\n', 'mine/commit-msg': '#!/bin/sh\n' });
  expect(await checkoutsHooks(checkout)).toEqual({ scripts: {} });
  sh('git config core.hooksPath .git/hooks', checkout);
  expect(Object.keys((await checkoutsHooks(checkout)).scripts)).toEqual(['pre-commit']);
  writeFiles(home, { 'local/pre-commit': '#!/bin/sh\n. ./settings\n', 'local/settings': 'text' });
  sh(`git config core.hooksPath ${home}/local`, checkout);
  expect((await checkoutsHooks(checkout)).scripts['pre-commit'].siblings).toMatchObject([{ text: undefined }]);
});

test('a hook sees the commit’s author and the submodules, with no signing, in a SHA-256 repository too', async () => {
  const hook = `test "$(git config user.name) $GIT_AUTHOR_EMAIL" = 'Ann O’Dev ann@corp.example'
    test -z "$(git config commit.gpgsign)"
    ./lib/lint.sh
    test "$(git status --porcelain)" = 'A  a.txt'
    test "$(git -C lib rev-parse HEAD)" = "$(git rev-parse :lib)"`;
  const { hooksOn, sh, tree, checkout } = project(
    { '.husky/pre-commit': hook, 'lint.sh': '#!/bin/sh\n' },
    {},
    'sha256',
  );
  sh(`git -c protocol.file.allow=always submodule -q add ${checkout} lib && ${COMMIT}`);
  tree.submodules.push('lib');
  expect(await hooksOn({ 'a.txt': '' })).toMatchObject([{ passed: true }]);
});

test.each([
  ['wants a file of the step’s kind', 'grep "js$"'],
  ['refuses the step’s kind of file', 'grep -v "js$"'],
])('a pre-commit hook that objects to an empty index and %s was not failing already', async (_, rule) => {
  const hook = `git diff --cached --name-only | ${rule} || { echo Refused.; exit 1; }`;
  expect(await project({ '.husky/pre-commit': hook }).preCommitWithout('a.js')).toMatchObject({ passed: true });
});
