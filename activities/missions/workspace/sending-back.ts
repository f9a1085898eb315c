// A mission that is taken up again starts from its branch as that now is, and may have its base to bring in.

import { TEST } from '../../../workflows/check-names.ts';
import { branchOf } from '../../../workflows/status.ts';
import { abridged } from '../../base/text/abridged.ts';
import { bullets, count, lines, oneLine } from '../../base/text/prose.ts';
import { readBranches } from '../../git/branches.ts';
import { fetchIfMissing } from '../../git/clone.ts';
import { objectGit } from '../../git/git.ts';
import { adoptLfs, fetchLargeFiles } from '../../git/lfs.ts';
import { mergeIn, stillConflicted } from '../../git/merge.ts';
import { tipOf } from '../../git/remote-refs.ts';
import type { Workspace } from '../../git/workspace.ts';
import { readArtifacts, writeArtifact } from '../../record/artifacts.ts';
import { addEvent } from '../../record/events.ts';
import { type RecordedStep, stepAt, stepsOf, withStep } from '../../record/missions.ts';
import type { Layout } from '../../sandbox/layout.ts';
import { checksGainedIn } from '../checks/gained.ts';
import type { Lease } from '../lease.ts';

type Merge = NonNullable<RecordedStep['merge']>;

/** Makes the user's own commits on the branch the ground that the next step builds on. */
export async function adoptUsersCommits(lease: Lease, layout: Layout): Promise<void> {
  const { id, repo, head } = lease.mission;
  const { foundAt: tip, usersCommits = [], launch } = await readArtifacts(lease.db, id);
  if (!tip || !head || !launch) return;
  const done = (tx: Lease['db']): Promise<void> => writeArtifact(tx, id, 'foundAt', null);
  // A step's own commit may have been pushed just as the mission stopped.
  const isOwn =
    tip === head ||
    stepsOf(lease.mission).some(
      ({ commit, lostCommit, state }) => state !== 'done' && [commit, lostCommit].includes(tip),
    );
  if (isOwn) return lease.write({}, done);

  const now = (await tipOf(layout, repo, branchOf(id))) ?? tip;
  for (const commit of [now, launch.base]) await fetchIfMissing(layout, repo, commit, lease.signal);
  await adoptLfs(layout, now, launch.base);
  await fetchLargeFiles(layout, repo, now, lease.signal);
  const commits = await usersCommitsUpTo(lease, layout, now, [head, launch.base]);
  await lease.write({ head: now }, async (tx) => {
    await done(tx);
    await writeArtifact(tx, id, 'usersCommits', [...usersCommits, ...commits].slice(-40));
    const yours = commits.length ? `, with ${count(commits.length, 'commit')} of yours` : '';
    const text = `Goes on from the branch as it now is${yours}.`;
    await addEvent(tx, id, { kind: 'remark', text: lines(text, bullets(abridged(commits, 10))) });
  });
}

/** After a rebase, the branch also has the base's new commits and copies of the mission's own. Neither counts. */
async function usersCommitsUpTo(lease: Lease, layout: Layout, tip: string, known: string[]): Promise<string[]> {
  const { mission, signal } = lease;
  const { base } = await readBranches(mission, signal);
  if (base) await fetchIfMissing(layout, mission.repo, base.tip, signal);
  const listed = await objectGit(layout)([
    ...['rev-list', '--ignore-missing', '--first-parent', '--reverse', '--oneline'],
    ...['--invert-grep', '--fixed-strings', `--grep=Bishop-Mission: ${mission.id}`],
    ...[tip, '--not', ...known, ...(base ? [base.tip] : [])],
  ]);
  return listed.split('\n').flatMap((line) => oneLine(line) || []);
}

/** The commit whose dependencies the work to come needs, if that is no longer the one that the mission began on. */
export async function latestGround(lease: Lease, layout: Layout, base: string): Promise<string> {
  const { id, repo, head } = lease.mission;
  const { usersCommits } = await readArtifacts(lease.db, id);
  const merge = stepsOf(lease.mission).findLast((step) => step.merge && step.state !== 'dropped');
  const ground = merge?.state === 'running' ? merge.merge?.commit : merge || usersCommits ? head : undefined;
  if (!ground) return base;
  await fetchIfMissing(layout, repo, ground, lease.signal);
  await adoptLfs(layout, ground, merge?.state === 'running' ? ground : base);
  await fetchLargeFiles(layout, repo, ground, lease.signal);
  return ground;
}

/** For a step that brings the base in: merges it into the step's fresh tree, and leaves the conflicts to the coder. */
export async function beginMerge(
  lease: Lease,
  workspace: Workspace,
  tree: Workspace,
  step: number,
): Promise<Merge | undefined> {
  const { merge } = stepAt(lease.mission, step);
  if (!merge) return undefined;
  await lease.announce({ step, text: `merging ${merge.branch}` });
  await fetchIfMissing(workspace, lease.mission.repo, merge.commit, lease.signal);
  await adoptLfs(workspace, merge.commit);
  await fetchLargeFiles(workspace, lease.mission.repo, merge.commit, lease.signal);
  const made = await mergeIn(tree, merge.commit);
  const marked = await stillConflicted(tree, made.tree, made);
  const merged = { ...merge, ...made, unmarked: made.conflicts.filter((path) => !marked.includes(path)) };
  await adoptNewChecks(lease, workspace, merge);
  await lease.write((mission) => withStep(mission, step, { merge: merged }));
  return merged;
}

/** Once it is merged, the work has to pass whatever checks the base has gained. */
async function adoptNewChecks(lease: Lease, workspace: Workspace, { branch, commit }: Merge): Promise<void> {
  const { id } = lease.mission;
  const { launch } = await readArtifacts(lease.db, id);
  if (!launch) return;
  const { checks: commands } = await checksGainedIn({ lease, workspace, launch }, commit);
  const { [TEST]: test = launch.test, ...checks } = commands;
  const gained = Object.entries(commands);
  if (!gained.length) return;
  await lease.write({}, async (tx) => {
    await writeArtifact(tx, id, 'launch', {
      ...launch,
      test,
      checks: { ...launch.checks, ...checks },
      gainedChecks: [...(launch.gainedChecks ?? []), ...gained.map(([name]) => name)],
    });
    const text = lines(
      `${branch} has new checks, which now run too:`,
      bullets(gained.map((check) => check.join(': '))),
    );
    await addEvent(tx, id, { kind: 'remark', text });
  });
}
