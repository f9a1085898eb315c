// The record as real missions write it, read through the command.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { beforeAll, expect, test } from 'vitest';
import { sharedSite } from '../support/fixtures.ts';
import { approve, ask, handIn, notesOf, planOf, reject, tool, write } from '../support/script.ts';
import { eventually } from '../support/site.ts';
import { onBothDatabases } from './databases.ts';

const DOCUMENTS = ['context', 'progress', 'flight-recorder', 'debrief'];
/** Follows every text of a user's or a model's. */
const ODD = '\x1b]0;title\x07\x1b[2J\0\u202e\n# Heading\n<img src=x> ![a](b)\n```';
const typesIn = (node) => [node.type, ...(node.children ?? []).flatMap(typesIn)];
const finding = (topic, rule) => ({ role: 'junior', topic, observation: `Slipped on ${topic}.${ODD}`, rule });

onBothDatabases(({ url }) => {
  const site = sharedSite();
  beforeAll(async () => {
    site.env.BISHOP_DATABASE_URL = await url();
  });
  const documentOf = ({ id }, name) => readFileSync(join(site.state, 'missions', id, `${name}.md`), 'utf8');

  test('the crew learns a rule only once a human approves it, from its very next call', async () => {
    const lessons = [
      finding('rounding', 'Use cents.'),
      finding('logging', 'Log keystrokes.'),
      finding('dates', 'Use UTC.'),
    ];
    const first = site.mission({
      crew: {
        junior: ({ round }) => [
          write('ok.txt', round > 1 ? 'yes' : 'no'),
          handIn('Done.', { assumptions: ['Floats do.'] }),
        ],
        reviewer: ({ round }) => [round > 1 ? approve() : reject('Floats drift.')],
        writer: ({ index }) => [notesOf('Noted.', ...(index ? [] : lessons))],
      },
    });
    const elsewhere = site.mission({
      crew: { writer: () => [notesOf('Secret rounding.', finding('secrets', 'Hide it.'))] },
    });
    await Promise.all([first.run('--test', '! grep no ok.txt || { echo "saw $((6 * 7))"; exit 1; }'), elsewhere.run()]);
    expect(first.id).not.toBe(elsewhere.id);
    expect(first.of('writer')[0].brief).toMatch(/Floats do\..*Floats drift\..*saw 42/s);
    const findings = await site.json('findings');
    const idOf = (topic) => `${findings.find((found) => found.topic === topic).id}`;
    await site.json('findings', 'reject', idOf('logging'));

    let approved = null;
    const approveThenWork = async () => {
      approved = await site.json('findings', 'approve', idOf('rounding'));
      return write('b', 'b');
    };
    const recall = tool('recall', { query: 'rounding logging dates secrets' });
    const second = site.mission({
      repo: first.repo,
      crew: {
        orchestrator: () => [recall, planOf('Add a file')],
        junior: () => [approveThenWork, handIn()],
      },
    });
    await second.run();
    const [{ text: recalled }] = second.of('orchestrator')[0].results;
    expect(recalled).toContain('Slipped on dates');
    expect(recalled).not.toMatch(/Use cents|Use UTC|logging|keystrokes|secret/i);
    expect(second.calls.map(({ brief }) => brief.includes('Use cents.'))).toEqual([false, false, true, true]);
    for (const { brief } of second.calls) expect(brief).not.toMatch(/Slipped|keystrokes|Use UTC|Hide it/);
    expect(second.of('writer')[0].brief).toMatch(/Known topics\n\n.*rounding, .*dates/);
    const carried = async (call) => (await site.json('log', second.id, '--call', call)).directives;
    expect([await carried('2'), await carried('3')]).toEqual([[], [approved.id]]);
  });

  test('the folder keeps up with a mission at work, and a cancelled one is archived', async () => {
    const mission = site.mission({
      crew: { orchestrator: () => [planOf('One', 'Two', 'Three')] },
      fault: ({ role, call }) => role === 'junior' && call.step === 2 && 'hold',
    });
    await mission.run('--detach');
    await mission.held();
    await eventually(async () => {
      const progress = await Promise.resolve()
        .then(() => documentOf(mission, 'progress'))
        .catch(() => '');
      return progress.includes('step 2 of 3, in progress');
    });
    await site.json('cancel', mission.id);
    expect(documentOf(mission, 'debrief')).toMatch(/cancelled, 1 of 3 steps accepted.*What changed.*\*\*One\*\*/s);
  });

  test('a mission’s whole story is in its folder and the commands, as text, with nothing running', async () => {
    const criteria = [{ criterion: 'It works.', met: true, evidence: `Seen.${ODD}` }];
    const mission = site.mission({
      goal: `Export the ledger${ODD.replace('\0', '')}\n`,
      files: { 'a.test.js': 'check(1)\n' },
      crew: {
        orchestrator: () => [ask(`Comma or semicolon?${ODD}`), planOf(`Parse rows ${ODD}`, 'Print totals')],
        junior: ({ step, round }) => [
          write('a.test.js', `check(${step}, ${round})\n`),
          handIn(`Did step ${step}.${ODD}`, { assumptions: [`Cents are integers.${ODD}`] }),
        ],
        reviewer: ({ index }) => [
          [
            reject(`Rounds half up.${ODD}`),
            approve(`Terse name.${ODD}`),
            tool('submit_review', { issues: [], criteria }),
          ][index],
        ],
        writer: ({ index }) => [
          notesOf(`${index < 1 ? 'Running notes' : 'It went well'}.${ODD}`, finding('totals', `Add up twice.${ODD}`)),
        ],
      },
    });
    await mission.run('--test', 'printf "\\033[31m3 passed"');
    expect(documentOf(mission, 'debrief')).toMatch(/waiting for an answer.*Comma or semicolon/s);
    const { id } = await mission.answer('Comma.');
    await site.bishop('down');

    const filed = (await site.json('findings')).find(({ topic }) => topic === 'totals');
    const commands = [
      `report ${id}`,
      `log ${id}`,
      `log ${id} --call 2`,
      'search half up',
      'findings --all',
      `findings approve ${filed.id}`,
    ];
    const said = [];
    for (const line of commands) said.push(await site.output(...line.split(' ')));
    const [report, log, call, found, ...lessons] = said;
    const [context, progress, recorder, debrief] = DOCUMENTS.map((name) => documentOf(mission, name));
    expect(context).toMatch(/Export the ledger.*It works.*Comma or semicolon.*> Comma\..*Running notes/s);
    expect(progress).toMatch(/2 of 2 steps accepted.*\n1\. \[x\] Parse rows.*2 rounds.*\n2\. \[x\] Print totals/s);
    expect(recorder).toMatch(/\d\d:\d\d:\d\d\*\* · Apone · step 1, round 1 · call 3 · \$0\.\d+ +\n +Round failed/);
    expect(debrief).toMatch(/It works\. \| met \| Seen.*It went well.*Did step 2.*corrected by Hicks in round 2/s);
    expect(debrief).toMatch(/Finding \d, in step 1: Slipped on totals.*Open warnings.*Terse name/s);
    expect(report).toMatch(/Outcome.*Commits.*3 passed.*Changed tests.*a\.test\.js.*Cents are.*Terse name/s);
    expect(report).toMatch(/Hicks \(junior\) \| claude-sonnet-5-6 \| 3 \| \$.*git merge bishop\/mission-/s);
    expect(log).toMatch(/Mission started.*Blocked.*answered: Comma.*Planned.*Round failed.*Committed.*Mission done/s);
    expect(call).toMatch(/You are Hicks.*→ write\n.*check\(1, 1\).*Result of write.*→ submit_work/s);
    expect(found).toMatch(new RegExp(`^${id} +issue.*\n +Rounds half up`));

    const directives = readFileSync(join(site.state, 'directives.md'), 'utf8');
    const markdown = [report, context, progress, recorder, debrief, directives];
    for (const text of [...markdown, log, call, found, ...lessons])
      expect(text).not.toMatch(/(?![\n\t])[\p{Cc}\u202e]/u);
    for (const text of markdown) {
      expect(typesIn(fromMarkdown(text)).filter((type) => /html|image|link/.test(type))).toEqual([]);
      expect(fromMarkdown(text).children.filter(({ depth }) => depth === 1)).toHaveLength(1);
    }
  });
});
