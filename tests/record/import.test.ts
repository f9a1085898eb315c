import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { expect, onTestFinished, test } from 'vitest';
import { activeDirectives, DIRECTIVES_CAP } from '../../activities/lessons/directives.ts';
import { knownTopics, readFindings, readPatterns } from '../../activities/lessons/findings.ts';
import { importLessons } from '../../client/import/import.ts';
import { readOriginal } from '../../client/import/original.ts';
import { addRule, approveFinding, rejectFinding, retireRule } from '../../client/lessons.ts';
import { ownSite } from '../support/fixtures.ts';
import { scratchFolder, writeFiles } from '../support/site.ts';
import { addMission, file, onBothDatabases, open, useHome } from './databases.ts';

const FILES = ['reference/DIRECTIVES.md', 'findings/FINDINGS.md', 'findings/PATTERNS.md'];
const MONEY = [
  'Keep money in integer cents.\n**Never** use a float, even for café bills:\n\n```js\n### not a heading\n```',
  'Applies when: code handles prices',
  'Reviewer check: Look for `toFixed`.',
].join('\n');

function folderOf(files) {
  const folder = scratchFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFiles(folder, files);
  return folder;
}

/** A project of the original harness, with its files as `save` writes them. */
function project(save = (text) => text) {
  const read = (name) => readFileSync(new URL(`original/${name}`, import.meta.url), 'utf8');
  return folderOf(Object.fromEntries(FILES.map((name) => [`.claude/memory/${name}`, save(read(name))])));
}

const haulOf = (save) => readOriginal(project(save), 'shop', false);

onBothDatabases(({ record, url }) => {
  test('active directives come into force, findings and patterns bind nobody, and the rest is named', async () => {
    const [db, folder] = [await record(), project()];
    expect(await importLessons(db, folder)).toMatchObject({
      directives: 2,
      findings: 4,
      skipped: ['DIR-002 — Tabs: its status is deprecated', '2026-05-08 — lambert: it has no Suggestion'],
    });
    expect(await activeDirectives(db)).toMatchObject([
      { rule: MONEY, repository: folder },
      { rule: 'Store times in UTC.', repository: folder },
    ]);
    expect(await readFindings(db)).toMatchObject([
      { role: 'junior', state: 'proposed', observation: expect.stringContaining('guessed,\nand it was wrong.') },
      { role: 'reviewer', state: 'rejected', rule: 'Refuse every comment.' },
      { state: 'approved', rule: 'Run the linter.' },
      { state: 'proposed', topic: 'retry-with-jitter', rule: 'Back off, with jitter.' },
    ]);
    expect(await knownTopics(db)).toEqual([]);
  });

  test('the command says what it brought, for which repository, and what it left', async () => {
    const site = await ownSite({ env: { BISHOP_DATABASE_URL: await url() } });
    const repo = site.repo();
    const { stdout } = await site.bishop('import', join(project(), '.claude'), '--repo', repo);
    expect(stdout).toContain(`Imported 2 directives and 4 findings.\nThe directives bind ${repo}.`);
    expect(stdout).toContain('Skipped:\n- DIR-002 — Tabs: its status is deprecated');
    expect(await site.json('directives')).toMatchObject([{ repository: repo }, { repository: repo }]);
  });

  test('a second import adds nothing, and undoes no decision', async () => {
    const [db, folder] = [await record(), project()];
    await importLessons(db, folder);
    await retireRule(db, 1);
    await rejectFinding(db, 1);
    const before = [await activeDirectives(db), await readFindings(db)];
    expect(await importLessons(db, folder)).toMatchObject({ directives: 0, findings: 0, alreadyThere: 6 });
    expect([await activeDirectives(db), await readFindings(db)]).toEqual(before);
  });

  test('unlike findings about one role, from two projects, are no pattern', async () => {
    const db = await record();
    for (const rule of ['Read the schema.', 'Run the linter.'])
      await importLessons(db, folderOf({ 'findings/FINDINGS.md': `### 2026-05-04 — hicks\n**Suggestion**: ${rule}` }));
    expect([(await readFindings(db)).length, await readPatterns(db)]).toEqual([2, []]);
  });

  test('a directive that would pass the cap is named, and the others come in', async () => {
    const db = await record();
    await addRule(db, { rule: 'x'.repeat(DIRECTIVES_CAP - 30), role: null, repository: null, topic: null });
    const { directives, skipped } = await importLessons(db, project(), { global: true });
    expect([directives, skipped.at(-1)]).toEqual([1, expect.stringMatching(/^DIR-001 — Money: .*the cap/)]);
  });

  test('another home’s directives and decisions come along, each with its own scope', async () => {
    const { BISHOP_HOME } = useHome();
    const old = await open();
    await addMission(old, 'first');
    await approveFinding(old, await file(old, 'shop', 'rounding', 'Use cents.'), { role: 'junior' });
    await rejectFinding(old, await file(old, 'bank', 'logging', 'Log it all.'));
    await retireRule(old, (await addRule(old, { rule: 'Gone.', role: null, repository: null, topic: null })).id);

    const db = await record();
    const { skipped } = await importLessons(db, BISHOP_HOME);
    expect(skipped).toEqual(['Directive 2: it is retired', '1 mission: only lessons are imported']);
    expect(await activeDirectives(db)).toMatchObject([{ rule: 'Use cents.', role: 'junior', repository: 'shop' }]);
    expect(await knownTopics(db)).toEqual(['rounding']);
    await file(db, 'bank', 'logging', 'Log it all.');
    expect((await readFindings(db)).map(({ state }) => state)).toEqual(['approved', 'rejected']);
    expect((await approveFinding(db, 1)).id).toBe(1);
    expect(await importLessons(db, BISHOP_HOME)).toMatchObject({ directives: 0, findings: 0 });
  });
});

test.each(
  Object.entries({
    'CRLF and a BOM': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
    'CR alone': (text) => text.replaceAll('\n', '\r'),
    'UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
    'no-break spaces': (text) => text.replace(/(?<=^###|^-|\*\*|Applies) (?=[^n])/gm, '\u00a0'),
    'other bullets': (text) => text.replace(/^- /gm, '* '),
    'colons outside the bold': (text) => text.replaceAll(':**', '**:'),
    'spaces at the ends of lines': (text) => text.replaceAll('\n', '  \n'),
    'no blank lines after headings': (text) => text.replace(/^(#.*)\n\n/gm, '$1\n'),
  }),
)('files saved with %s give the same lessons', (_, save) => {
  expect(haulOf(save)).toEqual(haulOf());
});

test('an entry whose heading is damaged is named, and never merged into its neighbour', () => {
  const lost = haulOf((text) => text.replace('### DIR-002', 'DIR-002'));
  expect(lost.directives.map(({ rule }) => rule)).toEqual(['Store times in UTC.']);
  expect(lost.skipped[0]).toMatch(/^DIR-001 — Money: it has "status" twice/);
  expect(haulOf((text) => text.replace('### DIR-003', '## DIR-003')).skipped).toContainEqual(
    expect.stringMatching(/^DIR-003 — Dates: /),
  );
});

test('what cannot be imported is refused with the reason, and left as it was', async () => {
  useHome();
  const db = await open();
  await expect(importLessons(db, folderOf({}))).rejects.toThrow('has neither');
  await expect(importLessons(db, join(folderOf({}), 'nowhere'))).rejects.toThrow('There is no folder');
  const legacy = project((text) => Buffer.from(text, 'latin1'));
  await expect(importLessons(db, legacy)).rejects.toThrow(/DIRECTIVES.md.*Save it as UTF-8/);

  const folder = folderOf({});
  const path = join(folder, 'record.db');
  new DatabaseSync(path).exec('create table albums (title text)');
  const before = readFileSync(path);
  await expect(importLessons(db, folder)).rejects.toThrow('cannot be read as a record');
  expect(readFileSync(path)).toEqual(before);
});
