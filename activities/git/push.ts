// The only thing that Bishop ever changes in the mission's repository: its one branch, and only forwards.
import { join } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { shellWord } from '../base/text/prose.ts';
import { folderAt, isUrl } from './address.ts';
import { TRUSTED } from './clone.ts';
import { changedPaths } from './files.ts';
import { asConfig, type Git, objectGit } from './git.ts';
import { pushLargeFiles } from './lfs.ts';
import { tipOf } from './remote-refs.ts';
import { openSource } from './source.ts';
import type { Workspace } from './workspace.ts';

const CI_CONFIGURATION = [
  /^\.(github|gitea|forgejo)\/(workflows|actions)(\/|$)/i,
  /^\.(circleci|buildkite|woodpecker|gitlab|tekton|semaphore|teamcity|azure-pipelines|builds|ci)(\/|$)/i,
  /(^|\/)([^/]*\.gitlab-ci|action)\.ya?ml$/i,
  /(^|\/)\.(travis|drone|woodpecker|cirrus|appveyor)\.(ya?ml|star|jsonnet)$/i,
  /(^|\/)(azure-pipelines|bitbucket-pipelines|appveyor|cloudbuild|buildspec|codemagic|bitrise)[^/]*\.ya?ml$/i,
  /(^|[/.])Jenkinsfile[^/]*$/i,
];

export const ciFilesChanged = async (git: Git, from: string, to: string): Promise<string[]> =>
  (await changedPaths(git, from, to)).filter((path) => CI_CONFIGURATION.some((pattern) => pattern.test(path)));

/** `replaceable` are commits of Bishop's own that may have reached the branch, though their steps never closed. */
export async function push(
  workspace: Workspace,
  repo: string,
  branch: string,
  commit: string,
  { replaceable, signal }: { replaceable: string[]; signal: AbortSignal },
): Promise<void> {
  const git = objectGit(workspace);
  const ref = `refs/heads/${branch}`;
  const options = [
    '--quiet',
    '--no-verify',
    '--no-recurse-submodules',
    '--no-follow-tags',
    '--no-signed',
    ...(await receiverFor(repo)),
  ];
  // The user's push options are meant for a server, and a folder refuses them.
  const settings = asConfig(folderAt(repo) ? ['push.pushOption='] : []);
  const attempt = (...more: string[]): Promise<string> =>
    git([...settings, 'push', ...options, ...more, '--', repo, `${commit}:${ref}`], {
      signal,
      unattended: true,
    });
  try {
    await pushLargeFiles(workspace, repo, commit, signal);
    await attempt().catch(async (error) => {
      const tip = replaceable.length ? await tipOf(workspace, repo, branch) : undefined;
      if (!tip || !replaceable.includes(tip)) throw error;
      await attempt(`--force-with-lease=${ref}:${tip}`);
    });
  } catch (error) {
    const said = messageOf(error);
    const rename = isUrl(repo) ? 'Rename it on the remote' : `Rename it (git branch -m ${branch} NEW-NAME)`;
    const held = 'so the accepted step was not pushed and nothing was overwritten';
    if (/checked out/.test(said))
      throw new Error(`The branch ${branch} is checked out, ${held}. Switch to another branch.`);
    if (/non-fast-forward|fetch first|stale info/.test(said))
      throw new Error(
        `The branch ${branch} has commits that are not the mission’s, ${held}. ${rename}, and Bishop will make its own again.`,
      );
    throw new Error(`The accepted step cannot be pushed to ${branch}. ${said}`);
  }
}

/** A local repository keeps its own hooks, but not any from its work tree, where a mission's files may be. */
async function receiverFor(repo: string): Promise<string[]> {
  const folder = folderAt(repo);
  if (!folder) return [];
  const hooks = join((await openSource(folder)).gitDir, 'hooks');
  const settings = asConfig([
    TRUSTED,
    `core.hooksPath=${hooks}`,
    'receive.denyCurrentBranch=refuse',
    'receive.autogc=false',
  ]);
  return [`--receive-pack=git ${settings.map(shellWord).join(' ')} receive-pack`];
}
