// Runs the set-up command, and decides whether it may have the user's tokens.

import { SET_UP } from '../../../workflows/check-names.ts';
import type { MissionInput } from '../../../workflows/contract.ts';
import { Blocked, InputError } from '../../base/errors.ts';
import { settingsPath } from '../../base/settings/load.ts';
import { lines, type Part, paragraphs, tail } from '../../base/text/prose.ts';
import { lastTrustedCommit } from '../../git/authorship.ts';
import { checkOut, fetchIfMissing } from '../../git/clone.ts';
import { objectGit } from '../../git/git.ts';
import { fetchLargeFiles } from '../../git/lfs.ts';
import type { Workspace } from '../../git/workspace.ts';
import { lineAllowing } from '../../sandbox/hosts.ts';
import type { SandboxOwner } from '../../sandbox/sandbox.ts';
import { programMissingIn } from '../checks/causes.ts';
import { giveCleanCopies } from '../registries/lending.ts';
import { ALL_MANAGERS, configuredHosts, managersFor, publicFilesOf } from '../registries/registries.ts';
import { withoutSecrets } from '../registries/tokens.ts';
import { type Launch, survey } from '../survey.ts';
import { configIn, holdsCredentials, type Installation, runWithoutTokens, runWithTokens } from './installing.ts';
import { needsTheSame } from './needs.ts';

/** Sets up the base, which is checked out. `remarks` are what the user should know about how. */
export async function setUp(
  owner: SandboxOwner,
  workspace: Workspace,
  launch: Launch,
  request: MissionInput,
): Promise<{ registries: Workspace['registries']; remarks: string[] }> {
  const remarks = launch.setup ? await runSetup(owner, workspace, launch, launch.setup, request) : [];
  // Coders who may install may also be the first to use a manager in this project.
  const managers = owner.settings.sandbox.registries ? ALL_MANAGERS : managersFor(launch.setup ?? '', workspace.repo);
  const config = configIn(workspace, managers);
  giveCleanCopies(config, workspace.home);
  const { env } = withoutSecrets(config);
  return { registries: { hosts: configuredHosts(config), env, readable: publicFilesOf(config) }, remarks };
}

async function runSetup(
  owner: SandboxOwner,
  workspace: Workspace,
  { base, limits }: Launch,
  command: string,
  request: MissionInput,
): Promise<string[]> {
  const minutes = limits.commandMinutes;
  const trusted = await lastTrustedCommit(workspace, request.repo, base, owner.signal);
  if (trusted === base) {
    check(command, await runWithTokens(owner, workspace, command, minutes));
    return [];
  }
  const hasTokens = holdsCredentials(configIn(workspace, managersFor(command, workspace.repo)));
  const earlier = hasTokens && trusted && (await setUpEarlier(owner, workspace, { trusted, base, minutes }, request));
  const remark = [
    'The base has commits that a mission wrote and that are not in your main branch, so its set-up had no registry tokens.',
    trusted && `A private package is there only if ${trusted.slice(0, 10)} needs it too.`,
    'To set up with tokens, merge those commits first.',
  ]
    .filter(Boolean)
    .join(' ');
  const run = await runWithoutTokens(owner, workspace, command, minutes);
  // pip asks its index for a build backend even when all is installed, and fails without harming what is there.
  const isCovered = trusted && earlier === command && (await needsTheSame(workspace, command, trusted, base));
  if (!isCovered) check(command, run, hasTokens && remark);
  const failure = `That run failed, so the workspace has what the earlier commit's set-up left:\n${tail(run.output, 600)}`;
  return hasTokens ? [lines(remark, !run.passed && failure)] : [];
}

/** Fills the workspace and its caches from a commit that no model wrote. Gives that commit's command, if it passed. */
async function setUpEarlier(
  owner: SandboxOwner,
  workspace: Workspace,
  { trusted, base, minutes }: { trusted: string; base: string; minutes: number },
  request: MissionInput,
): Promise<string | undefined> {
  await fetchIfMissing(workspace, request.repo, trusted, owner.signal);
  const earlier = await survey(objectGit(workspace), trusted, request, owner.settings).catch((error) => {
    // Its bishop.json may be what a mission was sent to mend.
    if (!(error instanceof InputError)) throw error;
  });
  if (!earlier?.launch.setup) return undefined;
  await fetchLargeFiles(workspace, request.repo, trusted, owner.signal);
  await checkOut(workspace, trusted);
  const { passed } = await runWithTokens(owner, workspace, earlier.launch.setup, minutes);
  await checkOut(workspace, base);
  return passed ? earlier.launch.setup : undefined;
}

function check(command: string, { passed, output, refused, unused }: Installation, remark?: Part): void {
  if (passed) return;
  const line = lineAllowing(refused);
  const program = programMissingIn(tail(output, 4000));
  const advice = lines(
    program && `The sandbox has no program named ${program}. Put it on the PATH of the shell that you answer from.`,
    refused.length &&
      `The sandbox refused ${refused.slice(0, 20).join(', ')}, which none of your package managers names.`,
    line && `To allow that, add to ${settingsPath()}: ${line}`,
    unused.length &&
      `It had no credentials for ${unused.join(', ')}, which the project does not name. To lend them, list the registry's host in sandbox.hosts.`,
    remark,
  );
  const text = paragraphs(`The set-up command failed: ${command}`, tail(output, 4000), advice);
  throw new Blocked('workspace', text, { failed: [SET_UP] });
}
