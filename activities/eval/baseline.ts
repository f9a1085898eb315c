// The baseline: one model with a coder's tools and brief, which does the whole goal in one call.
import { readFileSync } from 'node:fs';
import { branchOf } from '../../workflows/status.ts';
import { packaged } from '../base/settings/home.ts';
import { section } from '../base/text/markdown.ts';
import { paragraphs } from '../base/text/prose.ts';
import { reachOf } from '../crew/brief.ts';
import { failingAlready } from '../crew/check-reports.ts';
import { WorkHandIn } from '../crew/hand-ins.ts';
import { scratchCommit } from '../git/merge.ts';
import { push } from '../git/push.ts';
import { tipOf } from '../git/remote-refs.ts';
import { snapshot } from '../git/snapshot.ts';
import { clearLocks } from '../git/work-tree.ts';
import { callRole, readBriefing } from '../missions/calls/call.ts';
import { intentOf } from '../missions/calls/coder.ts';
import type { WorkspaceWork } from '../missions/leased.ts';

export const workAlone: WorkspaceWork<'junior'> = async (lease, workspace, { mission, step }) => {
  const { repo } = lease.mission;
  const branch = branchOf(mission);
  if (await tipOf(workspace, repo, branch)) return {};
  const briefing = await readBriefing(lease);
  const { launch } = briefing;
  const { result, transcript, close } = await callRole(lease, workspace, briefing, {
    role: 'junior',
    key: `alone in clone ${workspace.clone}`,
    doing: 'coding',
    system: readFileSync(packaged('#prompts/baseline.md'), 'utf8').trim(),
    handIn: WorkHandIn.pick({ summary: true, assumptions: true, no_change_reason: true }),
    task: () =>
      paragraphs(
        section('What fails before you begin', failingAlready(launch.baseline ?? [])),
        section('Your task', "Carry out the mission's goal.", reachOf(launch, lease.settings)),
      ),
  });

  // A call that was stopped is judged on what it had done, as a coder's is.
  const work = 'handIn' in result ? result.handIn : { summary: `The model ${result.stopped}, and was stopped.` };
  await close({ kind: 'coded', text: work.summary }, {});
  clearLocks(workspace, branch);
  const { tree } = await snapshot(workspace, intentOf(briefing, step, transcript, work));
  const commit = await scratchCommit(workspace, tree, launch.base);
  await push(workspace, repo, branch, commit, { replaceable: [], signal: lease.signal });
  return {};
};
