import { branchOf } from '../../workflows/status.ts';
import { addEvent } from '../record/events.ts';
import { readPapers } from '../record/papers.ts';
import { readRounds, roundAt, writeRound } from '../record/rounds.ts';
import { lines, oneLine, tail } from '../text/prose.ts';
import { runTests } from '../workspace/commands.ts';
import { clearLocks, restore, rewrittenByTests } from '../workspace/snapshot.ts';
import type { WorkspaceWork } from './leased.ts';

export const test: WorkspaceWork<'test'> = async (lease, workspace, { mission, ...place }) => {
  const round = roundAt(await readRounds(lease.db, mission, place.step), place);
  const { launch } = await readPapers(lease.db, mission);
  if (round.tests || !launch?.test) return { passed: round.tests?.passed ?? true };

  // An interrupted run may have left files behind, and this one must see only what will be committed.
  const doing = { ...place, text: `testing: ${launch.test}` };
  if (lease.mission.doing === JSON.stringify(doing) || !lease.mission.doing) {
    clearLocks(workspace, branchOf(mission));
    await restore(workspace);
  }
  await lease.announce(doing);
  const run = await runTests(lease, workspace, launch);
  const rewritten = oneLine(rewrittenByTests(workspace).join(', '), 500);
  const note =
    rewritten && `[The run changed or deleted these, and they were put back as they were before it: ${rewritten}]`;
  const tests = run && { ...run, output: lines(run.output, note) };
  const text = tests?.passed ? 'The tests pass.' : lines('The tests fail.', tail(tests?.output ?? '', 600));
  await lease.write({}, async (tx) => {
    await writeRound(tx, mission, { ...round, tests });
    await addEvent(tx, mission, { ...place, kind: 'tested', text });
  });
  return { passed: tests?.passed ?? false };
};
