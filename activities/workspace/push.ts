// The only thing that Bishop ever changes in the mission's repository: its one branch, and only forwards.
import { join } from 'node:path';
import { messageOf } from '../errors.ts';
import { shellWord } from '../text/prose.ts';
import { isUrl } from './address.ts';
import { lfsConfig, lfsRemote } from './clone.ts';
import { asConfig, fields, objectGit } from './git.ts';
import type { Layout, Workspace } from './layout.ts';
import { openSource } from './source.ts';

const CI_CONFIGURATION =
  /^(\.github\/(workflows|actions)\/|\.(gitea|forgejo)\/(workflows|actions)\/|\.(circleci|buildkite|woodpecker|gitlab|tekton|semaphore|teamcity|azure-pipelines|builds|ci)\/)|(^|\/)([^/]*\.gitlab-ci\.ya?ml|\.(travis|drone|woodpecker|cirrus|appveyor)\.(ya?ml|star|jsonnet)|(azure-pipelines|bitbucket-pipelines|appveyor|cloudbuild|buildspec|codemagic|bitrise)[^/]*\.ya?ml|Jenkinsfile[^/]*)$/i;

export async function ciFilesChanged(layout: Layout, from: string, to: string): Promise<string[]> {
  const changed = fields(await objectGit(layout)(['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to]));
  return changed.filter((path) => CI_CONFIGURATION.test(path));
}

/** `replaceable` is a commit of Bishop's own that may be on the branch and is no longer wanted. */
export async function push(
  workspace: Workspace,
  repo: string,
  branch: string,
  commit: string,
  replaceable?: string,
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
  const attempt = (...more: string[]): Promise<string> =>
    git(['push', ...options, ...more, '--', repo, `${commit}:${ref}`]);
  try {
    if (workspace.lfs) await git([...lfsConfig(repo), 'lfs', 'push', lfsRemote(repo), commit]);
    await attempt().catch((error) =>
      replaceable ? attempt(`--force-with-lease=${ref}:${replaceable}`) : Promise.reject(error),
    );
  } catch (error) {
    const said = messageOf(error);
    const theirs = /checked out|non-fast-forward|fetch first|stale info/.exec(said)?.[0];
    if (!theirs) throw new Error(`The accepted step cannot be pushed to ${branch}. ${said}`);
    const rename = isUrl(repo) ? 'Rename it on the remote' : `Rename it (git branch -m ${branch} NEW-NAME)`;
    throw new Error(
      `The branch ${branch} ${theirs === 'checked out' ? 'is checked out' : 'has commits that are not the mission’s'}, ` +
        `so the accepted step was not pushed and nothing was overwritten. ${rename}, and Bishop will make its own again.`,
    );
  }
}

/** A local repository keeps its own hooks, but not any from its work tree, where a mission's files may be. */
async function receiverFor(repo: string): Promise<string[]> {
  if (isUrl(repo)) return [];
  const hooks = join((await openSource(repo)).gitDir, 'hooks');
  const settings = asConfig([`core.hooksPath=${hooks}`, 'receive.denyCurrentBranch=refuse', 'receive.autogc=false']);
  return [`--receive-pack=git ${settings.map(shellWord).join(' ')} receive-pack`];
}
