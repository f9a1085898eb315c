// Checks a tree, and judges each failure: is it new, was it there before, or does it come and go?

import { createHash } from 'node:crypto';
import { BUILD, SET_UP } from '../../../workflows/check-names.ts';
import { lines } from '../../base/text/prose.ts';
import { treeIn } from '../../git/diff.ts';
import { renamedPaths } from '../../git/files.ts';
import { objectGit } from '../../git/git.ts';
import { scratchCommit } from '../../git/merge.ts';
import { writeArtifact } from '../../record/artifacts.ts';
import { type Checked, type CheckKey, checksOf, readChecked, writeChecked } from '../../record/checks.ts';
import { describeBaseline } from '../../record/documents/checks.ts';
import { addEvent } from '../../record/events.ts';
import { pick } from '../../sandbox/toolchains.ts';
import {
  type CheckResult,
  isBroken,
  type JudgedCheck,
  judge,
  reconciled,
  together,
} from '../../toolchains/checks/comparison.ts';
import { afterRenames } from '../../toolchains/checks/renames.ts';
import { type Bench, type Pass, runFresh, runIn } from './check-runs.ts';
import { addedByWork, changedName, launchFor, runAdded } from './gained.ts';

/** Stands for all that can change a check's result apart from the tree. */
export function digestOfTerms({ lease: { settings }, launch, workspace }: Bench): string {
  const { sandbox } = settings;
  const terms = [launch.setup, checksOf(launch), sandbox, pick(sandbox.env), workspace.toolchains.env];
  return createHash('sha256').update(JSON.stringify(terms)).digest('hex').slice(0, 16);
}

const keyOf = (bench: Bench, tree: string): CheckKey => ({
  mission: bench.lease.mission.id,
  tree,
  terms: digestOfTerms(bench),
});

export const saveChecked = (bench: Bench, tree: string, { results, fresh, unproved }: Checked): Promise<void> =>
  bench.lease.write({}, (tx) => writeChecked(tx, keyOf(bench, tree), { results, fresh, unproved }));

const named = (results: CheckResult[], name: string): CheckResult | undefined =>
  results.find((result) => result.name === name);

/** Runs some of the checks that failed a second time, before they are believed. */
export async function confirmed(
  first: Pass,
  suspects: CheckResult[],
  again: (only?: string[]) => Promise<Pass>,
): Promise<Pass> {
  if (!suspects.length) return first;
  // With a set-up that failed no check has run, so the second try is the whole of it.
  if (named(suspects, SET_UP)) return again();
  const names = suspects.map(({ name }) => name);
  // A check may have failed on what the build before it made.
  const earlier = first.results.slice(
    0,
    first.results.findLastIndex(({ name }) => names.includes(name)),
  );
  const { results } = await again(named(earlier, BUILD) ? [BUILD, ...names] : names);
  const settled = first.results.map((result) => {
    const second = names.includes(result.name) && named(results, result.name);
    return second ? reconciled(result, second) : result;
  });
  return { ...first, results: settled };
}

/** The results on a commit that work builds on. They are taken anew only if the commands or the sandbox have changed. */
async function resultsOn(bench: Bench, commit: string): Promise<CheckResult[]> {
  const { lease, tree, launch } = bench;
  const hash = await treeIn(tree, commit);
  const known = await readChecked(lease.db, keyOf(bench, hash));
  if (known) return known.results;
  const first = await runFresh(bench, commit);
  const taken = await confirmed(
    first,
    first.results.filter(({ passed }) => !passed),
    (only) => runFresh(bench, commit, { only }),
  );
  await saveChecked(bench, hash, taken);
  if (commit === launch.base) {
    await lease.write({}, async (tx) => {
      await writeArtifact(tx, lease.mission.id, 'launch', { ...launch, baseline: taken.results });
      const text = lines(
        'The baseline was taken again, since the commands or the sandbox have changed.',
        describeBaseline(taken.results),
      );
      await addEvent(tx, lease.mission.id, { kind: 'remark', text });
    });
  }
  return taken.results;
}

/** The results on a commit, with their failures named as they would be in the work. */
async function knownFrom(bench: Bench, commit: string, work: string, now: Pass): Promise<CheckResult[]> {
  const results = await resultsOn(bench, commit);
  if (!results.some(({ failures }) => failures?.length)) return results;
  const renames = await renamedPaths(objectGit(bench.tree), commit, work);
  return results.map(({ failures, ...result }) => ({
    ...result,
    failures: failures && afterRenames(failures, renames, named(now.results, result.name)?.failures),
  }));
}

export interface Subject {
  /** The git tree to check. Unless `fresh`, it is what the bench's work tree has staged. */
  work: string;
  /** The commit to compare it with. */
  base: string;
  /** A commit that the work has merged in, whose failures are not the work's either. */
  mergedIn?: string;
  fresh: boolean;
  flaky: string[];
  unclaimed?: string[];
}

/** If there are `leftovers`, the results are not to be used: the work has to be checked without them. */
export async function checkWork(
  bench: Bench,
  { work, base, mergedIn, fresh, flaky, unclaimed }: Subject,
): Promise<Checked<JudgedCheck> & Pick<Pass, 'leftovers'>> {
  const { lease, tree } = bench;
  // A second try on the same checkout could pass on what the first one left there.
  const run = async (options: Parameters<typeof runIn>[2]): Promise<Pass> =>
    fresh ? runFresh(bench, await scratchCommit(tree, work, base), options) : runIn(bench, tree, options);
  const known = await readChecked(lease.db, keyOf(bench, work));
  const isKnown = known && (known.fresh || !fresh);
  let pass = isKnown ? { ...known, leftovers: [] } : await run({ unclaimed });
  if (pass.leftovers.length) return { ...pass, results: [] };

  const allPass = pass.results.every(({ passed }) => passed);
  const before = allPass
    ? ((await readChecked(lease.db, keyOf(bench, await treeIn(tree, base))))?.results ?? [])
    : await knownFrom(bench, base, work, pass);
  const brought = mergedIn && !allPass ? await knownFrom(bench, mergedIn, work, pass) : [];
  const ours = before.filter(({ name }) => !mergedIn || !bench.launch.gainedChecks?.includes(name));
  const judged = ({ results }: Pass): JudgedCheck[] =>
    results.map((result) => judge(together(named(ours, result.name), named(brought, result.name)), result, flaky));
  if (!isKnown) {
    const suspects = judged(pass).filter((check, i) => isBroken(check) && !pass.results[i]?.passed);
    pass = await confirmed(pass, suspects, (only) => run({ only }));
    // A coder can mend a failure in its own tree by a rebuild or an install, with no change to what git sees.
    if (fresh || !judged(pass).some(isBroken)) await saveChecked(bench, work, pass);
  }
  const added = fresh && !named(pass.results, SET_UP) ? await checkAdded(bench, work, base, before) : [];
  return { ...pass, results: [...judged(pass), ...added] };
}

/** Unless they cannot run here, checks that the work adds have to pass, and those that it changes may fail only as `before`. */
async function checkAdded(given: Bench, work: string, base: string, before: CheckResult[]): Promise<JudgedCheck[]> {
  const added = await addedByWork(given, work);
  if (added.fault) return [judge(undefined, { name: 'bishop.json', passed: false, output: added.fault })];
  if (!Object.keys(added.checks).length) return [];
  const bench = { ...given, launch: launchFor(given.launch, added) };
  const isAdded = ({ name }: CheckResult): boolean => name in added.checks;
  let checked = await readChecked(bench.lease.db, keyOf(bench, work));
  if (!checked) {
    const commit = await scratchCommit(bench.tree, work, base);
    const run = (only?: string[]): Promise<Pass> => runAdded(bench, added, commit, only);
    const first = await run();
    checked = await confirmed(
      first,
      first.results.filter((result) => isAdded(result) && !result.passed && !result.cause),
      run,
    );
    await saveChecked(bench, work, checked);
  }
  return checked.results.filter(isAdded).map((result) => {
    if (!result.passed && result.cause) return { ...result, standing: 'not run' };
    const replaced = before.find(({ name }) => changedName(name) === result.name);
    return judge(replaced, result);
  });
}
