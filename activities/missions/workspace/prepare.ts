// Makes the workspace: for a new mission, or again when a mission has lost its host.

import type { MissionInput } from '../../../workflows/contract.ts';
import { branchOf } from '../../../workflows/status.ts';
import { InputError, messageOf } from '../../base/errors.ts';
import { lines } from '../../base/text/prose.ts';
import { isUrl } from '../../git/address.ts';
import { checkOut, createClone, fetchCommit } from '../../git/clone.ts';
import { objectGit } from '../../git/git.ts';
import { fetchLargeFiles } from '../../git/lfs.ts';
import { tipOf } from '../../git/remote-refs.ts';
import { adoptFirstSetup } from '../../git/restore.ts';
import { type LocalSource, openSource, resolveBase } from '../../git/source.ts';
import { checkOutSubmodules } from '../../git/submodules.ts';
import { markClean, saveTemplate } from '../../git/trees.ts';
import { isSomeoneElses, openWorkspace, readOwn, type Workspace, writeOwn } from '../../git/workspace.ts';
import { readArtifacts, writeArtifact } from '../../record/artifacts.ts';
import { testStateOf } from '../../record/checks.ts';
import { describeBaseline } from '../../record/documents/checks.ts';
import { addEvent, decisionOn } from '../../record/events.ts';
import { stepsOf } from '../../record/missions.ts';
import { readRounds, roundAt } from '../../record/rounds.ts';
import { createLayout, type Layout, layoutOf, removeFolder } from '../../sandbox/layout.ts';
import { entriesOf } from '../../sandbox/paths.ts';
import { findHooks } from '../../toolchains/hooks/hooks.ts';
import { copyNamedFiles } from '../../toolchains/setup/copied-files.ts';
import { savePristineHome } from '../../toolchains/setup/pristine-home.ts';
import { setUp } from '../../toolchains/setup/setup.ts';
import { type Launch, survey, termsOf } from '../../toolchains/survey.ts';
import { badInput } from '../caller.ts';
import { takeBaseline } from '../checks/baseline.ts';
import type { Lease } from '../lease.ts';
import type { Work } from '../leased.ts';
import { startingPoint } from '../starting/queue.ts';
import { furnish } from './furnish.ts';
import { closeStep } from './land.ts';
import { adoptUsersCommits, latestGround } from './sending-back.ts';
import { installChanges, rebased } from './trees.ts';

export const prepare: Work<'prepare'> = async (lease) => {
  const { id, clone } = lease.mission;
  if (isSomeoneElses(lease.mission))
    throw badInput(`${layoutOf(id).root} holds the work of an earlier mission ${id}. Choose another workflow id.`);
  const workspace =
    (await usableWorkspace(lease)) ??
    (await build(lease).catch((error) => {
      // Once work has been paid for, nothing is reason enough to give the mission up.
      throw error instanceof InputError && !clone ? badInput(error.message) : error;
    }));
  await adoptUsersCommits(lease, workspace);
  await saveTemplate(workspace);
  return { stepsAtOnce: lease.settings.stepsAtOnce };
};

/** What set-up went by, of all that the user can put right while a mission waits. */
const makingsOf = ({ settings }: Lease, layout: Layout, launch?: Launch): string =>
  JSON.stringify([launch?.setup, settings.copy, readOwn(layout, 'shell')]);

/** Until there is a plan, a workspace holds no work, and is made again if it would now come out differently. */
async function usableWorkspace(lease: Lease): Promise<Workspace | undefined> {
  const workspace = openWorkspace(lease.mission);
  if (!workspace?.madeWith || stepsOf(lease.mission).length) return workspace;
  const { launch } = await readArtifacts(lease.db, lease.mission.id);
  return workspace.madeWith === makingsOf(lease, workspace, launch) ? workspace : undefined;
}

async function build(lease: Lease): Promise<Workspace> {
  const { id, repo } = lease.mission;
  const artifacts = await readArtifacts(lease.db, id);
  await lease.announce({ text: 'cloning' });
  const layout = await emptyLayout(id);
  const source = isUrl(repo) ? undefined : await openSource(repo);
  const base = await fetchWork(
    lease,
    layout,
    source,
    artifacts.launch?.base ?? (await startingPoint(lease.db, layout, id)),
  );
  await adoptUsersCommits(lease, layout);
  const head = lease.mission.head ?? base;
  const [{ launch, remarks }, { workspace, lacks }] = await Promise.all([
    artifacts.launch
      ? { launch: artifacts.launch, remarks: [] }
      : survey(objectGit(layout), base, { folder: source?.folder, ...artifacts.request }, lease.settings),
    furnish(lease, layout, source, base),
  ]);

  await findHooks(workspace, launch);
  const ground = await latestGround(lease, layout, base);
  if (ground !== base) {
    await checkOut(layout, ground);
    workspace.submodules = (await checkOutSubmodules(layout, source ?? repo, lease.signal)).paths;
  }
  lacks.push(...(await copyNamedFiles(layout, source, lease.settings.copy)));
  // Set-up keeps the user's tokens from anything that a model wrote.
  if (launch.setup) await lease.announce({ text: `setting up: ${launch.setup}` });
  const setup = await setUp(
    lease,
    workspace,
    { ...launch, base: ground },
    { ...artifacts.request, repo: source?.path ?? repo },
  );
  workspace.registries = setup.registries;
  workspace.madeWith = makingsOf(lease, layout, launch);
  if (launch.setup || lease.settings.copy.length) await adoptFirstSetup(workspace);
  await Promise.all([saveTemplate(workspace), savePristineHome(workspace)]);
  if (head !== ground) {
    await fetchLargeFiles(layout, repo, head, lease.signal);
    await checkOut(layout, head);
    await installChanges(lease, workspace, launch, base, head);
  }
  if (artifacts.launch) {
    const text = `Made the workspace again on ${lease.mission.host}, from the last accepted step.`;
    await writeOwn(layout, 'workspace', workspace);
    const change = { clone: workspace.clone, workspace: layout.repo };
    await lease.write(change, (tx) => addEvent(tx, id, { kind: 'remark', text }));
  } else {
    await recordLaunch(lease, workspace, launch, remarks, [...lacks, ...setup.remarks]);
  }
  markClean(workspace, head);
  return workspace;
}

/** Clears away an earlier try, but not what the client left for the mission in Bishop's own folder. */
async function emptyLayout(mission: string): Promise<Layout> {
  const { root, own } = layoutOf(mission);
  await Promise.all(entriesOf(own, /^(workspace|leftovers|template|stage)/).map(removeFolder));
  await Promise.all(entriesOf(root, /^(repo|home|tmp)/).map(removeFolder));
  return createLayout(root);
}

/** Fetches the base, or the mission's branch if it has one. Gives the base's commit. */
async function fetchWork(
  lease: Lease,
  layout: Layout,
  source: LocalSource | undefined,
  named: MissionInput['base'],
): Promise<string> {
  const { id, repo, clone } = lease.mission;
  const branch = branchOf(id);
  const wanted = source ? await resolveBase(source, named) : (named ?? 'HEAD');
  await createClone(layout, branch, wanted);
  const fetch = (ref: string): Promise<string> => fetchCommit(layout, source?.path ?? repo, ref, lease.signal);
  if (!clone) {
    const [tip, base] = await Promise.all([tipOf(layout, source?.path ?? repo, branch), fetch(wanted)]).catch(
      (error) => {
        if (!/couldn't find remote ref|not our ref/.test(messageOf(error))) throw error;
        throw new InputError(
          named
            ? `${repo} has no branch, tag or commit named ${named}.`
            : `${repo} has no commit yet. A mission starts from one.`,
        );
      },
    );
    if (tip) throw new InputError(`The branch ${branch} already exists in ${repo}. Choose another workflow id.`);
    return base;
  }

  const tip = await tipOf(layout, source?.path ?? repo, branch);
  await closeIfPushed(lease, tip);
  const head = lease.mission.head ?? wanted;
  // A partial clone's history begins with what is fetched first.
  if (source || head === wanted) await fetch(wanted);
  if (head !== wanted) await fetch(`refs/heads/${branch}`);
  return wanted;
}

/** The lost host may have pushed a step's commit, and not lived to record it. Any other such commit is given up. */
async function closeIfPushed(lease: Lease, tip: string | undefined): Promise<void> {
  const { db, mission } = lease;
  for (const { id, state, commit, rounds, base = '' } of stepsOf(mission)) {
    if (state !== 'running' || !commit) continue;
    if (commit !== tip) await lease.write((row) => rebased(row, id, base));
    else {
      const round = roundAt(await readRounds(db, mission.id, id), { step: id, round: rounds });
      const waiver = await decisionOn(db, mission.id, { reason: 'stuck', step: id });
      await closeStep(lease, { ...round, waivedBy: waiver?.by }, commit);
    }
  }
}

async function recordLaunch(
  lease: Lease,
  workspace: Workspace,
  surveyed: Launch,
  remarks: string[],
  lacks: string[],
): Promise<void> {
  const { id, budget_usd } = lease.mission;
  const launch = await takeBaseline({ lease, workspace, tree: workspace, launch: surveyed });
  await writeOwn(workspace, 'workspace', workspace);
  const change = {
    clone: workspace.clone,
    workspace: workspace.repo,
    head: launch.base,
    tests: testStateOf(launch.baseline),
    budget_usd: budget_usd ?? launch.limits.budgetUsd,
  } as const;
  await lease.write(change, async (tx) => {
    await writeArtifact(tx, id, 'launch', launch);
    await addEvent(tx, id, {
      kind: 'prepared',
      text: lines(`Workspace ready at ${launch.base.slice(0, 10)}.`, termsOf(launch), ...remarks),
    });
    const unsafe =
      !lease.settings.sandbox.enabled && 'The sandbox is turned off: models run commands with all your rights.';
    const verdict = describeBaseline(launch.baseline ?? [], launch.leftOut);
    for (const text of [...lacks, verdict, unsafe]) if (text) await addEvent(tx, id, { kind: 'remark', text });
  });
}
