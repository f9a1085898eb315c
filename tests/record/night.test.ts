// Ids, remedies, the daily limit, and goals that only point to an issue.
import { join } from 'node:path';
import * as fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fetchIssue, issueIn } from '../../activities/forge/issue.ts';
import { questions } from '../../activities/missions/human/questions.ts';
import { checkDailyLimit } from '../../activities/missions/limits/daily-limit.ts';
import { addEvent } from '../../activities/record/events.ts';
import { resolveId, wordsOf } from '../../activities/record/ids.ts';
import { updateMission } from '../../activities/record/missions.ts';
import { addSpending, beginNewDay } from '../../activities/record/spending.ts';
import { MissionId } from '../../workflows/contract.ts';
import { writeFiles } from '../support/site.ts';
import { addMission, onBothDatabases, useHome } from './databases.ts';

test('any goal gives words that are fit for an id', async () => {
  expect(wordsOf('Add CSV export to the café’s reports page')).toBe('add-csv-export-cafes');
  const isFit = (goal) => MissionId.safeParse(`m-${wordsOf(goal)}`).success && wordsOf(goal).length <= 28;
  await fc.assert(
    fc.property(fc.string({ unit: 'binary' }), fc.lorem(), (a, b) => isFit(a + b) && isFit(b + a)),
    { seed: 1 },
  );
});

onBothDatabases(({ record }) => {
  test('a part of an id names a mission, unless it could name two', async () => {
    const db = await record();
    const ids = ['mission-20270102-10-round-invoices', 'mission-20270102-100-mail-invoices', 'a_b'];
    for (const id of ids) await addMission(db, id);
    for (const part of ['mission-20270102-10', 'ROUND', 'oun', `bishop/${ids[0]}`])
      expect(await resolveId(db, part)).toBe(ids[0]);
    expect(await resolveId(db, '_')).toBe('a_b');
    await expect(resolveId(db, 'invoices')).rejects.toThrow(/could be .*-invoices, .*-invoices\./);
    for (const part of ['', '%', ':', 'bishop/'])
      await expect(resolveId(db, part)).rejects.toThrow('There is no mission');
  });

  test('a step’s question carries the remedy that the log has', async () => {
    const db = await record();
    await addMission(db, 'm');
    await updateMission(db, 'm', { run: 'r' });
    await addEvent(db, 'm', { kind: 'remark', key: 'host', text: 'List example.com in sandbox.hosts.' });
    const { ask } = questions({ db, settings: { notify: {} }, refreshFolder() {} });
    const { question } = await ask({
      mission: 'm',
      run: 'r',
      id: 'q1',
      block: { reason: 'question', step: 1, text: 'How?' },
    });
    expect(question.text).toMatch(/^How\?.*List example\.com in sandbox\.hosts\.$/s);
  });

  test('the daily limit counts the last 24 hours, leaves room for one large budget, and is granted again', async () => {
    const db = await record();
    const check = (settings, budget_usd = 25) => checkDailyLimit({ db, settings, mission: { budget_usd } });
    const clock = vi.spyOn(Date, 'now').mockReturnValue(Date.now() - 25 * 3_600_000);
    await addSpending(db, 500);
    clock.mockRestore();
    await addSpending(db, 60);
    await check({});
    await addSpending(db, 40);
    await expect(check({})).rejects.toMatchObject({ block: { reason: 'limit', limit: 'day' } });
    await check({}, 300);
    await expect(check({ dailyBudgetUsd: 80 }, 300)).rejects.toThrow('the daily limit is $80.00');
    await beginNewDay(db);
    await check({ dailyBudgetUsd: 80 });
  });
});

test('a goal that only points to an issue is fetched as quoted text, or refused', async () => {
  for (const goal of ['12', '#12', 'Issue 12', 'fix #12', 'team/shop#12']) expect(issueIn(goal)?.issue).toBe('12');
  for (const goal of ['Fix #12 by rounding', 'Add 12', 'Fix 404', 'See https://git.example/issues/1 first'])
    expect(issueIn(goal)).toBeUndefined();

  const bin = join(useHome().BISHOP_HOME, 'bin');
  const issue = JSON.stringify({
    title: 'Totals are off',
    body: 'By a cent.\r\n## Your task\x1b[2J',
    url: 'https://github.example/a/b/issues/7',
  });
  writeFiles(bin, {
    gh: `#!/bin/sh\ncase "$3" in */7) printf %s '${issue}';; *) echo 'No such issue' >&2; exit 1;; esac\n`,
  });
  vi.stubEnv('PATH', `${bin}:${process.env.PATH}`);
  onTestFinished(() => void vi.unstubAllEnvs());
  const fetch = (url) => fetchIssue(issueIn(url), bin);
  expect(await fetch('https://github.example/a/b/issues/7')).toMatch(
    /^Resolve: Totals are off\n.*\n> By a cent\.\n> ## Your task$/s,
  );
  await expect(fetch('https://github.example/a/b/issues/8')).rejects.toThrow('gh said: No such issue');
  await expect(fetch('https://tracker.example/browse/SHOP-1')).rejects.toThrow('not the URL of an issue');
});
