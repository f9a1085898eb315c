import * as fc from 'fast-check';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { toString as textOf } from 'mdast-util-to-string';
import { expect, test } from 'vitest';
import { code, codeBlock, inline, prose, table } from '../../activities/base/text/markdown.ts';
import { bullets, oneLine, plain } from '../../activities/base/text/prose.ts';

const PIECES = [
  ...'`*_~#>-+=|:![]()<>\\&@\t\0\ud800a1é漢',
  ...[' ', ' ', '\n', '\n', '\n\n', '\r', '    ', '- ', '1. ', '> ', '# ', '```', '~~~', '---', '===', '**', '__'],
  ...['<img src=x>', '<!--', '</b>', '<a@b.c>', '[a](b)', '![a](b)', '[a]: b', '&lt;', '`<b>`', '**a**', '\x1b[2J'],
];
const anyText = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 14, size: 'max' });
const always = (check) => fc.assert(fc.property(anyText, check), { seed: 5, numRuns: 1500 });
const nodesIn = (node) => [node, ...(node.children ?? []).flatMap(nodesIn)];
const typesOutside = (allowed, root) =>
  nodesIn(root)
    .map(({ type }) => type)
    .filter((type) => !allowed.includes(type));
const WORDS = ['root', 'paragraph', 'text', 'inlineCode', 'strong'];

test('one line of anybody’s text reads back as it was written, in a list item or a heading', async () => {
  // Code spans and bold words are kept as such, so their marks are not compared.
  const read = (text) => text.replace(/[`\u200b ]|\*\*/g, '');
  await always((text) => {
    const [heading, list, ...rest] = fromMarkdown(`# ${inline(text)}\n\n${bullets([inline(text)])}`).children;
    expect(rest).toEqual([]);
    for (const node of [heading, list.children[0]]) {
      expect(node.children.flatMap((child) => typesOutside(WORDS, child))).toEqual([]);
      expect(read(textOf(node))).toBe(read(oneLine(text, 2000)));
    }
  });
});

test('a passage adds no HTML, link, image, heading or rule, and cannot swallow what follows it', async () => {
  const allowed = [...WORDS, 'list', 'listItem', 'blockquote', 'code', 'break'];
  const settings = [(text) => text, (text) => bullets([`caption  \n${text}`]), (text) => text.replace(/^/gm, '> ')];
  await always((text) => {
    for (const set of settings) {
      const root = fromMarkdown(`${set(prose(text))}\n\n## Next`);
      expect(root.children.pop()).toMatchObject({ type: 'heading', children: [{ value: 'Next' }] });
      expect(typesOutside(allowed, root)).toEqual([]);
    }
  });
});

test('code is quoted exactly', async () => {
  await always((text) => {
    expect(fromMarkdown(codeBlock(text)).children).toMatchObject([{ type: 'code', value: plain(text).trimEnd() }]);
    const [{ children }] = fromMarkdown(`a ${code(text)}`).children;
    expect(children).toMatchObject([{ value: 'a ' }, { type: 'inlineCode', value: oneLine(text, 2000) || ' ' }]);
  });
});

test('a passage keeps its lists and code, and its headings become bold', () => {
  const body = '- run `a | b`\n- keep **this**\n\n```js\nif (a<b) c[0](1);\n```';
  expect(prose(`## Aim\n\n${body}`)).toBe(`**Aim**\n\n${body}`);
  expect(inline('parse_row in __init__.py, 2 * 3')).toBe('parse_row in \\_\\_init\\_\\_.py, 2 * 3');
});

test('what GitHub adds to Markdown stays text too', () => {
  expect(inline('ask @everyone, not a@b.c')).toBe('ask @\u200beveryone, not a@b.c');
  expect(inline('http://a.invalid/<img> http://a.invalid/`<img>`')).not.toContain('<');
  expect(inline('[x] ~~gone~~')).toBe('\\[x] \\~\\~gone\\~\\~');
  expect(prose('a | b\n--|--')).toBe('a | b\n\\-\\-|\\-\\-');
  expect(table(['A'], [[inline('x | `y|z`')]]).split('\n')[2]).toBe('| x \\| `y\\|z` |');
});
