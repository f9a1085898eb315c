// Sets a new work tree up as a fresh clone would be, but with no token and no network.
import { existsSync } from 'node:fs';
import { lines } from '../../base/text/prose.ts';
import { checkOut } from '../../git/clone.ts';
import { workspaceGit } from '../../git/git.ts';
import { adoptFreshSetup } from '../../git/restore.ts';
import { createTree } from '../../git/trees.ts';
import { readOwn, type Workspace, writeOwn } from '../../git/workspace.ts';
import { removeFolder } from '../../sandbox/layout.ts';
import type { CommandResult, SandboxOwner } from '../../sandbox/sandbox.ts';
import { fetchUpdate } from '../dependencies/update.ts';
import type { Launch } from '../survey.ts';
import { runOffline } from './offline.ts';
import { rebuilding } from './outputs.ts';
import { copyHome, pristineHomeOf } from './pristine-home.ts';
import { NO_PRISTINE_HOME, notRepeated, stillInstalled, type Unproved } from './unproved.ts';

/** How set-up went on the base with no network. It is tried once, and only after it has gone wrong on the work. */
const ON_BASE = 'template-offline';
const NOTHING: CommandResult = { passed: true, output: '' };

interface OnBase extends CommandResult {
  /** It cannot make again all that it made with the network, such as a download, so that has to stay. */
  keepsOutputs?: boolean;
}

/** `tree` is new from the template, at the work to be proved, with an empty home of its own. */
export async function setUpFresh(
  owner: SandboxOwner,
  workspace: Workspace,
  tree: Workspace,
  launch: Launch,
): Promise<CommandResult & { unproved?: Unproved }> {
  const { base, setup, limits } = launch;
  const copied = owner.settings.copy;
  const work = await workspaceGit(tree)(['rev-parse', 'HEAD']);
  const isPristine = existsSync(pristineHomeOf(workspace));
  const fillHome = (): Promise<void> => copyHome(isPristine ? pristineHomeOf(workspace) : workspace.home, tree.home);

  async function runSetup({ passed, keepsOutputs }: Partial<OnBase> = {}): ReturnType<typeof rebuilding> {
    if (!setup || passed === false) return NOTHING;
    const run = (): Promise<CommandResult> => runOffline(owner, tree, setup, limits.commandMinutes);
    return keepsOutputs ? run() : rebuilding(tree, copied, run);
  }

  // A set-up that fails may have removed what was installed.
  async function startAgainAt(commit: string, known?: Partial<OnBase>): ReturnType<typeof runSetup> {
    await Promise.all([removeFolder(tree.repo), fillHome()]);
    await createTree(workspace, tree);
    await checkOut(tree, commit);
    return runSetup(known);
  }

  async function tryOnBase(): Promise<OnBase> {
    const { lost, ...bare } = await startAgainAt(base);
    if (!lost) return bare;
    const onTop = await startAgainAt(base, { keepsOutputs: true });
    return { ...onTop, keepsOutputs: true };
  }

  const update = await fetchUpdate(owner, tree, launch, base, work);
  await fillHome();
  let onBase = readOwn<OnBase>(workspace, ON_BASE);
  let run = await runSetup(onBase);
  if (!onBase && (!run.passed || run.lost)) {
    onBase = await tryOnBase();
    await writeOwn(workspace, ON_BASE, onBase);
    run = await startAgainAt(work, onBase);
  }
  // The set-up command was chosen for the base, which may have had nothing to install.
  const last = (run.passed && (await update.install?.())) || run;
  await adoptFreshSetup(tree);
  // What fails on the base, such as a download in a script, may fail the install as well.
  if (!last.passed && (onBase?.passed !== false || update.unfetched))
    return { passed: false, output: lines(last.output, update.unfetched) };
  if (onBase?.passed === false)
    return { ...NOTHING, unproved: await notRepeated(tree, launch, { work, copied, complaint: onBase.output }) };
  const unproved = isPristine ? await stillInstalled(tree, launch, work) : NO_PRISTINE_HOME;
  return { passed: true, output: run.output, unproved };
}
