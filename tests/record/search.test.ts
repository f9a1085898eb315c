import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { index, search } from '../../activities/record/search.ts';
import { rejectFinding } from '../../client/lessons.ts';
import { file, onBothDatabases } from './databases.ts';

onBothDatabases(({ record }) => {
  /** A record with one document for each entry, whose key is its mission. */
  async function recordOf(bodies) {
    const db = await record();
    for (const [mission, body] of Object.entries(bodies))
      await index(db, { kind: 'debrief', mission, repository: 'shop', title: 'Untitled', body });
    return { db, find: async (...args) => (await search(db, ...args)).map(({ mission }) => mission) };
  }

  test('documents with every word come first, and a title counts for more than a body', async () => {
    const { db, find } = await recordOf({ one: 'ledger ledger ledger', both: 'the ledger is exported', none: 'x' });
    expect(await find('exporting ledgers')).toEqual(['both', 'one']);
    await index(db, { kind: 'plan', mission: 'title', repository: 'shop', title: 'Export', body: 'the books go out' });
    expect(await find('export')).toEqual(['title', 'both']);
  });

  test('a word is found whatever its case, accents or script, and inside an identifier or a path', async () => {
    const { find } = await recordOf({
      camel: 'Renamed parseLedgerRow and HTTPServer.',
      snake: 'See src/billing/round_half_even.py, <template> and sha256.',
      french: 'Le résumé du café',
      russian: 'Исправить Округление',
      chinese: '修复用户登录页面的错误',
      japanese: 'ログイン画面のバグをAPIで直す',
      korean: '사용자를 찾을 수 없습니다',
      hindi: 'हिन्दी में खोज',
      plain: 'It is not ours, but javascript.',
    });
    const queries = {
      camel: ['parseLedgerRow', 'parseledgerrow', 'ledger', 'LedgerRow', 'parse_ledger', 'parseLedg', 'server'],
      snake: ['round_half_even', 'halfEven', 'billing', 'bill', 'template', 'sha256', '256'],
      french: ['RESUME', 'cafe\u0301'],
      russian: ['округление', 'округл'],
      chinese: ['登录', '用户登录', '误', '为什么登录失败'],
      japanese: ['バグ', 'ログイン', 'api'],
      korean: ['사용자'],
      hindi: ['हिन्दी'],
      plain: ['not', 'JavaScript'],
    };
    for (const [mission, texts] of Object.entries(queries))
      for (const text of texts) expect(await find(text), text).toEqual([mission]);
    expect(await find('登出')).toEqual([]);
  });

  test('any text can be indexed, and any text is a valid query', async () => {
    const { db, find } = await recordOf({ long: Array.from({ length: 60_000 }, (_, i) => `x${i}`).join(' ') });
    const syntax = fc.constantFrom(...'"\'\\*:&|!()^-+%_{}\0\ud800\u0301 漢ー1a', ' AND ', ' NOT ', 'NEAR(', '<->');
    const anyText = fc.oneof(fc.string({ unit: syntax }), fc.string({ unit: 'binary' }));
    const property = fc.property(anyText, async (text) => {
      await index(db, { kind: 'issue', mission: 'odd', repository: 'shop', title: text, body: `${text} needle` });
      expect(await find(`${text} needle`)).toContain('odd');
    });
    await fc.assert(property, { seed: 5, numRuns: 100 });
    expect(await find('"*')).toEqual([]);
    expect(await find('x7 '.repeat(100_000))).toEqual(['long']);
  });

  test('an excerpt shows the match, however far down it is', async () => {
    const { db } = await recordOf({ deep: `${'filler '.repeat(500)}the rounding was wrong` });
    expect((await search(db, 'rounded'))[0].excerpt).toMatch(/^…(filler ){1,8}the rounding was wrong$/);
  });

  test('the crew’s search sees neither another repository nor a rejected finding, and the human’s sees both', async () => {
    const { db, find } = await recordOf({ own: 'rounding' });
    await file(db, 'bank', 'rounding', 'Round up.', { mission: 'other' });
    await rejectFinding(db, await file(db, 'shop', 'rounding', 'Round down.', { mission: 'rejected' }));
    expect(await find('rounding', 'shop')).toEqual(['own']);
    expect((await find('rounding')).sort()).toEqual(['other', 'own', 'rejected']);
  });
});
