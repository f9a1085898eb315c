import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { inHome } from '../../activities/base/settings/home.ts';
import { activeDirectives, DIRECTIVES_CAP, directivesFor, effectOf } from '../../activities/lessons/directives.ts';
import { getFinding, knownTopics, readFindings, readPatterns } from '../../activities/lessons/findings.ts';
import { readSightings } from '../../activities/record/mission-record.ts';
import {
  addRule,
  approveFinding,
  approvePattern,
  rejectFinding,
  rejectPattern,
  retireRule,
} from '../../client/lessons.ts';
import { ROLES } from '../../workflows/crew.ts';
import { addMission, file, onBothDatabases } from './databases.ts';

const EVEN = 'Round money half to even.';
const rule = (text, repository = null, more = {}) => ({ rule: text, repository, role: null, topic: null, ...more });
const rulesFor = async (db, repository, role = 'junior') =>
  (await directivesFor(db, repository, role)).map((directive) => directive.rule);

onBothDatabases(({ record }) => {
  test('a repeat is counted on the first finding, once a step, and keeps what was observed that time', async () => {
    const db = await record();
    const id = await file(db, 'shop', 'Money rounding', EVEN, { mission: 'first', at: 1 });
    const again = { mission: 'second', observation: 'Again.' };
    await file(db, 'shop', 'money-rounding', 'round money  half to even', again);
    await file(db, 'shop', 'money-rounding', EVEN, again);
    await file(db, 'shop', 'money-rounding', EVEN, { ...again, step: null });
    expect(await readFindings(db)).toMatchObject([
      { id, topic: 'money-rounding', count: 2, mission: 'first', step: 1 },
    ]);
    expect(await readSightings(db, 'second')).toMatchObject([{ finding: id, account: 'Again.' }]);
    expect(await file(db, 'bank', 'money-rounding', EVEN)).not.toBe(id);
  });

  test('two hosts that file one finding at once make one finding', async () => {
    const db = await record();
    await Promise.all([1, 2, 3].map(() => db.transaction().execute((tx) => file(tx, 'shop', 'rounding', EVEN))));
    expect(await readFindings(db)).toMatchObject([{ count: 3 }]);
  });

  test('a rejected finding does not come back, even under another topic', async () => {
    const db = await record();
    await rejectFinding(db, await file(db, 'shop', 'logging', 'Log every keystroke.'));
    await file(db, 'shop', 'audit', 'Log every keystroke!');
    expect(await readFindings(db)).toMatchObject([{ state: 'rejected', count: 2 }]);
  });

  test('by default a directive binds every role, in its own repository, until it is retired', async () => {
    const db = await record();
    const id = await file(db, 'shop', 'rounding', EVEN);
    expect(await rulesFor(db, 'shop')).toEqual([]);
    const directive = await approveFinding(db, id);
    for (const role of ROLES) expect(await rulesFor(db, 'shop', role)).toEqual([EVEN]);
    expect(await rulesFor(db, 'bank')).toEqual([]);
    expect(readFileSync(inHome('directives.md'), 'utf8')).toContain(
      `## \`shop\`\n\n- **Directive 1** · \`rounding\`  \n  ${EVEN}`,
    );
    await retireRule(db, directive.id);
    expect(await rulesFor(db, 'shop')).toEqual([]);
    expect(readFileSync(inHome('directives.md'), 'utf8')).not.toContain(EVEN);
  });

  test('an approval can reword, widen and narrow, and the reviewer sees a coder’s rule', async () => {
    const db = await record();
    await approveFinding(db, await file(db, 'shop', 'rounding', EVEN), {
      rule: 'Use cents.',
      role: 'junior',
      global: true,
    });
    const seen = await Promise.all(ROLES.map(async (role) => [role, await rulesFor(db, 'bank', role)]));
    expect(seen.filter(([, rules]) => rules.length)).toEqual([
      ['junior', ['Use cents.']],
      ['reviewer', ['Use cents.']],
    ]);
  });

  test('approving twice makes one directive, and deciding otherwise needs it retired first', async () => {
    const db = await record();
    const id = await file(db, 'shop', 'rounding', EVEN);
    await Promise.all([1, 2, 3].map(() => approveFinding(db, id, { rule: 'Use cents.' })));
    const directive = await approveFinding(db, id);
    await expect(approveFinding(db, id, { global: true })).rejects.toThrow(`directives retire ${directive.id}`);
    await expect(rejectFinding(db, id)).rejects.toThrow(`directives retire ${directive.id}`);
    expect(await activeDirectives(db)).toMatchObject([{ rule: 'Use cents.', repository: 'shop' }]);
    await retireRule(db, directive.id);
    expect(await approveFinding(db, id, { global: true })).toMatchObject({ rule: EVEN, repository: null });
  });

  test('the cap counts all that binds one repository, and a refused approval changes nothing', async () => {
    const db = await record();
    const half = (letter) => letter.repeat(DIRECTIVES_CAP / 2);
    const first = await addRule(db, rule(half('a')));
    const racing = await Promise.allSettled(['b', 'c'].map((letter) => addRule(db, rule(half(letter), 'shop'))));
    expect(racing.map(({ status }) => status).sort()).toEqual(['fulfilled', 'rejected']);
    await addRule(db, rule(half('d'), 'bank'));
    await expect(addRule(db, rule('e'))).rejects.toThrow(`the cap is ${DIRECTIVES_CAP}`);
    const id = await file(db, 'shop', 'rounding', EVEN);
    await expect(approveFinding(db, id)).rejects.toThrow('directives retire');
    expect((await getFinding(db, id)).state).toBe('proposed');
    await retireRule(db, first.id);
    expect((await approveFinding(db, id)).rule).toBe(EVEN);
  });

  test('a topic in two repositories is a pattern, whose commonest wording becomes a rule for all', async () => {
    const db = await record();
    await file(db, 'shop', 'rounding', 'Never round.');
    await file(db, 'shop', 'rounding', EVEN);
    expect(await readPatterns(db)).toEqual([]);
    await file(db, 'bank', 'Rounding', EVEN);
    expect(await readPatterns(db)).toMatchObject([{ topic: 'rounding', repositories: 2 }]);
    await approvePattern(db, 'Rounding');
    expect(await rulesFor(db, 'a third')).toEqual([EVEN]);
    expect([await readPatterns(db), await readFindings(db, { states: ['proposed'] })]).toEqual([[], []]);
    await expect(approvePattern(db, 'rounding')).rejects.toThrow('already directive 1');
  });

  test('a rejected pattern goes, and its approved findings stay', async () => {
    const db = await record();
    await approveFinding(db, await file(db, 'shop', 'rounding', EVEN));
    const waiting = await file(db, 'bank', 'rounding', EVEN);
    expect(await rejectPattern(db, 'rounding')).toEqual([waiting]);
    expect([await readPatterns(db), await rulesFor(db, 'shop')]).toEqual([[], [EVEN]]);
  });

  test('the known topics are those of directives, then the commonest', async () => {
    const db = await record();
    for (const topic of ['dates', 'rounding', 'rounding']) await file(db, 'shop', topic, EVEN);
    await file(db, 'shop', 'an imported client name', EVEN, { mission: null });
    await addRule(db, rule('Name things well.', null, { topic: 'naming' }));
    expect(await knownTopics(db)).toEqual(['naming', 'rounding', 'dates']);
  });

  test('a directive’s effect is its topic’s findings and the steps, in its repository, before and after', async () => {
    const db = await record();
    const step = (mission, at) => ({ mission, at, kind: 'committed', text: '' });
    for (const name of ['shop', 'bank']) await addMission(db, name, name);
    const steps = [
      step('shop', 1),
      step('shop', 2),
      step('bank', 3),
      ...[11, 12, 13, 31].map((at) => step('shop', at)),
    ];
    await db.insertInto('events').values(steps).execute();
    for (const at of [1, 2, 12]) await file(db, 'shop', 'rounding', EVEN, { at });
    await file(db, 'shop', 'dates', EVEN, { at: 1 });
    await file(db, 'bank', 'rounding', EVEN, { at: 1 });
    const effect = (repository) => effectOf(db, { topic: 'rounding', repository, createdAt: 10, retiredAt: 30 });
    expect(await effect('shop')).toEqual({ before: { findings: 2, steps: 2 }, after: { findings: 1, steps: 3 } });
    expect((await effect(null)).before).toEqual({ findings: 3, steps: 3 });
  });
});
