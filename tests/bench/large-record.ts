// The commands that read a record of many missions, as rows of the table.
import { benchRecord } from './record.ts';
import type { Row } from './table.ts';

export async function measure({ quick }): Promise<Row[]> {
  const commands = await benchRecord(quick ? { missions: 500, runs: 1 } : {});
  return commands.map(({ command, missions, wallMs, limitMs }) => ({
    measure: `${missions.toLocaleString('en')} missions: \`bishop ${command}\``,
    unit: 'ms',
    bishop: wallMs,
    must: limitMs,
  }));
}
