// Whole commands on a record of many missions.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { fill, RARE } from './generated-record.ts';
import { withSite } from './missions.ts';
import type { Row } from './table.ts';
import { median, sample, timed } from './timing.ts';

/** Each command, and something that it must print. */
const readingCommands = (missions) => ({
  status: `mission-${missions}`,
  'status --json': '"mission-1"',
  [`status mission-${missions}`]: `mission-${missions}`,
  'status --repo shop': `mission-${missions}`,
  [`status ${missions}`]: 'conflicts',
  report: 'Needs you',
  [`report ${missions}`]: 'conflicts',
  [`diff ${missions}`]: '+after',
  [`pr ${missions}`]: 'Opened',
  clean: 'Nothing to remove',
  [`search ${RARE}`]: RARE,
  'search test': 'mission-',
  'search the test should return the error': 'mission-',
  [`search the test ${RARE} error`]: RARE,
  stats: `${missions} missions`,
});

/** The time until the command returns. The mission that it set going must then finish. */
async function timeToStart(mission, start) {
  const ms = await timed(start);
  assert.equal((await mission.rest()).state, 'done');
  return ms;
}

export function measure({ quick }): Promise<Row[]> {
  const [missions, runs] = quick ? [500, 1] : [10_000, 7];
  return withSite(async (site) => {
    await site.json('down');
    await fill(site.state, missions);
    site.env.PATH = `${join(site.state, 'bin')}:${site.env.PATH}`;
    const rows: Row[] = [];
    const addRow = async (command, take) => {
      const measure = `${missions.toLocaleString('en')} missions: \`bishop ${command}\``;
      rows.push({ measure, unit: 'ms', bishop: median(await sample(runs, take)), must: 500 });
    };

    for (const [command, expected] of Object.entries(readingCommands(missions))) {
      const read = async () => assert((await site.output(...command.split(' '))).includes(expected), command);
      await addRow(command, () => timed(read));
    }

    const first = site.mission();
    await first.run();
    await addRow('run --after ID --detach', () => {
      const next = site.mission({ repo: first.repo });
      return timeToStart(next, () => next.run('--after', first.id, '--detach'));
    });
    await addRow('continue ID TEXT --detach', () =>
      timeToStart(first, () => site.json('continue', first.id, 'Do one more thing.', '--detach')),
    );
    return rows;
  });
}
