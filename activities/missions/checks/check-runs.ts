// Runs the project's checks once, in a step's own work tree or on a fresh checkout beside it.
import type { Place } from '../../../workflows/activities.ts';
import { SET_UP, TEST } from '../../../workflows/check-names.ts';
import { lines, oneLine, tail } from '../../base/text/prose.ts';
import { noteLeftovers } from '../../git/leftovers.ts';
import { restore } from '../../git/restore.ts';
import { freshTree } from '../../git/trees.ts';
import { watchForLeftovers } from '../../git/watching.ts';
import type { Workspace } from '../../git/workspace.ts';
import { type Checked, checksOf } from '../../record/checks.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import type { CheckResult } from '../../toolchains/checks/comparison.ts';
import { runCheck } from '../../toolchains/checks/running.ts';
import { codingGrant } from '../../toolchains/registries/grants.ts';
import { setUpFresh } from '../../toolchains/setup/fresh.ts';
import type { Launch } from '../../toolchains/survey.ts';
import type { Lease } from '../lease.ts';

/** Where checks run, and for whom. */
export interface Bench {
  lease: Lease;
  workspace: Workspace;
  /** The work tree of the step, or the first one. */
  tree: Workspace;
  launch: Launch;
  place?: Place;
}

export interface Pass extends Checked {
  /** Those of the `unclaimed` files that the checks wrote themselves, or wrote the like of. */
  leftovers: string[];
}

/** Runs something in a sandbox of its own, and then puts the tree back as it was staged. */
export async function inSandbox<Result>(
  { lease, place }: Bench,
  tree: Workspace,
  doing: string,
  run: (sandbox: Sandbox) => Promise<Result>,
): Promise<{ result: Result } & Awaited<ReturnType<typeof restore>>> {
  await lease.announce({ ...place, text: doing });
  const sandbox = new Sandbox(tree, codingGrant(lease, tree), lease);
  const result = await run(sandbox).finally(() => sandbox.close());
  // A worker that was frozen during the run must not touch what is now its replacement's.
  await lease.confirm();
  return { result, ...(await restore(tree)) };
}

/** Every check runs, or every one that is named, whatever became of the others. */
export async function runIn(
  bench: Bench,
  tree: Workspace,
  { only, unclaimed = [] }: { only?: string[]; unclaimed?: string[] } = {},
): Promise<Pass> {
  const { launch } = bench;
  const leftoversGiven = await watchForLeftovers(tree, launch.base, unclaimed);
  const results: CheckResult[] = [];
  const left: string[] = [];
  for (const check of checksOf(launch).filter(({ name }) => only?.includes(name) ?? true)) {
    const doing = `${check.name === TEST ? 'testing' : `checking ${check.name}`}: ${check.command}`;
    const { result, added, rewritten } = await inSandbox(bench, tree, doing, (sandbox) =>
      runCheck(sandbox, tree, check, launch.limits.commandMinutes),
    );
    const names = oneLine(rewritten.join(', '), 500);
    const note = names && `[The run changed or deleted these, and they were put back as they were before it: ${names}]`;
    results.push({ ...result, output: lines(result.output, note) });
    left.push(...added);
  }
  if (tree !== bench.tree && left.length) await noteLeftovers(bench.tree, left);
  return { results, fresh: tree !== bench.tree, leftovers: leftoversGiven(left) };
}

/** A fresh checkout of a commit, set up again with no network and no tokens. */
export async function checkOutFresh(
  { lease, workspace, tree, launch, place }: Bench,
  commit: string,
): Promise<{ fresh: Workspace; setup: Awaited<ReturnType<typeof setUpFresh>> }> {
  await lease.announce({ ...place, text: 'setting up a fresh checkout' });
  const fresh = await freshTree(workspace, tree, commit);
  return { fresh, setup: await setUpFresh(lease, workspace, fresh, launch) };
}

export async function runFresh(bench: Bench, commit: string, options?: Parameters<typeof runIn>[2]): Promise<Pass> {
  if (!bench.launch.setup && !checksOf(bench.launch).length) return { results: [], fresh: true, leftovers: [] };
  const { fresh, setup } = await checkOutFresh(bench, commit);
  if (setup.passed) return { ...(await runIn(bench, fresh, options)), unproved: setup.unproved };
  return { results: [{ name: SET_UP, passed: false, output: tail(setup.output, 4000) }], fresh: true, leftovers: [] };
}
