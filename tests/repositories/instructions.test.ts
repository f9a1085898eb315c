import { expect, test } from 'vitest';
import { readGuidance } from '../../activities/toolchains/instructions/instructions.ts';

async function guidanceOf(files, app?) {
  const read = async (paths) =>
    new Map(paths.flatMap((path) => (path in files ? [[path, Buffer.from(files[path])]] : [])));
  const { guidance, remarks } = await readGuidance(Object.keys(files), read, app);
  return { ...guidance, given: guidance.instructions.map(({ name }) => name), remarks };
}

test('imports are followed from the file that names them, once each, and never out of the commit or into code', async () => {
  const { given, remarks } = await guidanceOf({
    'CLAUDE.md':
      '\ufeff@docs/Money.md\r\nSee (@my\\ notes.txt), `@code.md`, me@code.md, @~/own.md and @../up.md.\r\n```\r\n@code.md\r\n```\r\n@logo.png @types/node',
    'docs/money.md': 'In cents. @tax.md#rates @../CLAUDE.md',
    'docs/tax.md': 'Round down.',
    'tax.md': 'Not this one.',
    'my notes.txt': 'Notes.',
    'code.md': 'Not imported.',
    'logo.png': '\0',
    '.claude/rules/api/errors.md': '---\npaths: src/api/**\n---\nReturn problems.',
  });
  expect(given).toEqual(['CLAUDE.md', '.claude/rules/api/errors.md', 'docs/money.md', 'my notes.txt', 'docs/tax.md']);
  expect(remarks).toEqual([expect.stringContaining('imports ~/own.md'), expect.stringContaining('imports ../up.md')]);
});

test('the app’s own instructions are given too, and what is too long is only offered', async () => {
  const files = {
    'AGENTS.md': '@big.json',
    'big.json': 'x'.repeat(200_000),
    'shop/AGENTS.md': 'A.',
    'sh/CLAUDE.md': 'B.',
  };
  const { given, guides, remarks } = await guidanceOf(files, 'shop');
  expect([given, guides.map(({ path }) => path)]).toEqual([['AGENTS.md', 'shop/AGENTS.md'], ['big.json']]);
  expect(remarks).toEqual([expect.stringContaining('big.json would make every brief too long')]);
});

test('skills are offered by name and description however their header is written, unless they are for humans', async () => {
  const { guides } = await guidanceOf({
    '.claude/skills/a/SKILL.md':
      '\ufeff---\r\nname: migrate\r\ndescription: >\r\n  Change the\r\n  schema.\r\n---\r\nSteps.',
    '.claude/skills/b/SKILL.md': '---\ndescription: Use when: a test is slow\n---',
    '.agents/skills/b/SKILL.md': 'A copy.',
    '.agents/skills/c/SKILL.md': 'No header.\nSteps.',
    '.claude/skills/d/SKILL.md': '---\ndescription: Deploy.\ndisable-model-invocation: true\n---\n',
  });
  expect(guides.map(({ about }) => about)).toEqual([
    'The skill migrate. Change the schema.',
    'The skill b. Use when: a test is slow',
    'The skill c. No header.',
  ]);
});
