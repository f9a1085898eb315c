// From a mission's branch to a pull request: for `bishop pr`, and for a mission that is to have one when it is done.
import { branchOf } from '../../../workflows/status.ts';
import { InputError } from '../../base/errors.ts';
import { lines } from '../../base/text/prose.ts';
import { type Remote, remoteOf } from '../../forge/programs.ts';
import { type PullRequest, propose, publish } from '../../forge/pull-request.ts';
import { readBranches } from '../../git/branches.ts';
import { driftOf } from '../../git/drift.ts';
import { pullRequestBody } from '../../record/documents/pull-request.ts';
import { addEvent } from '../../record/events.ts';
import { type MissionRecord, readMissionRecord } from '../../record/mission-record.ts';
import { getMission, haveCommits, updateMission } from '../../record/missions.ts';
import type { Db } from '../../record/tables.ts';

export async function requireRemote(repo: string): Promise<Remote> {
  const remote = await remoteOf(repo);
  if (remote) return remote;
  throw new InputError(
    lines(
      `${repo} has no remote named origin, so there is nowhere to open a pull request. Add one with: git remote add origin URL`,
      'Or choose among those that it has: git config remote.pushDefault NAME',
    ),
  );
}

interface Occasion {
  /** Nobody is there to type a passphrase. */
  unattended: boolean;
  /** The mission is done, though its record is yet to be closed. */
  closing?: boolean;
}

export async function openPullRequest(db: Db, id: string, { unattended, closing }: Occasion): Promise<PullRequest> {
  const mission = await getMission(db, id);
  const record = await readMissionRecord(db, id);
  if (closing) record.status.state = 'done';
  const { state, branch, title, steps } = record.status;
  if (!haveCommits(steps))
    throw new InputError(`${id} has no commits, so there is nothing to open a pull request for.`);
  const { tip, base } = await readBranches(mission);
  if (!tip) throw new InputError(`The branch ${branch} is no longer in ${mission.repo}.`);
  if (!base) throw new InputError(`${mission.repo} has no branch that ${branch} could be merged into.`);
  const remote = await requireRemote(mission.repo);

  await publish(remote, branch, unattended);
  const prefix = `${remote.name}/`;
  const ownBase = base.name.startsWith(prefix) ? base.name.slice(prefix.length) : base.name;
  const into = (await stackedOn(db, record)) ?? ownBase;
  const pullRequest = await propose(remote, {
    branch,
    base: into,
    title,
    body: pullRequestBody(record),
    draft: state !== 'done',
  });
  if (pullRequest.state !== 'pushed' && pullRequest.url) await updateMission(db, id, { pull_request: pullRequest.url });
  await addEvent(db, id, { kind: 'shipped', text: describePullRequest(branch, pullRequest) });
  return pullRequest;
}

/** While the mission before it has a pull request that is not merged, a mission's own goes on top of that one. */
async function stackedOn(db: Db, { request }: MissionRecord): Promise<string | undefined> {
  const earlier = request.after ? await getMission(db, request.after) : undefined;
  if (!earlier?.pull_request) return undefined;
  const branches = await readBranches(earlier);
  return branches.tip && !(await driftOf(branches, []))?.merged ? branchOf(earlier.id) : undefined;
}

export function describePullRequest(branch: string, { state, url, reason }: PullRequest): string {
  if (state === 'opened') return `Opened a pull request${url ? `: ${url}` : '.'}`;
  if (state === 'updated') return `Pushed ${branch} to its open pull request${url ? `: ${url}` : '.'}`;
  return lines(`Pushed ${branch}, but opened no pull request.`, reason, url && `Open one at: ${url}`);
}
