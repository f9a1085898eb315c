// A mission that comes after another waits for it, and then starts from its branch.

import type { SharedActivities } from '../../../workflows/activities.ts';
import { branchOf, hasEnded } from '../../../workflows/status.ts';
import { tryAgainIn } from '../../base/retry.ts';
import { lines, oneLine } from '../../base/text/prose.ts';
import { readBranches } from '../../git/branches.ts';
import { tipOf } from '../../git/remote-refs.ts';
import { readArtifacts } from '../../record/artifacts.ts';
import { addEvent, readHumanWords } from '../../record/events.ts';
import { findMission, getMission, type Mission, stepsOf, updateUnlessEnded } from '../../record/missions.ts';
import type { Db } from '../../record/tables.ts';
import type { Layout } from '../../sandbox/layout.ts';
import { asCaller, badInput, checkCaller } from '../caller.ts';
import type { Services } from '../services.ts';
import { readDrift } from '../shipping/changes.ts';
import { pauseFor } from './room.ts';

export const queue = ({ db }: Services): Pick<SharedActivities, 'follow'> => ({
  async follow(caller) {
    const mission = await getMission(db, caller.mission);
    checkCaller(mission, caller);
    if (!mission.awaits) return {};
    const earlier = await findMission(db, mission.awaits);
    if (!earlier) throw badInput(`There is no mission ${mission.awaits} to come after.`);
    if (!hasEnded(earlier.state)) throw tryAgainIn(pauseFor(0), `Waiting for ${earlier.id} to be done`);

    const word = (await readHumanWords(db, mission.id)).findLast(({ question }) => question?.reason === 'after');
    if (earlier.state !== 'done' && !word?.accept)
      return { reason: 'after', acceptable: true, text: neverDone(earlier) };
    await asCaller(db, caller, async (tx) => {
      await updateUnlessEnded(tx, mission.id, { awaits: null, base_branch: earlier.base_branch });
      await addEvent(tx, mission.id, { kind: 'remark', text: `Starts from the work of ${earlier.id}.` });
    });
    return {};
  },
});

function neverDone(earlier: Mission): string {
  const steps = stepsOf(earlier).filter(({ state }) => state !== 'dropped');
  const accepted = steps.filter(({ state }) => state === 'done').length;
  return lines(
    `This mission comes after ${earlier.id}, which ${earlier.state === 'failed' ? 'failed' : 'was cancelled'} with ${steps.length ? `${accepted} of its ${steps.length} steps` : 'nothing'} accepted.`,
    earlier.cause && oneLine(earlier.cause, 500),
    `Start from what it has, or take it up first (bishop continue ${earlier.id}) and wait again?`,
  );
}

/** The ref that a mission starts from: the one that it was given, or all the work of the mission that it comes after. */
export async function startingPoint(db: Db, layout: Layout, id: string): Promise<string | undefined> {
  const { after, base } = (await readArtifacts(db, id)).request;
  if (!after) return base;
  const earlier = await getMission(db, after);
  const { repo, head } = earlier;
  // After a squash, work that built on its branch would conflict with the base.
  if ((await readDrift(db, earlier))?.merged) return (await readBranches(earlier)).base?.tip;
  // It has no branch if it changed nothing, or has been merged and cleaned away.
  if (await tipOf(layout, repo, branchOf(after))) return `refs/heads/${branchOf(after)}`;
  return head ?? startingPoint(db, layout, after);
}
