// Takes up a mission that has ended: where it stopped, with more to do, or with its base to bring in.
import type { Client } from '@temporalio/client';
import { InputError } from '../activities/base/errors.ts';
import { dollars, oneLine } from '../activities/base/text/prose.ts';
import { type Branches, readBranches } from '../activities/git/branches.ts';
import { driftOf } from '../activities/git/drift.ts';
import { recordSteer } from '../activities/missions/human/answers.ts';
import { basesOf, wasSquashed } from '../activities/missions/shipping/changes.ts';
import { markForRestart, restart } from '../activities/missions/starting/restart.ts';
import { readArtifacts, writeArtifact } from '../activities/record/artifacts.ts';
import { haveCommits, type Mission, type RecordedStep, stepsOf } from '../activities/record/missions.ts';
import type { Db } from '../activities/record/tables.ts';
import type { Dialogue } from '../workers/programs.ts';
import { explain, MissionInput, Steer } from '../workflows/contract.ts';
import { isSettled } from '../workflows/revision.ts';
import { branchOf } from '../workflows/status.ts';
import { lendToolchains } from './toolchains.ts';

export interface More {
  /** What to change or add. The orchestrator plans more steps for it. */
  text?: string;
  /** Whether to merge in the base as it now is. */
  update?: boolean;
  /** The mission's new total. */
  budgetUsd?: number;
}

export async function takeUp(
  db: Db,
  mission: Mission,
  more: More,
  linkUp: () => Promise<{ temporal: Client }>,
  { say }: Dialogue,
): Promise<void> {
  const { id, repo, head } = mission;
  const { text, update, budgetUsd } = checked(mission, more);
  const branch = branchOf(id);
  // Only the mission's host may be able to read the repository, and it can go on where it stopped without this.
  const branches = await readBranches(mission).catch((error) => (update ? Promise.reject(error) : undefined));
  if (branches && !branches.tip && haveCommits(stepsOf(mission)))
    throw new InputError(
      `${branch} is no longer in ${repo}. If it was merged, start a new mission. To restore it: git branch ${branch} ${head}`,
    );
  const isStale = !update && !!text && !!branches && (await wasSquashed(db, mission, branches));
  if (isStale) say(`${branches.base?.name} has this work under other commits, so it is merged in first.`);
  const merging = (update || isStale) && branches ? await mergeStep(db, mission, branches, !!text, say) : undefined;
  if (mission.state === 'done' && !text && !merging) return;
  if (branches?.isCheckedOut)
    say(`${branch} is checked out. Switch to another branch, or the next step will have to wait.`);

  const { temporal } = await linkUp();
  // If its workspace has to be made again, that is with the toolchains of this shell.
  await lendToolchains(db, id);
  const steps = merging && JSON.stringify([...stepsOf(mission), merging]);
  const why = text || merging ? 'Sent back for more.' : 'Taken up again where it stopped.';
  const isTaken = await markForRestart(
    db,
    mission,
    why,
    { steps: steps ?? mission.steps, budget_usd: budgetUsd ?? mission.budget_usd },
    async (tx) => {
      if (branches?.tip && branches.tip !== head) await writeArtifact(tx, id, 'foundAt', branches.tip);
      if (merging) await addInstructions(tx, id, merging);
      if (text) await recordSteer(tx, id, text);
    },
  );
  if (!isTaken && (text || merging))
    throw new InputError(`${id} has just been taken up by somebody else. Steer it instead.`);
  await restart(db, temporal, id);
}

function checked({ id, state, ended_at, cost_usd }: Mission, more: More): More {
  if (!ended_at)
    throw new InputError(
      `${id} is ${state}, and only a mission that has ended can be continued. To redirect it: bishop steer ${id} "your words"`,
    );
  const text = Steer.optional().safeParse(more.text);
  const budget = MissionInput.shape.budgetUsd.safeParse(more.budgetUsd);
  const error = text.error ?? budget.error;
  if (error) throw new InputError(`Cannot continue: ${explain(error)}.`);
  if (state === 'done' && !text.data && !more.update)
    throw new InputError(
      `${id} is done. Say what more to do: bishop continue ${id} "your words", or bring its base in with --update.`,
    );
  if (budget.data && budget.data <= cost_usd)
    throw new InputError(`The budget is the mission's total, and it has spent ${dollars(cost_usd)} already.`);
  return { ...more, text: text.data };
}

/** It is no part of any plan, so it begins as a step that is already under way. */
async function mergeStep(
  db: Db,
  mission: Mission,
  branches: Branches,
  hasMoreToDo: boolean,
  say: Dialogue['say'],
): Promise<RecordedStep | undefined> {
  const { base, tip } = branches;
  const steps = stepsOf(mission);
  if (!base || !tip)
    throw new InputError(`${mission.id} has no ${base ? 'commits' : 'base branch'}, so there is nothing to update.`);
  const begun = steps.find((step) => step.merge && !isSettled(step))?.merge;
  if (begun && begun.commit !== base.tip)
    say(`It first finishes merging ${base.name} as that was before. For the newer commits, use --update again.`);
  if (begun) return undefined;
  const drift = await driftOf(branches, await basesOf(db, mission));
  if (!drift || (drift.merged && !(hasMoreToDo && drift.commits))) {
    say(drift ? `The work is already merged into ${base.name}.` : `The branch already has all of ${base.name}.`);
    return undefined;
  }
  const id = Math.max(0, ...steps.map((step) => step.id)) + 1;
  const merge = { branch: base.name, commit: base.tip };
  return { id, title: oneLine(`Merge ${base.name}`, 120), needs: [], state: 'running', rounds: 1, merge };
}

async function addInstructions(tx: Db, mission: string, { id, title, merge }: RecordedStep): Promise<void> {
  const { plan = { criteria: [], steps: [] } } = await readArtifacts(tx, mission);
  const instructions = `The harness has merged ${merge?.branch}, which moved on after this mission began, into the mission's work. The step's diff is only what changes after that merge. Resolve any conflicts so that both sides keep what they meant, and mend what no longer fits together. Change nothing else. If nothing needs changing, say so in no_change_reason.`;
  await writeArtifact(tx, mission, 'plan', { ...plan, steps: [...plan.steps, { id, title, instructions }] });
}
