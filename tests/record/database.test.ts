import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { execa } from 'execa';
import getPort from 'get-port';
import { sql } from 'kysely';
import pg from 'pg';
import { expect, test } from 'vitest';
import { InputError } from '../../activities/base/errors.ts';
import { directivesFor } from '../../activities/lessons/directives.ts';
import { readFindings } from '../../activities/lessons/findings.ts';
import { conclude } from '../../activities/missions/ending.ts';
import { addCall, readCalls, weekOf } from '../../activities/record/calls.ts';
import { openRecord, recordId } from '../../activities/record/database.ts';
import { report } from '../../activities/record/documents/report.ts';
import { addEvent, readEvents, readHumanWords } from '../../activities/record/events.ts';
import { appendEntry, readJournal } from '../../activities/record/journal.ts';
import { readMissionRecord } from '../../activities/record/mission-record.ts';
import { search } from '../../activities/record/search.ts';
import { readStats } from '../../activities/record/stats.ts';
import { stash, unstash } from '../../activities/record/texts.ts';
import { readCallLog } from '../../client/documents.ts';
import { approveFinding } from '../../client/lessons.ts';
import { conversationView } from '../../client/terminal/conversation.ts';
import { COMMAND } from '../support/site.ts';
import { addMission, file, onBothDatabases, open, useHome } from './databases.ts';

const SCHEMA = {
  sqlite: sql`select name, sql as shape from sqlite_master where name <> 'migrations' order by name`,
  postgres: sql`
    select table_name || '.' || column_name as name, concat_ws(' ', data_type, is_nullable, column_default) as shape
    from information_schema.columns where table_schema = 'public'
    union select indexname, indexdef from pg_indexes where schemaname = 'public' order by 1`,
};

onBothDatabases(({ kind, home, record }) => {
  async function versionOne() {
    const env = await home();
    const script = [kind, 'rows']
      .map((name) => readFileSync(new URL(`version-1/${name}.sql`, import.meta.url)))
      .join('');
    if (kind === 'sqlite') new DatabaseSync(join(env.BISHOP_HOME, 'record.db')).exec(script);
    else {
      const pool = new pg.Pool({ connectionString: env.BISHOP_DATABASE_URL });
      await pool.query(script).finally(() => pool.end());
    }
    return open();
  }

  test('a picture that many calls open with is stored once, and each reads back with it', async () => {
    const db = await record();
    await addMission(db, 'm');
    const attached = [{ name: 'a.png', type: 'image/png', data: 'AAAA' }];
    for (const key of ['one', 'two']) {
      const { id } = await addCall(db, { mission: 'm', key, role: 'junior', model: 'any', directives: '[]' });
      await appendEntry(db, id, 0, { kind: 'opened', attached });
      expect(await readJournal(db, id)).toMatchObject([{ attached }]);
    }
    expect(await db.selectFrom('texts').select('body').execute()).toEqual([{ body: '"AAAA"' }]);
    expect(JSON.stringify(await db.selectFrom('journal').select('entry').execute())).not.toContain('AAAA');
  });

  test('a record of the first version still reads', async () => {
    const db = await versionOne();
    const [{ mission }] = await search(db, 'exporting ledgers');
    const calls = await readCalls(db, mission);
    expect(report(await readMissionRecord(db, mission), calls)).toMatch(
      /Export the ledger.*1 of 1 step accepted.*All went well.*Parses rows.*Cents are integers.*Terse name/s,
    );
    expect(conversationView(await readCallLog(db, mission, calls.length))).toContain('text: All went well.');
    expect(await readHumanWords(db, mission)).toMatchObject([{ text: 'Comma.' }]);
    expect(await directivesFor(db, '/projects/shop', 'junior')).toMatchObject([{ rule: 'Round money half to even.' }]);
    await file(db, '/projects/shop', 'rounding', 'Round money half to even.');
    expect(await readFindings(db)).toMatchObject([{ state: 'approved', count: 2, directive: 1 }]);
  });

  test('a record of the first version is migrated to the very schema of a new one', async () => {
    const schemaOf = async (db) =>
      (await SCHEMA[kind].execute(db)).rows.map(({ name, shape }) => `${name} ${shape}`.replace(/\s+/g, ' '));
    const migrated = await schemaOf(await versionOne());
    expect(migrated.length).toBeGreaterThan(20);
    expect(migrated).toEqual(await schemaOf(await record()));
  });

  test('a record from a newer version is refused', async () => {
    await sql`insert into migrations values (999)`.execute(await record());
    await expect(openRecord()).rejects.toThrow(
      new InputError('The record was written by a newer version of Bishop. Upgrade Bishop to open it.'),
    );
  });

  test('several processes can open a new record at once, and each one’s write is kept', async () => {
    const env = await home();
    const rules = ['One', 'Two', 'Three', 'Four', 'Five', 'Six'];
    await Promise.all(
      rules.map((rule) => execa(process.execPath, [COMMAND, 'directives', 'add', rule, '--global'], { env })),
    );
    const db = await open();
    expect((await directivesFor(db, 'shop', 'junior')).map(({ rule }) => rule).sort()).toEqual(rules.sort());
    expect(await db.selectFrom('record').select('id').execute()).toEqual([{ id: await recordId(db) }]);
    expect(readFileSync(join(env.BISHOP_HOME, 'directives.md'), 'utf8').match(/\*\*Directive/g)).toHaveLength(6);
  });

  test('of several clients that claim one mission id at once, one gets it', async () => {
    const db = await record();
    const claims = await Promise.all(['a', 'b', 'c', 'd'].map((goal) => addMission(db, 'same', 'shop', goal)));
    expect(claims.filter(Boolean)).toHaveLength(1);
    expect((await readMissionRecord(db, 'same')).request.goal).toBe('abcd'[claims.indexOf(true)]);
    expect(await readEvents(db, 'same')).toHaveLength(1);
  });

  test('NULs and lone surrogates are kept exactly where a model reads them back, and cleaned where people do', async () => {
    const db = await record();
    const [odd, clean] = ['a\0b\ud800c', 'ab\ufffdc'];
    await addMission(db, 'odd', odd, odd);
    await addEvent(db, 'odd', { kind: 'steered', text: odd, word: { text: odd } });
    const call = await addCall(db, { mission: 'odd', key: 'k', role: 'junior', model: 'm', directives: '[]' });
    await appendEntry(db, call.id, 0, { kind: 'result', id: 't', text: odd });
    const directive = await approveFinding(db, await file(db, 'shop', odd, odd, { observation: odd }));
    await conclude(db, { mission: 'odd', ending: 'failed', cause: odd });

    const { request, words, status } = await readMissionRecord(db, 'odd');
    expect([request.goal, words[0].text, (await readJournal(db, call.id))[0].text]).toEqual([odd, odd, odd]);
    expect(await unstash(db, await stash(db, odd.repeat(500)))).toBe(odd.repeat(500));
    const shown = [status.title, status.cause, directive.rule, (await readEvents(db, 'odd'))[1].text];
    expect(shown).toEqual([clean, clean, clean, clean]);
  });

  test('stats count accepted steps, blocks and spending, in all and by the week from Monday', async () => {
    const db = await record();
    expect(await readStats(db)).toMatchObject({ missions: 0, firstPassRate: null, cacheHitRate: null, weeks: [] });
    const [sunday, monday] = [Date.parse('2027-01-03T23:59:59Z'), Date.parse('2027-01-04T00:00:00Z')];
    const event = (kind, at, round = null) => ({ mission: 'm', kind, at, round, text: '' });
    const steps = [1, 1, 3].map((rounds) => event('committed', sunday, rounds));
    const others = [event('committed', monday, 4), event('blocked', monday), event('reviewed', monday, 1)];
    await db
      .insertInto('events')
      .values([...steps, ...others])
      .execute();
    const call = (role, at, cost_usd, cached_tokens) => {
      const about = { mission: 'm', number: 1, key: role, role, model: 'large', directives: '[]' };
      return { ...about, week: weekOf(at), cost_usd, cached_tokens, input_tokens: 3e9 };
    };
    await db
      .insertInto('calls')
      .values([call('junior', sunday, 1.5, 3e9), call('senior', monday, 2, 0)])
      .execute();

    const { weeks, ...all } = await readStats(db);
    expect(all).toMatchObject({ steps: 4, firstPassRate: 0.5, roundsPerStep: 2.25, escalationRate: 0.25, blocks: 1 });
    expect(all).toMatchObject({
      cacheHitRate: 0.5,
      costByRole: { junior: 1.5, senior: 2 },
      costByModel: { large: 3.5 },
    });
    expect(weeks).toMatchObject([
      { week: '2026-12-28', steps: 3, escalationRate: 0, blocks: 0, cacheHitRate: 1, costUsd: 1.5 },
      { week: '2027-01-04', steps: 1, escalationRate: 1, blocks: 1, cacheHitRate: 0, costUsd: 2 },
    ]);
  });
});

test('a database that cannot be reached is named by its variable, never by its password', async () => {
  useHome(`postgres://user:hunter2@127.0.0.1:${await getPort({ host: '127.0.0.1' })}/record`);
  const { message } = await openRecord().catch((error) => error);
  expect(message).toMatch(/BISHOP_DATABASE_URL: .*ECONNREFUSED/);
  expect(message).not.toContain('hunter2');
});
