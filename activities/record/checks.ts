// The results of the checks on each tree that they have run on, so that no tree is checked twice.
import { isSuite, SET_UP, TEST } from '../../workflows/check-names.ts';
import type { TestState } from '../../workflows/status.ts';
import type { CheckResult } from '../toolchains/checks/comparison.ts';
import type { Unproved } from '../toolchains/setup/unproved.ts';
import type { Launch } from '../toolchains/survey.ts';
import type { Db } from './tables.ts';

/** The tests go first, so that they cannot come to depend on what a build has left. */
export const checksOf = ({ test, checks }: Launch): { name: string; command: string }[] =>
  Object.entries({ ...(test && { [TEST]: test }), ...checks }).map(([name, command]) => ({ name, command }));

export interface Checked<Result extends CheckResult = CheckResult> {
  results: Result[];
  /** Whether they ran on a fresh checkout, with nothing that a coder had left. */
  fresh: boolean;
  /** What that checkout lacked, if set-up could not be run again there. */
  unproved?: Unproved;
}

/** `terms` stands for the commands and the sandbox's settings. A result from a fresh checkout replaces any other. */
export interface CheckKey {
  mission: string;
  tree: string;
  terms: string;
}

export async function readChecked(db: Db, { mission, tree, terms }: CheckKey): Promise<Checked | undefined> {
  const query = db.selectFrom('checks').select('body').where('mission', '=', mission).where('tree', '=', tree);
  const row = await query.where('terms', '=', terms).executeTakeFirst();
  return row && JSON.parse(row.body);
}

export async function writeChecked(db: Db, key: CheckKey, checked: Checked): Promise<void> {
  const body = JSON.stringify(checked);
  await db
    .insertInto('checks')
    .values({ ...key, body })
    .onConflict((conflict) => conflict.columns(['mission', 'tree', 'terms']).doUpdateSet({ body }))
    .execute();
}

/** A set-up that fails leaves the tests unrun, and they cannot be said to pass. */
export function testStateOf(results: CheckResult[] = []): TestState {
  const suites = results.filter(({ name }) => isSuite(name) || name === SET_UP);
  if (!suites.length) return 'none';
  return suites.every(({ passed }) => passed) ? 'passing' : 'failing';
}
