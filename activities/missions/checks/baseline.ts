// How the checks go before any work, so that what fails later can be put down to the work or not.

import { BUILD, TEST } from '../../../workflows/check-names.ts';
import { Blocked } from '../../base/errors.ts';
import { paragraphs, tail } from '../../base/text/prose.ts';
import { treeIn } from '../../git/diff.ts';
import { readOwn, writeOwn } from '../../git/workspace.ts';
import { verdictOn } from '../../record/documents/checks.ts';
import { readHumanWords } from '../../record/events.ts';
import type { CheckResult } from '../../toolchains/checks/comparison.ts';
import { keepBuildCaches } from '../../toolchains/setup/pristine-home.ts';
import type { Launch } from '../../toolchains/survey.ts';
import { type Bench, runFresh, runIn } from './check-runs.ts';
import { confirmed, digestOfTerms, saveChecked } from './checking.ts';

/** Gives the launch with its baseline. It blocks, before anything is spent, if the sandbox is why a check fails. */
export async function takeBaseline(given: Bench): Promise<Launch> {
  const { tree } = given;
  const first = await runIn(given, tree);
  await keepBuildCaches(given.workspace);
  const afterBuild = await testAfterBuild(given, first.results);
  const launch = withoutWhatCannotRun(afterBuild?.launch ?? given.launch, first.results);
  const bench = { ...given, launch };
  const results = first.results
    .filter((result) => !launch.leftOut?.includes(result))
    .map((result) => (result.name === TEST && afterBuild?.result) || result);

  const failing = results.filter(({ passed }) => !passed);
  const taken = await confirmed({ ...first, results }, failing, (only) => runFresh(bench, launch.base, { only }));
  await blockIfSandboxIsWhy(bench, taken.results);
  await saveChecked(bench, await treeIn(tree, launch.base), { ...taken, fresh: true });
  return { ...launch, baseline: taken.results };
}

/** A linter that nobody asked for, and that this machine lacks, is no reason to stop the night's work. */
export const isToBeLeftOut = ({ detectedChecks = [] }: Launch, { name, passed, cause }: CheckResult): boolean =>
  !passed && !!cause && detectedChecks.includes(name);

function withoutWhatCannotRun(launch: Launch, results: CheckResult[]): Launch {
  const leftOut = results.filter((result) => isToBeLeftOut(launch, result));
  if (!leftOut.length) return launch;
  const kept = Object.entries(launch.checks ?? {}).filter(([check]) => !leftOut.some(({ name }) => name === check));
  return { ...launch, checks: Object.fromEntries(kept), leftOut };
}

/** Some projects' tests run what the build makes. Their test command is then the two together. */
async function testAfterBuild(
  bench: Bench,
  results: CheckResult[],
): Promise<{ launch: Launch; result: CheckResult } | undefined> {
  const { launch, tree } = bench;
  const passed = (wanted: string): boolean | undefined => results.find(({ name }) => name === wanted)?.passed;
  if (passed(TEST) !== false || !passed(BUILD)) return undefined;
  const [result] = (await runIn(bench, tree, { only: [TEST] })).results;
  return result?.passed
    ? { launch: { ...launch, test: `(${launch.checks?.build}) && (${launch.test})` }, result }
    : undefined;
}

/** The cause is only likely, so a user who answers and has changed nothing is taken at their word. */
async function blockIfSandboxIsWhy(bench: Bench, results: CheckResult[]): Promise<void> {
  const stopped = results.filter(({ passed, cause }) => !passed && cause);
  const terms = digestOfTerms(bench);
  const { db, mission } = bench.lease;
  if (!stopped.length || (readOwn(bench.tree, 'told') === terms && (await readHumanWords(db, mission.id)).length))
    return;
  await writeOwn(bench.tree, 'told', terms);
  const causes = stopped.map(({ name, cause, output }) =>
    paragraphs(
      `${verdictOn({ name, standing: 'broken' })} The likely cause is the sandbox, and not the project. ${cause}`,
      tail(output, 1000),
    ),
  );
  const ways = 'Nothing has been spent. Put that right and answer, or answer with nothing changed to go on regardless.';
  throw new Blocked('workspace', paragraphs(...causes, ways), { failed: stopped.map(({ name }) => name) });
}
