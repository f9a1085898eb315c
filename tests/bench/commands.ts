// The short commands, from spawn to exit.
import assert from 'node:assert/strict';
import { COMMAND } from '../support/site.ts';
import { checkDone, usualWork, withSite } from './missions.ts';
import type { Row } from './table.ts';
import { median, sample, timed } from './timing.ts';

export function measure({ quick }): Promise<Row[]> {
  return withSite(async (site) => {
    const mission = site.mission();
    checkDone(mission, await mission.run(), usualWork());
    const timeNode = async (args, printed) => {
      const once = async () => {
        const { stdout, stderr, failed } = await site.exec(process.execPath, args);
        assert(!failed && stdout.includes(printed), `${args.join(' ')} printed: ${stdout}${stderr}`);
      };
      return median(await sample(quick ? 3 : 11, () => timed(once)));
    };
    const against = { name: 'Node alone', value: await timeNode(['--print', '6 * 7'], '42') };
    const row = { unit: 'ms', against, must: 300, aim: 150 };
    return [
      { ...row, measure: '`bishop status`', bishop: await timeNode([COMMAND, 'status'], mission.id) },
      { ...row, measure: '`bishop --help`', bishop: await timeNode([COMMAND, '--help'], 'Usage') },
    ];
  });
}
