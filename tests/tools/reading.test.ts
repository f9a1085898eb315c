import { execFileSync } from 'node:child_process';
import { rgPath } from '@vscode/ripgrep';
import { expect, test } from 'vitest';
import { glob } from '../../activities/tools/glob.ts';
import { grep } from '../../activities/tools/grep.ts';
import { read } from '../../activities/tools/read.ts';
import { PAGE } from '../../activities/tools/tool.ts';
import { enterFolder } from './folder.ts';

const page = async (file_path, more = {}) => (await read({ file_path, ...more })).text;
const numbered = (n, words) => Array.from({ length: n }, (_, i) => `${words} ${i + 1}`);

test('the pages of a long file are bounded, and together are the whole of it', async () => {
  const lines = numbered(5000, 'a line that is some forty characters long');
  enterFolder({ long: lines.join('\r\n') });
  const seen = [];
  for (let offset = 1; offset;) {
    const text = await page('long', { offset });
    expect(text.length).toBeLessThan(PAGE + 100);
    seen.push(...text.match(/(?<=^\d+\t).*/gm));
    offset = Number(/Go on with offset (\d+)/.exec(text)?.[1]);
  }
  expect(seen).toEqual(lines);
});

test('a huge line is read in parts, cut between characters', async () => {
  const line = `a${'😀'.repeat(40_000)}`;
  enterFolder({ wide: `${line}\n` });
  const parts = [];
  for (let [column, limit] = [1, undefined]; column; limit = 1) {
    const [, part, next] = /^1\t([^…]*)(?:… .* column (\d+)\])?$/.exec(await page('wide', { column, limit }));
    parts.push(part);
    column = Number(next);
  }
  expect(parts.map((part) => part.isWellFormed())).toEqual([true, true, true, true, true]);
  expect(parts.join('')).toBe(line);
});

test('a file too large to load is still read in pages', async () => {
  const filler = 'x'.repeat(999);
  enterFolder({ huge: `${`${filler}\n`.repeat(70_000)}the end` });
  expect(await page('huge', { limit: 1 })).toBe(`1\t${filler}\n[Lines 1 to 1 of 70001. Go on with offset 2.]`);
  expect(await page('huge', { offset: 70_000 })).toBe(`70000\t${filler}\n70001\tthe end`);
});

test('binaries, folders, pipes and missing files get an answer that says what they are', async () => {
  enterFolder({ 'src/a.js': '', 'src/lib/b.js': '', image: Buffer.from([0x89, 0, 1]) });
  execFileSync('mkfifo', ['pipe']);
  expect(await page('src')).toBe('1\ta.js\n2\tlib/');
  expect(await page('src/a.js')).toBe('src/a.js is empty.');
  await expect(page('image')).rejects.toThrow('binary file of 3 bytes');
  await expect(page('absent')).rejects.toThrow('There is no file absent');
  for (const path of ['pipe', '/dev/zero']) {
    await expect(page(path)).rejects.toThrow('pipe, socket or device');
    await expect(grep(rgPath, { pattern: 'a', path })).rejects.toThrow('pipe, socket or device');
  }
});

test('glob and grep skip what git ignores, and nothing else', async () => {
  const folder = enterFolder({
    '.gitignore': 'deps/\n*.log\n',
    '.ignore': 'src/\n',
    'deps/lib.js': 'needle\n',
    'run.log': 'needle\n',
    'src/表 a.js': 'hay\r\nneedle\r\n',
  });
  execFileSync('git', ['init', '--quiet']);
  const listed = async (pattern) => (await glob(rgPath, { pattern })).text;
  expect(await listed('**/*')).toBe('.gitignore\n.ignore\nsrc/表 a.js');
  for (const pattern of ['*.js', './src/*', `${folder}/src/**`]) expect(await listed(pattern)).toBe('src/表 a.js');
  expect(await listed('*.log')).toMatch(/^Only what git ignores matches: 1 file.*\nrun.log$/);
  expect(await listed('*.py')).toBe('No matches.');
  expect((await grep(rgPath, { pattern: 'needle$' })).text).toBe('src/表 a.js:2:needle');
  expect((await grep(rgPath, { pattern: 'needle', path: 'deps' })).text).toBe('deps/lib.js:1:needle');
  expect(await grep(rgPath, { pattern: '(' })).toMatchObject({
    error: true,
    text: expect.stringMatching(/unclosed group/),
  });
});

test('names with brackets, parentheses or either kind of accent are found', async () => {
  const mixed = `${'été'.normalize('NFD')}/${'café'.normalize('NFC')}.md`;
  const routes = ['app/[id]/page.tsx', 'app/[user-id]/page.js', 'app/(shop)/[[...slug]]/page.js', 'app/i/page.tsx'];
  const folder = enterFolder(Object.fromEntries([...routes, mixed].map((name) => [name, 'Needle\n'])));
  const listed = async (pattern, path?) => (await glob(rgPath, { pattern, path })).text;
  for (const route of routes) {
    for (const pattern of [route, `${folder}/${route}`]) expect(await listed(pattern)).toBe(route);
    expect((await grep(rgPath, { pattern: 'Needle', glob: route })).text).toBe(`${route}:1:Needle`);
  }
  expect(await listed('app/[user-id]/*.[jt]s')).toBe(routes[1]);
  expect(await listed('app/[hij]/*')).toBe(routes[3]);
  for (const form of ['NFC', 'NFD']) {
    expect(await listed(mixed.normalize(form))).toBe(mixed);
    expect(await page(mixed.normalize(form))).toBe('1\tNeedle');
    expect((await grep(rgPath, { pattern: 'Needle', path: 'été'.normalize(form) })).text).toBe(`${mixed}:1:Needle`);
  }
});

test('a search keeps to the folder, the files and the case that it is asked for', async () => {
  const folder = enterFolder({
    'a.ts': 'Needle\n',
    'pkg/b.ts': 'needle\n',
    'd.md': 'one\ntwo\nthree\n',
    'pkg/src/c.py': 'needle\nneedle\n',
  });
  for (const input of [
    { pattern: '*.ts', path: 'pkg' },
    { pattern: 'b.*', path: `${folder}/pkg/` },
  ])
    expect((await glob(rgPath, input)).text).toBe('pkg/b.ts');
  expect((await glob(rgPath, { pattern: 'pkg/src' })).text).toBe('pkg/src/c.py');
  await expect(glob(rgPath, { pattern: '*', path: 'absent' })).rejects.toThrow('There is no folder absent');
  const found = async (more) => (await grep(rgPath, { pattern: 'needle', output_mode: 'count', ...more })).text;
  expect(await found({ glob: '*.ts', ignore_case: true })).toBe('a.ts:1\npkg/b.ts:1');
  expect(await found({ glob: '*.{js,ts}, *.py' })).toBe('pkg/b.ts:1\npkg/src/c.py:2');
  for (const more of [{ type: 'py' }, { glob: '!*.ts' }, { path: 'pkg', glob: 'src/*' }])
    expect(await found(more)).toBe('pkg/src/c.py:2');
  expect(await found({ type: 'md', output_mode: 'content', pattern: 'two', after: 1 })).toBe(
    'd.md:2:two\nd.md-3-three',
  );
  process.chdir('pkg/src');
  expect((await glob(rgPath, { pattern: '../*.ts' })).text).toBe(`${folder}/pkg/b.ts`);
});

test('a search with too many matches is cut short, and says so', async () => {
  enterFolder(Object.fromEntries(numbered(600, 'file').map((name) => [name, `${'match '.repeat(2000)}\n`])));
  for (const { text } of [await glob(rgPath, { pattern: '*' }), await grep(rgPath, { pattern: 'match' })]) {
    expect(text.length).toBeLessThan(PAGE + 1000);
    expect(text).toMatch(/There are more: narrow the search\.\]$/);
  }
});
