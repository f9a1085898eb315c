import { lstatSync, openSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import * as fc from 'fast-check';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { decode, encodingOf } from '../../activities/base/text/encoding.ts';
import { edit, replaceIn } from '../../activities/tools/edit.ts';
import { write } from '../../activities/tools/write.ts';
import { enterFolder } from './folder.ts';

const raw = (text) => Buffer.from(text, 'latin1');
const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
const change = (file_path, old_string, new_string, replace_all?) =>
  edit({ file_path, old_string, new_string, replace_all }, [process.cwd()]);
const replaced = (bytes, old_string, new_string, replace_all?) =>
  replaceIn(bytes, encodingOf(bytes), { old_string, new_string, replace_all }).edited;

test.each([
  ['CRLF endings', raw('x\r\ny\r\n'), 'x\ny', 'x\nnew\ny', raw('x\r\nnew\r\ny\r\n')],
  ['mixed endings', raw('p\r\nq\nr\r\n'), 'p\nq\nr', 'P\nQ\nR', raw('P\r\nQ\nR\r\n')],
  ['CR endings', raw('x\ry\r'), 'x\ny', 'x\nnew\ny', raw('x\rnew\ry\r')],
  ['endings that are spelt out', raw('x\r\ny\r\n'), 'x\r\n', 'x\n', raw('x\ny\r\n')],
  ['a BOM', raw('\xef\xbb\xbffirst\n'), 'first', 'top\nfirst', raw('\xef\xbb\xbftop\nfirst\n')],
  ['Latin-1', raw('\x81 caf\xe9\n'), 'café', 'thé', raw('\x81 th\xe9\n')],
  ['UTF-16', utf16('a 😀\r\nb'), '😀\nb', '😁\nb', utf16('a 😁\r\nb')],
  ['no last newline', raw('one\ntwo'), 'two', '2', raw('one\n2')],
  ['replacement patterns', raw('cost: N\n'), 'N', '$& $1 $`', raw('cost: $& $1 $`\n')],
])('an edit respects %s', (_, before, old, fresh, after) => {
  expect(replaced(before, old, fresh)).toEqual(after);
});

const FORMS = [
  { encoding: 'utf-8', start: '', letters: 'ab $&\té表😀😁' },
  { encoding: 'utf-8', start: '\ufeff', letters: 'ab $&\té表😀😁' },
  { encoding: 'utf-16le', start: '\ufeff', letters: 'ab $&\té表😀😁' },
  { encoding: 'utf-16be', start: '\ufeff', letters: 'ab $&\té表😀😁' },
  { encoding: 'windows-1252', start: 'é ', letters: 'ab $&\té€ü' },
];
/** Text in three parts. The middle one holds the only `#`, so it can be found only once. */
const savedFile = (endings) =>
  fc.constantFrom(...FORMS).chain(({ letters, ...form }) => {
    const text = (breaks) => fc.string({ unit: fc.constantFrom(...letters, ...breaks), maxLength: 12 });
    const middle = fc.tuple(text(endings), text(endings)).map((halves) => halves.join('#'));
    const parts = fc.record({ head: text(endings), middle, tail: text(endings), fresh: text(['\n', '#']) });
    return parts.map((drawn) => ({ ...drawn, encode: (part) => iconv.encode(part, form.encoding), ...form }));
  });
const asSeen = (text) => text.replaceAll('\r\n', '\n');
const SEEDED = { seed: 4, numRuns: 1000 };

test('whatever the encoding and endings, the bytes on both sides of an edit stay, and it reads as it was written', async () => {
  const holds = ({ start, head, middle, tail, fresh, encode, encoding }) => {
    fc.pre(asSeen(middle) !== fresh);
    const edited = replaced(encode(start + head + middle + tail), asSeen(middle), fresh);
    const [left, right] = [encode(start + head), encode(tail)];
    expect(edited.subarray(0, left.length)).toEqual(left);
    expect(edited.subarray(edited.length - right.length)).toEqual(right);
    const between = edited.subarray(left.length, edited.length - right.length);
    expect(asSeen(iconv.decode(between, encoding))).toBe(fresh);
  };
  await fc.assert(fc.property(savedFile(['\n', '\r\n']), holds), SEEDED);
});

test.each(['\n', '\r\n', '\r'])('a file whose lines all end in %j still does after any edit', async (ending) => {
  const holds = ({ start, head, middle, tail, fresh, encode }) => {
    const old = middle.replaceAll(ending, '\n');
    fc.pre(old !== fresh);
    const saved = (part) => encode(start + head + part + tail + ending);
    expect(replaced(saved(middle), old, fresh)).toEqual(saved(fresh.replaceAll('\n', ending)));
  };
  await fc.assert(fc.property(savedFile([ending]), holds), { ...SEEDED, numRuns: 500 });
});

test('replace_all changes every place that a reader sees, and no other', async () => {
  const text = (minLength, ...units) =>
    fc.string({ unit: fc.constantFrom('a', '😀', '\n', ...units), minLength, maxLength: minLength ? 3 : 20 });
  const holds = (file, old, fresh) => {
    fc.pre(old !== fresh && asSeen(file).includes(old));
    expect(decode(replaced(Buffer.from(file), old, fresh, true))).toBe(asSeen(file).split(old).join(fresh));
  };
  await fc.assert(fc.property(text(0, '\r\n'), text(1), text(0, '$&'), holds), SEEDED);
});

test('an edit that misses or matches twice changes nothing, and shows the nearest text with its whitespace', () => {
  const code = 'start\n\tif (ready) { \n\t\tgo();\n\t}\nno\u00a0break\nrésume\u0301\ngo();\n';
  enterFolder({ 'a.js': code, 'old.ini': raw('caf\xe9\n') });
  expect(() => change('a.js', '  if (ready) {\n    go();', 'x')).toThrow('2\t→if (ready) {·\n3\t→→go();');
  expect(() => change('a.js', 'no break', 'x')).toThrow('5\tno<U+00A0>break');
  expect(() => change('a.js', 'résumé', 'x')).toThrow('6\trésume<U+0301>');
  expect(() => change('a.js', 'go();', 'x')).toThrow(/occurs 2 times[\s\S]*3\t→→go[\s\S]*7\tgo/);
  expect(() => change('a.js', 'start', '\ud83d')).toThrow('half of a character');
  expect(() => change('old.ini', 'caf', '表')).toThrow('not UTF-8');
  expect([readFileSync('a.js', 'utf8'), readFileSync('old.ini', 'latin1')]).toEqual([code, 'caf\xe9\n']);
});

test('a link to a file that is not there yet stays a link', () => {
  enterFolder({});
  symlinkSync('real.txt', 'link');
  write({ file_path: 'link', content: 'new' }, [process.cwd()]);
  expect([lstatSync('link').isSymbolicLink(), readFileSync('real.txt', 'utf8')]).toEqual([true, 'new']);
});

test('a file is replaced whole, through its link, with its mode and under its own name', () => {
  const name = 'données 表.sh'.normalize('NFD');
  enterFolder({ [name]: '#!/bin/sh\nold\n' });
  symlinkSync(name, 'link');
  const reader = openSync(name, 'r');
  change('link', 'old', 'newer');
  change(name.normalize(), 'newer', 'newest');
  expect(readFileSync(reader, 'utf8')).toBe('#!/bin/sh\nold\n');
  expect(readFileSync(name, 'utf8')).toBe('#!/bin/sh\nnewest\n');
  expect([statSync(name).mode & 0o777, lstatSync('link').isSymbolicLink()]).toEqual([0o755, true]);
  expect(readdirSync('.')).toEqual([name, 'link']);
});

test('write keeps the encoding and endings of the file that it replaces, and stays in the folders it is given', () => {
  const folder = enterFolder({ crlf: '\ufeffa\r\n', wide: utf16('a\n'), latin: raw('\xe9\n'), lacking: raw('\xe9\n') });
  const put = (file_path, content) => {
    write({ file_path, content }, [folder]);
    return readFileSync(file_path);
  };
  expect(put('crlf', 'b\nc\n')).toEqual(Buffer.from('\ufeffb\r\nc\r\n'));
  expect(put('wide', 'b\n')).toEqual(utf16('b\n'));
  expect(put('latin', 'ü\n')).toEqual(raw('\xfc\n'));
  expect(put('lacking', '表\n')).toEqual(Buffer.from('表\n'));
  expect(put('new/deep/file', 'é\n')).toEqual(Buffer.from('é\n'));
  expect(() => write({ file_path: 'crlf', content: '' }, [`${folder}/new`])).toThrow('outside the repository');
  expect(() => put('new', '')).toThrow('not a regular file');
});
