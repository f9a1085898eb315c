// A new mission gets its record and a host.
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { activityInfo } from '@temporalio/activity';
import type { Host, SharedActivities } from '../../../workflows/activities.ts';
import { InputError, messageOf } from '../../base/errors.ts';
import { tryAgainIn } from '../../base/retry.ts';
import { oneLine } from '../../base/text/prose.ts';
import { issueIn } from '../../forge/issue.ts';
import { isUrl, splitSecret } from '../../git/address.ts';
import { baseBranchIn } from '../../git/branches.ts';
import { repositoryNameOf } from '../../git/source.ts';
import { flush, isShared } from '../../record/database.ts';
import { addEvent } from '../../record/events.ts';
import {
  findMission,
  getMission,
  lockMission,
  type Mission,
  updateMission,
  updateUnlessEnded,
} from '../../record/missions.ts';
import type { Db } from '../../record/tables.ts';
import { badInput, checkCaller } from '../caller.ts';
import { needsProof } from '../human/answers.ts';
import type { Services } from '../services.ts';
import { readProgress } from './progress.ts';
import { earlierMission, indexGoal, register } from './register.ts';
import { takeRoom } from './room.ts';

/** How often a path is offered to the cluster's workers before it is taken to be on none of their machines. */
const OFFERS = 40;

const ONLY_A_REFERENCE =
  'The goal only points to an issue or a page, which the crew cannot open. Give its text, or start it with `bishop run`.';

function checkAddress(repo: string): void {
  try {
    if (!isUrl(repo) && !isAbsolute(repo))
      throw new Error(`The repository must be a git URL or an absolute path, not ${oneLine(repo)}.`);
    if (splitSecret(repo).credential)
      throw new Error(
        "The repository's URL has a password, which Temporal's history would keep. Use a git credential helper.",
      );
  } catch (error) {
    throw badInput(messageOf(error));
  }
}

export function arrival(services: Services): Pick<SharedActivities, 'enrol' | 'place'> {
  const { db } = services;
  return {
    async enrol({ mission: id, run, input }) {
      if (!(await findMission(db, id))) {
        checkAddress(input.repo);
        if (issueIn(input.goal)) throw badInput(ONLY_A_REFERENCE);
        const after = await earlierMission(db, input).catch((error) => {
          throw error instanceof InputError ? badInput(error.message) : error;
        });
        const repository = await repositoryNameOf(input.repo);
        const baseBranch = await baseBranchIn(input);
        await register(db, {
          id,
          input: { ...input, after },
          repository,
          baseBranch,
          confirmed: !needsProof(services),
        });
      }
      const progress = await db.transaction().execute(async (tx) => {
        await takeUp(tx, await lockMission(tx, id), run);
        const { workflowId, runId } = activityInfo().workflowExecution ?? {};
        await updateMission(tx, id, { last_run: runId, workflow_id: workflowId === id ? null : workflowId });
        return readProgress(tx, services, id);
      });
      await flush(db);
      services.refreshFolder(id);
      return progress;
    },

    async place(caller) {
      const mission = await getMission(db, caller.mission);
      checkCaller(mission, caller);
      if (mission.pinned && mission.host) return { id: mission.host };
      return isUrl(mission.repo) && isShared(db) ? placeAnywhere(services, mission) : placeHere(services, mission);
    },
  };
}

/** A workflow may take up a mission that is new, or that is waiting to be started again. */
async function takeUp(tx: Db, mission: Mission, run: string): Promise<void> {
  if (mission.run === run) return checkCaller(mission, { mission: mission.id, run });
  if (mission.ended_at || (mission.run && !mission.needs_workflow))
    throw badInput(`The mission id ${mission.id} has been used. Choose another workflow id.`);
  await updateUnlessEnded(tx, mission.id, { run, needs_workflow: 0 });
  if (!mission.run && mission.confirmed) await indexGoal(tx, mission);
}

async function placeHere({ db, host }: Services, { id, repo }: Mission): Promise<Host> {
  if (!isUrl(repo) && !existsSync(repo)) {
    if (isShared(db) && activityInfo().attempt < OFFERS) throw tryAgainIn(50, 'The path is not on this machine');
    throw badInput(
      `No worker's machine has the folder ${oneLine(repo, 500)}. Start a worker there, or name a git URL.`,
    );
  }
  await updateUnlessEnded(db, id, { host, pinned: 1, repository: await repositoryNameOf(repo) });
  return { id: host };
}

async function placeAnywhere(services: Services, mission: Mission): Promise<Host> {
  const { db, host, settings } = services;
  if (mission.host) {
    await db.transaction().execute(async (tx) => {
      // Ending its leases is what stops the old host from recording or pushing, should it come back.
      await updateUnlessEnded(tx, mission.id, { state: 'queued', host: null, leases: '{}' });
      const text = `The host ${mission.host} or its workspace is gone. Looking for a host.`;
      await addEvent(tx, mission.id, { kind: 'remark', text });
    });
  }
  await db.transaction().execute((tx) => takeRoom(tx, services, mission));
  return { id: host, graceMs: settings.takeoverMinutes * 60_000 };
}
