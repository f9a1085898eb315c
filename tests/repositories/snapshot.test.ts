import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { adoptSetup, restore } from '../../activities/git/restore.ts';
import { snapshot } from '../../activities/git/snapshot.ts';
import { watchForLeftovers } from '../../activities/git/watching.ts';
import { clearLocks } from '../../activities/git/work-tree.ts';
import { workspaceOf } from './workspace.ts';

const FILES = { 'a.txt': 'a\n', 'src/b.txt': 'b\n', 'src/deep/c.txt': 'c\n' };
const NESTED = 'git init -q && echo in > in.txt && git add . && git commit -qm Inner';
const UPHEAVALS = {
  'a file becomes a folder': 'rm a.txt; mkdir a.txt; echo x > a.txt/x',
  'a folder becomes a file': 'rm -r src; echo x > src',
  'a folder becomes a link': 'mv src lib; ln -s lib src',
  'a file becomes a link': 'rm a.txt; ln -s src/b.txt a.txt',
  'a file becomes a repository': `rm a.txt; mkdir a.txt; cd a.txt; ${NESTED}`,
  'a repository is nested in another': `mkdir -p v/w; (cd v/w; ${NESTED}); cd v; git init -q`,
  'names are odd': String.raw`touch -- -rf ':(top)x' '*' 'a "b"\c' ' ' $'two\nlines' 表 $'cr\r'`,
  'only a mode changes': 'chmod +x a.txt',
  'a file changes and keeps its size and time': 'cp -p a.txt t; echo z > a.txt; touch -r t a.txt; rm t',
  'everything is deleted': 'rm -r a.txt src',
  'a folder is made unreadable': 'mkdir out; echo x > out/x; echo x > src/b.txt; chmod 000 out src',
  'a folder is made read-only': 'mkdir out; echo x > out/x; chmod 500 out',
};
const BY_TESTS = { ...UPHEAVALS, 'it hides a file from git': 'mkdir out; echo x > out/x; echo x > out/.gitignore' };

test.each(Object.keys(UPHEAVALS))('the staged tree is exactly the work tree when %s', async (name) => {
  const workspace = workspaceOf(FILES);
  workspace.sh(UPHEAVALS[name]);
  const { tree, ignored } = await snapshot(workspace, { written: [] });
  workspace.sh(`export GIT_INDEX_FILE=../index; git read-tree ${tree}; git checkout-index -a --prefix=../tmp/`);
  expect(workspace.onDisk('../tmp')).toEqual(workspace.onDisk());
  expect(tree).not.toBe(workspace.sh('git rev-parse HEAD^{tree}'));
  expect(ignored).toEqual([]);
});

test.each(Object.keys(BY_TESTS))('a test run is undone when %s', async (name) => {
  const workspace = workspaceOf(FILES);
  workspace.put({ 'src/new.txt': 'new\n', 'src/b.txt': 'edited\n' });
  const [staged, before] = [await snapshot(workspace, { written: [] }), workspace.onDisk()];
  workspace.sh(BY_TESTS[name]);
  await restore(workspace);
  expect(workspace.onDisk()).toEqual(before);
  expect(await snapshot(workspace, { written: [] })).toMatchObject({ tree: staged.tree, ignored: staged.ignored });
});

test('what the tests left once is removed and named if a coder’s command makes it again, unless it is written', async () => {
  const workspace = workspaceOf(FILES);
  const leave = () => workspace.put({ 'report.txt': 'ran\n', 'golden.txt': 'ran\n' });
  for (const _ of ['first run', 'second run']) {
    leave();
    await restore(workspace);
    expect(workspace.sh('ls')).toBe('a.txt\nsrc');
  }
  leave();
  const { tree, ignored } = await snapshot(workspace, { written: [join(workspace.repo, 'golden.txt')] });
  expect(workspace.pathsIn(tree)).toEqual(['a.txt', 'golden.txt', 'src/b.txt', 'src/deep/c.txt']);
  expect(workspace.sh('ls')).toBe('a.txt\ngolden.txt\nsrc');
  expect(ignored).toEqual([expect.stringMatching(/^report\.txt \(removed/)]);
});

test('ignored files that a coder made are named in every round, and those of set-up and the tests are not', async () => {
  const workspace = workspaceOf({ ...FILES, '.gitignore': 'deps/\nlib/\n*.log\n' });
  workspace.put({ 'deps/x.js': '', 'made [by] setup/y.js': '', 'a.txt': 'rewritten by set-up\n' });
  await adoptSetup(workspace);
  workspace.put({ 'tests.log': '' });
  await restore(workspace);
  expect(await snapshot(workspace, { written: [] })).toMatchObject({
    tree: workspace.sh('git rev-parse HEAD^{tree}'),
    ignored: [],
  });

  workspace.put({ 'src/lib/needed.js': '', 'deps/x.js': 'patched', 'src/__pycache__/b.pyc': '' });
  expect((await snapshot(workspace, { written: ['deps/x.js', '../outside', '.'] })).ignored).toEqual([
    'deps/x.js',
    'src/lib/',
  ]);
  await restore(workspace);
  expect((await snapshot(workspace, { written: [] })).ignored).toEqual(['deps/x.js', 'src/lib/']);
  expect(existsSync(join(workspace.repo, 'made [by] setup/y.js'))).toBe(true);
});

test('a link to another repository is committed as a link, and that repository is left alone', async () => {
  const [workspace, other] = [workspaceOf(FILES), workspaceOf(FILES)];
  workspace.sh(`ln -s ${other.repo} link; rm -r src; ln -s ${other.repo} src`);
  expect(workspace.pathsIn((await snapshot(workspace, { written: [] })).tree)).toEqual(['a.txt', 'link', 'src']);
  expect(other.sh('git status --porcelain --branch')).toBe('## main');
});

test('a file that has become a pipe is staged as deleted', async () => {
  const workspace = workspaceOf(FILES);
  workspace.sh('rm a.txt; mkfifo a.txt');
  expect(workspace.pathsIn((await snapshot(workspace, { written: [] })).tree)).toEqual(['src/b.txt', 'src/deep/c.txt']);
});

test('a lock that a killed git left does not stop the next snapshot', async () => {
  const workspace = workspaceOf(FILES);
  workspace.sh('touch new.txt .git/index.lock');
  await expect(snapshot(workspace, { written: [] })).rejects.toThrow('index.lock');
  clearLocks(workspace, 'main');
  expect(workspace.pathsIn((await snapshot(workspace, { written: [] })).tree)).toContain('new.txt');
});

test('no filter of the user’s runs on a coder’s files', async () => {
  const workspace = workspaceOf(FILES);
  const ran = join(workspace.own, 'ran');
  workspace.put({
    '../home/.gitconfig': `[filter "mine"]\nclean = touch ${ran} && cat\n`,
    '.gitattributes': '* filter=mine\n',
    'notes.md': 'x\n',
  });
  vi.stubEnv('HOME', workspace.home);
  expect(workspace.pathsIn((await snapshot(workspace, { written: [] })).tree)).toContain('notes.md');
  expect(existsSync(ran)).toBe(false);
  workspace.sh(`echo y > a.txt; HOME=${workspace.home} git add a.txt`);
  expect(existsSync(ran), 'the user’s own git runs the filter').toBe(true);
});

test('a file that is only moved stays, though it is compiled or ignored, unless the move is what hides it', async () => {
  const workspace = workspaceOf({
    '.gitignore': '*.log\ndist/\nprivate/\n',
    'lib/a.a': '!<arch>\n',
    'keys.json': '{}',
  });
  workspace.put({ 'lib/sample.log': 'kept', 'lib/dist/deep/a.js': 'built', 'other/sample.log': 'not the same' });
  workspace.put({ 'old.log': 'renamed', 'lib/empty': '', 'dist/deep/a.js': 'built' });
  workspace.sh('git add -f lib old.log && git commit -qm Force');
  await adoptSetup(workspace);
  workspace.sh(
    'mv lib vendor && mv old.log new.log && mv vendor/empty nohup.out && mkdir private && mv keys.json private',
  );
  const { tree } = await snapshot(workspace, { written: [] });
  expect(workspace.pathsIn(tree)).toEqual([
    '.gitignore',
    'new.log',
    'vendor/a.a',
    'vendor/dist/deep/a.js',
    'vendor/sample.log',
  ]);
});

test('a program named null is not taken to be asked for', async () => {
  const workspace = workspaceOf(FILES);
  workspace.put({ null: '\x7fELF' });
  expect(workspace.pathsIn((await snapshot(workspace, { written: [] })).tree)).toEqual(Object.keys(FILES));
});

test('a committed environment, or an ignored folder’s placeholder, can be moved', async () => {
  const workspace = workspaceOf({
    '.gitignore': 'logs/\n',
    'a/env/pyvenv.cfg': 'x',
    'a/env/__init__.py': '',
    'a/logs/.gitkeep': '',
  });
  workspace.sh('git add -f a && git commit -qm Force && mv a b');
  const { tree } = await snapshot(workspace, { written: [] });
  expect(workspace.pathsIn(tree)).toEqual(['.gitignore', 'b/env/__init__.py', 'b/env/pyvenv.cfg', 'b/logs/.gitkeep']);
});

test('what the checks write is a leftover, unless they write committed files of its kind too', async () => {
  const workspace = workspaceOf({ 'gen/index.js': '', 'data/fixture.json': '' });
  const made = { 'gen/order.js': '', 'gen/run.txt': '', 'data/out.json': '', 'run-1.xml': '', 'source.js': '' };
  workspace.put({ ...made, 'data/named.json': '' });
  const { unclaimed } = await snapshot(workspace, { written: [], commands: 'cat data/named.json' });
  const leftoversGiven = await watchForLeftovers(workspace, 'HEAD', unclaimed);
  workspace.sh('touch -d 2001-01-01 gen/* data/{out,named}.json');
  expect(leftoversGiven(['run-2.xml'])).toEqual(['data/out.json', 'gen/run.txt', 'run-1.xml']);
});

test('programs, environments and by-products stay out, unless the hand-in asks for them by their whole names', async () => {
  const workspace = workspaceOf(FILES);
  const made =
    'calc.c a.txt.bak run.log kept.log src/sample.log env/pyvenv.cfg env/lib/a.py node_modules/.package-lock.json';
  workspace.put(Object.fromEntries(made.split(' ').map((path) => [path, 'x'])));
  workspace.put({ calc: '\x7fELF', app: '\x7fELF', tool: '\x7fELF', 'src/case.orig': '' });
  const { tree, ignored } = await snapshot(workspace, {
    written: [],
    summary: 'Fixed app in calc.c, as kept.log shows. Do not commit calc. Commit tool.',
  });
  expect(workspace.pathsIn(tree)).toEqual(
    [...Object.keys(FILES), 'calc.c', 'kept.log', 'src/sample.log', 'src/case.orig', 'tool'].sort(),
  );
  expect(ignored.join()).toMatch(/app \(removed, .*"Commit app\."/);
});
