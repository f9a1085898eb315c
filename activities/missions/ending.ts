import type { Conclusion } from '../../workflows/activities.ts';
import { messageOf } from '../base/errors.ts';
import { lines, plain } from '../base/text/prose.ts';
import { flush } from '../record/database.ts';
import { caveatsLine } from '../record/documents/checks.ts';
import { writeFolder } from '../record/documents/folder.ts';
import { standing, testsLine } from '../record/documents/sections.ts';
import { addEvent } from '../record/events.ts';
import { evidenceOf } from '../record/evidence.ts';
import { readMissionRecord, testChangesOf } from '../record/mission-record.ts';
import { haveCommits, UNFINISHED, updateMission } from '../record/missions.ts';
import type { Db } from '../record/tables.ts';

/** Closes the record of a mission, once. Ending its leases stops any attempt that is still at work on it. */
export async function conclude(db: Db, { mission, ending, cause, refused }: Conclusion): Promise<void> {
  await db.transaction().execute(async (tx) => {
    const { numUpdatedRows } = await tx
      .updateTable('missions')
      .set({ state: ending, ended_at: Date.now(), questions: '[]', leases: '{}' })
      .set({ cause: cause && plain(cause), refused: refused ? 1 : 0 })
      .where('id', '=', mission)
      .where('state', 'in', UNFINISHED)
      .executeTakeFirstOrThrow();
    if (!numUpdatedRows) return;
    const record = await readMissionRecord(tx, mission);
    const evidence = evidenceOf(record);
    await updateMission(tx, mission, { evidence: JSON.stringify(evidence) });
    const tests =
      ending === 'done' && lines(haveCommits(record.status.steps) && testsLine(record.status), caveatsLine(evidence));
    const changes = testChangesOf(record).map((change) => `Changed tests. ${change}`);
    await addEvent(tx, mission, {
      kind: 'ended',
      text: lines(`Mission ${standing(record.status)}.`, cause, tests, ...changes),
    });
    await archive(tx, mission);
  });
  await flush(db);
}

/** Writes the folder inside the transaction that brings a mission to rest, so whoever sees that finds it current. */
export async function archive(tx: Db, mission: string): Promise<void> {
  await writeFolder(tx, mission).catch((error) =>
    process.emitWarning(`The folder of ${mission} is out of date: ${messageOf(error)}`),
  );
}
