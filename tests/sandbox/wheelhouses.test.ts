import { homedir } from 'node:os';
import { expect, test } from 'vitest';
import { publicFilesOf } from '../../activities/toolchains/registries/registries.ts';
import { wheelhousesOf } from '../../activities/toolchains/registries/wheelhouses.ts';
import { scratchFolder, writeFiles } from '../support/site.ts';

const root = scratchFolder();
writeFiles(root, {
  'a/x.whl': '',
  'b/x.whl': '',
  'index/simple/x/index.html': '',
  'caps.txt': 'x<2\n',
  'private.txt': 'x @ https://me:secret@packages.example.invalid/x.whl\n',
});
const configOf = (text, env = {}) => ({ files: [{ name: '.config/pip/pip.conf', text }], env });

test('set-up is shown the folders that pip installs from, but never one that holds the home', () => {
  const text = `[global]\r\nfind-links =\r\n  ${root}/a\r\n  ${homedir()}\r\n  /\r\nextra-index-url = https://example.invalid/simple file://${root}/index/simple/\r\ncache-dir = ${root}\r\n`;
  expect(wheelhousesOf(configOf(text, { PIP_FIND_LINKS: `${root}/b ${root}/gone` }))).toEqual(
    ['a', 'index', 'b'].map((name) => `${root}/${name}`),
  );
});

test('every sandbox is shown pip’s constraints, unless they hold a URL', () => {
  expect(publicFilesOf(configOf(`constraint = ${root}/caps.txt\n`))).toEqual([`${root}/caps.txt`]);
  expect(publicFilesOf(configOf(`constraint = ${root}/private.txt\n`))).toEqual([]);
});
