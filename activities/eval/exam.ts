// Runs a case's real tests, in the sandbox. Proving a case and scoring a trial both come here, so they cannot disagree.
import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { SET_UP } from '../../workflows/check-names.ts';
import { privateFolder } from '../base/settings/home.ts';
import { createClone, fetchCommit } from '../git/clone.ts';
import { objectGit } from '../git/git.ts';
import { fetchLargeFiles } from '../git/lfs.ts';
import { adoptFirstSetup } from '../git/restore.ts';
import { openSource } from '../git/source.ts';
import { freshTree, saveTemplate } from '../git/trees.ts';
import { type Workspace, writeOwn } from '../git/workspace.ts';
import { furnish } from '../missions/workspace/furnish.ts';
import { createLayout, type Layout, removeFolder } from '../sandbox/layout.ts';
import { Sandbox, type SandboxOwner } from '../sandbox/sandbox.ts';
import type { CheckResult } from '../toolchains/checks/comparison.ts';
import { runCheck } from '../toolchains/checks/running.ts';
import { codingGrant } from '../toolchains/registries/grants.ts';
import { setUpFresh } from '../toolchains/setup/fresh.ts';
import { savePristineHome } from '../toolchains/setup/pristine-home.ts';
import { setUp } from '../toolchains/setup/setup.ts';
import { type Launch, survey } from '../toolchains/survey.ts';
import type { Case, History } from './folder.ts';
import { type Mix, withRealTests } from './real-tests.ts';

/** Tells a workspace that is about to be made which toolchains to show, and what to hide. */
export async function leaveTerms(layout: Layout, { shell, checkouts }: History): Promise<void> {
  await writeOwn(layout, 'shell', shell);
  await writeOwn(layout, 'checkouts', checkouts);
  await writeOwn(layout, 'isTrial', true);
}

export async function inScratch<Result>(folder: string, work: (layout: Layout) => Promise<Result>): Promise<Result> {
  const layout = createLayout(mkdtempSync(join(privateFolder(folder), 'clone-')));
  return work(layout).finally(() => removeFolder(layout.root));
}

/** The parent, set up as a mission's workspace would be. */
export interface Exam {
  owner: SandboxOwner;
  /** Holds the work and the real commit. The workspace gets neither, since the code under test could read it. */
  copy: Layout;
  workspace: Workspace;
  launch: Launch;
  subject: Omit<Case, 'suites'>;
}

export async function prepareExam(
  layout: Layout,
  history: History,
  { owner, copy, subject }: Pick<Exam, 'owner' | 'copy' | 'subject'>,
): Promise<Exam> {
  const { commit, parent, goal, commands } = subject;
  const { signal, settings } = owner;
  const request = { ...commands, goal, repo: copy.repo };
  await createClone(layout, 'exam', parent);
  await fetchCommit(layout, copy.repo, parent, signal);
  await fetchCommit(copy, history.repo, commit, signal);
  await fetchLargeFiles(copy, history.repo, commit, signal);
  await leaveTerms(layout, history);

  const { launch } = await survey(objectGit(layout), parent, request, settings);
  const mission = { repo: copy.repo, clone: 0, created_at: 0 };
  const { workspace } = await furnish({ signal, mission }, layout, await openSource(copy.repo), parent);
  workspace.registries = (await setUp(owner, workspace, launch, request)).registries;
  await adoptFirstSetup(workspace);
  await Promise.all([saveTemplate(workspace), savePristineHome(workspace)]);
  return { owner, copy, workspace, launch, subject };
}

export interface Named {
  name: string;
  command: string;
}

export interface Tried<Check> {
  check: Check;
  result: CheckResult;
}

/** Runs checks on a fresh checkout. */
export async function examine<Check extends Named>(exam: Exam, mix: Mix, checks: Check[]): Promise<Tried<Check>[]> {
  if (!checks.length) return [];
  const { owner, copy, workspace, launch, subject } = exam;
  const tested = await fetchCommit(workspace, copy.repo, await withRealTests(copy, subject, mix), owner.signal);
  await fetchLargeFiles(workspace, copy.repo, tested, owner.signal);
  const tree = await freshTree(workspace, workspace, tested);
  const setup = await setUpFresh(owner, workspace, tree, launch);
  if (!setup.passed)
    return checks.map((check) => ({ check, result: { name: SET_UP, passed: false, output: setup.output } }));

  const tried: Tried<Check>[] = [];
  for (const check of checks) {
    const sandbox = new Sandbox(tree, codingGrant(owner, tree), owner);
    const running = runCheck(sandbox, tree, check, launch.limits.commandMinutes);
    const { log: _, ...result } = await running.finally(() => sandbox.close());
    tried.push({ check, result });
  }
  return tried;
}
