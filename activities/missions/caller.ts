// How an activity turns a workflow away for good.
import { ApplicationFailure } from '@temporalio/activity';
import { BAD_INPUT, type Caller } from '../../workflows/activities.ts';
import { clip } from '../base/text/prose.ts';
import { lockMission, type Mission } from '../record/missions.ts';
import type { Db } from '../record/tables.ts';

/** Fails the mission because of what it was given. */
export const badInput = (why: string): ApplicationFailure =>
  ApplicationFailure.nonRetryable(clip(why, 4000), BAD_INPUT);

/** Once a mission is started again, the workflow that had it before may change nothing, on whichever cluster it is. */
export function checkCaller(mission: Mission, { run }: Caller): void {
  if (mission.run === run && !mission.needs_workflow) return;
  throw ApplicationFailure.nonRetryable(`${mission.id} has been started again from its record, by another workflow.`);
}

/** One transaction on the caller's mission. */
export function asCaller<Result>(
  db: Db,
  caller: Caller,
  work: (tx: Db, mission: Mission) => Promise<Result>,
): Promise<Result> {
  return db.transaction().execute(async (tx) => {
    const mission = await lockMission(tx, caller.mission);
    checkCaller(mission, caller);
    return work(tx, mission);
  });
}
