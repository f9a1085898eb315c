// Runs a repository's set-up and checks as a mission would, in a workspace that is then thrown away.
import { mkdtempSync } from 'node:fs';
import type { MissionInput } from '../../../workflows/contract.ts';
import { inHome } from '../../base/settings/home.ts';
import type { Settings } from '../../base/settings/schema.ts';
import { lines, tail } from '../../base/text/prose.ts';
import { isUrl } from '../../git/address.ts';
import { createClone, fetchCommit } from '../../git/clone.ts';
import { objectGit, saveCredential } from '../../git/git.ts';
import { adoptSetup, restore } from '../../git/restore.ts';
import { openSource } from '../../git/source.ts';
import type { Workspace } from '../../git/workspace.ts';
import { checksOf } from '../../record/checks.ts';
import { createLayout, removeFolder } from '../../sandbox/layout.ts';
import { Sandbox, type SandboxOwner } from '../../sandbox/sandbox.ts';
import { runCheck } from '../../toolchains/checks/running.ts';
import { codingGrant } from '../../toolchains/registries/grants.ts';
import { copyNamedFiles } from '../../toolchains/setup/copied-files.ts';
import { setUp } from '../../toolchains/setup/setup.ts';
import { type Launch, survey } from '../../toolchains/survey.ts';
import { furnish } from '../workspace/furnish.ts';
import { isToBeLeftOut } from './baseline.ts';

/** Says how each went. Throws if set-up fails, or a check that a mission would run. */
export async function rehearse(input: MissionInput, settings: Settings, credential?: string): Promise<string> {
  const owner = { settings, fence: 0, signal: new AbortController().signal };
  const layout = createLayout(mkdtempSync(inHome('rehearsal-')));
  try {
    if (credential) saveCredential(layout, credential);
    const source = isUrl(input.repo) ? undefined : await openSource(input.repo);
    await createClone(layout, 'rehearsal', input.base);
    const base = await fetchCommit(layout, input.repo, input.base ?? 'HEAD', owner.signal);
    const { launch } = await survey(objectGit(layout), base, input, settings);
    const mission = { repo: input.repo, clone: 0, created_at: Date.now() };
    const { workspace, lacks } = await furnish({ ...owner, mission }, layout, source, base);
    const uncopied = await copyNamedFiles(layout, source, settings.copy);
    const { registries, remarks } = await setUp(owner, workspace, launch, input);
    await adoptSetup(workspace);
    const { passed, text } = await runChecks(owner, { ...workspace, registries }, launch);
    const report = lines(...lacks, ...uncopied, launch.setup && 'Set-up passed.', ...remarks, text);
    if (!passed) throw new Error(report);
    return report || 'There is nothing to run.';
  } finally {
    await removeFolder(layout.root);
  }
}

async function runChecks(
  owner: SandboxOwner,
  tree: Workspace,
  launch: Launch,
): Promise<{ passed: boolean; text: string }> {
  const run = async (check: { name: string; command: string }): ReturnType<typeof runCheck> => {
    const sandbox = new Sandbox(tree, codingGrant(owner, tree), owner);
    const result = await runCheck(sandbox, tree, check, launch.limits.commandMinutes).finally(() => sandbox.close());
    await restore(tree);
    return result;
  };
  const verdicts: string[] = [];
  const failing = [];
  for (const check of checksOf(launch)) {
    const result = await run(check);
    if (result.passed) verdicts.push(`${check.name} passed.`);
    else if (isToBeLeftOut(launch, result)) verdicts.push(`${check.name} would be left out. ${result.cause}`);
    else failing.push(check);
  }
  // As in a mission, a failure is believed only the second time, and by then any build has run.
  const failures: string[] = [];
  for (const check of failing) {
    const { passed, cause, output } = await run(check);
    if (passed) verdicts.push(`${check.name} passed on a second try.`);
    else failures.push(lines(`${check.name} fails: ${check.command}`, tail(output, 1000), cause));
  }
  return { passed: !failures.length, text: lines(...verdicts, ...failures) };
}
