// The released version, built from this repository's history, leaves missions in every state for this one to take up.

import { expect, onTestFinished, test } from 'vitest';
import { ownSite } from '../support/fixtures.ts';
import { newDatabase } from '../support/postgres.ts';
import { releasedCommand } from '../support/release.ts';
import { approve, ask, bash, handIn, notesOf, planOf, reject } from '../support/script.ts';
import { COMMAND } from '../support/site.ts';
import { startTemporal } from '../support/temporal.ts';

async function teamServers() {
  const temporal = await startTemporal();
  onTestFinished(temporal.stop);
  return { BISHOP_DATABASE_URL: await newDatabase(), TEMPORAL_ADDRESS: temporal.address };
}

test.each(['SQLite', 'Postgres'])(
  'missions that are finished, working, escalated or blocked come through an upgrade, on %s',
  async (database) => {
    const isTeam = database === 'Postgres';
    const site = await ownSite({ env: isTeam ? await teamServers() : {} });
    site.command = await releasedCommand();
    const isOld = () => site.command !== COMMAND;
    const holdOld =
      (who) =>
      ({ role, turn }) =>
        isOld() && role === who && turn === 1 ? 'hold' : undefined;
    const coder = () => [bash('echo line >> log'), handIn()];
    const finding = { role: 'junior', topic: 'dates', observation: 'Local time.', rule: 'Store times in UTC.' };

    const done = site.mission({ crew: { writer: () => [notesOf('Noted.', finding)] } });
    const working = site.mission({
      repo: done.repo,
      crew: { orchestrator: ({ index }) => [index ? planOf('Steered') : planOf('One', 'Two')], junior: coder },
      fault: holdOld('junior'),
    });
    const failing = (rounds) => ({
      junior: coder,
      senior: coder,
      reviewer: ({ round }) => [round <= rounds ? reject('No') : approve()],
    });
    const escalated = site.mission({ crew: failing(3), fault: holdOld('senior') });
    const stuck = site.mission({ crew: failing(5) });
    const asking = site.mission({ crew: { orchestrator: () => [ask('Which?'), planOf('One')] } });

    await Promise.all([done.run(), stuck.run(), asking.run(), working.run('--detach'), escalated.run('--detach')]);
    await Promise.all([working.held(), escalated.held()]);
    await site.json('findings', 'approve', '1');
    const report = await site.output('report', done.id);
    const signal = (id, name, text) =>
      site.exec('temporal', ['workflow', 'signal', '-w', id, '--name', name, '--input', `"${text}"`]);
    if (isTeam) {
      // A cluster outlives its workers, and takes signals that no worker of the release will ever see.
      await site.bishop('down');
      await Promise.all([signal(working.id, 'steer', 'Change course.'), signal(asking.id, 'answer', 'The first.')]);
    } else await site.json('steer', working.id, 'Change course.');

    site.command = COMMAND;
    await site.json('up');
    if (!isTeam) await site.json('answer', asking.id, 'The first.');
    expect((await stuck.status()).question).toMatchObject({ reason: 'stuck', step: 1 });
    expect((await stuck.answer('--accept')).steps).toMatchObject([{ state: 'done', rounds: 5 }]);
    expect((await escalated.rest()).steps).toMatchObject([{ state: 'done', rounds: 4, escalated: true }]);
    expect((await working.rest()).steps.map(({ title, state }) => `${title} ${state}`)).toEqual([
      'One done',
      'Steered done',
    ]);
    expect((await asking.rest()).state).toBe('done');

    expect([working, escalated, stuck].map((mission) => mission.file('log').length / 'line\n'.length)).toEqual([
      2, 4, 5,
    ]);
    expect([working, escalated, stuck, asking].map(({ order }) => order.length)).toEqual([6, 9, 11, 3]);
    expect(working.of('orchestrator')[1].brief).toMatch(/Store times in UTC.*Change course/s);
    expect(asking.of('orchestrator')[0].results[0].text).toBe('The first.');
    const withoutChecks = (text) => text.replace(/## (Tests|Checks)\n\nNo tests were run.*/, '');
    expect(withoutChecks(await site.output('report', done.id))).toBe(withoutChecks(report));
  },
);
