import { rmSync } from 'node:fs';
import { branchOf } from '../../workflows/status.ts';
import { headOf, readDossier } from '../record/dossier.ts';
import { tipOf } from '../workspace/clone.ts';
import { credentialFile, workspaceGit } from '../workspace/git.ts';
import { layoutOf, openWorkspace, removeFolder, type Workspace } from '../workspace/layout.ts';
import { clearLocks, restore } from '../workspace/snapshot.ts';
import type { Lease } from './lease.ts';
import type { Work } from './leased.ts';

/** Removes the workspace of a mission that is over, unless it holds work that exists nowhere else. */
export const release: Work<'release'> = async (lease, { mission }) => {
  const workspace = openWorkspace(lease.mission);
  const keep = workspace && !(await isSafeElsewhere(lease, workspace).catch(() => false));
  rmSync(credentialFile(layoutOf(mission)), { force: true });
  if (keep) return {};
  await lease.write({ workspace: null });
  await removeFolder(layoutOf(mission).root);
  return {};
};

async function isSafeElsewhere({ db, mission }: Lease, workspace: Workspace): Promise<boolean> {
  const dossier = await readDossier(db, mission.id);
  const head = headOf(dossier);
  const midStep = dossier.status.steps.some(({ state }) => state === 'running');
  const round = dossier.rounds.at(-1);
  const inTests = midStep && round?.clone === workspace.clone && dossier.launch?.test && !round.tests;
  if (inTests) {
    // A test run that was cut off may have deleted or rewritten the coder's files.
    clearLocks(workspace, branchOf(mission.id));
    await restore(workspace);
  }
  if (midStep && (await workspaceGit(workspace)(['status', '--porcelain', '--ignore-submodules=all']))) return false;
  return head === dossier.launch?.base || head === (await tipOf(workspace, mission.repo, branchOf(mission.id)));
}
