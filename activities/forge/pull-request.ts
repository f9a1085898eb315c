// Pushes a mission's branch from the user's repository to its remote, and opens a pull request for it.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../base/errors.ts';
import { lines } from '../base/text/prose.ts';
import { userGit } from '../git/git.ts';
import { LFS_PUSH } from '../git/lfs.ts';
import { openSource } from '../git/source.ts';
import { ask, type Program, programsFor, type Remote } from './programs.ts';

export interface Proposal {
  branch: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

export interface PullRequest {
  /** `updated`: one was open, and has the new commits. `pushed`: none could be opened, and `url` is where to do it. */
  state: 'opened' | 'updated' | 'pushed';
  url?: string;
  /** Why none could be opened. */
  reason?: string;
}

/** Never by force, and with no hooks: a pre-push hook may run the mission's own code. */
export async function publish({ name, cwd }: Remote, branch: string, unattended: boolean): Promise<void> {
  if (!name) return;
  const git = userGit(cwd);
  const ref = `refs/heads/${branch}`;
  try {
    const hasLargeFiles = existsSync(join((await openSource(cwd)).gitDir, 'lfs/objects'));
    if (hasLargeFiles) await git([...LFS_PUSH, 'lfs', 'push', name, branch], { unattended });
    await git(
      ['push', '--quiet', '--no-verify', '--no-follow-tags', '--no-recurse-submodules', '--', name, `${ref}:${ref}`],
      { unattended },
    );
  } catch (error) {
    if (!/non-fast-forward|fetch first/.test(messageOf(error)))
      throw new Error(`${branch} cannot be pushed to ${name}. ${messageOf(error)}`);
    throw new InputError(
      `${branch} has commits on ${name} that it lacks here, so nothing was pushed. Merge them in first: git switch ${branch} && git pull --no-rebase ${name} ${branch}`,
    );
  }
}

/** Each value is joined to its option, so that none can be taken for an option itself. */
const COMMANDS: Record<Program, (proposal: Proposal) => string[]> = {
  gh: ({ branch, base, title }) => [
    'pr',
    'create',
    '--head',
    branch,
    '--base',
    base,
    `--title=${title}`,
    '--body-file',
    '-',
  ],
  glab: ({ branch, base, title, body }) => [
    'mr',
    'create',
    '--yes',
    '--source-branch',
    branch,
    '--target-branch',
    base,
    `--title=${title}`,
    `--description=${body}`,
  ],
};

export async function propose(remote: Remote, proposal: Proposal): Promise<PullRequest> {
  const failures: string[] = [];
  for (const program of programsFor(remote.page)) {
    const args = [...COMMANDS[program](proposal), ...(proposal.draft ? ['--draft'] : [])];
    const { output, failure } = await ask(program, args, remote.cwd, proposal.body);
    const url = output.match(/https?:\/\/[!-~]+\/(pull|merge_requests)\/\d+/g)?.at(-1);
    if (!failure) return { state: 'opened', url };
    const number = /already exists.*!(\d+)/s.exec(output.replace(/\s+/g, ' '))?.[1];
    if (/already\s+exists/.test(output))
      return { state: 'updated', url: url ?? (number && `${remote.page}/-/merge_requests/${number}`) };
    failures.push(failure);
  }
  if (!remote.page) return { state: 'pushed', reason: 'The remote is a folder, and a folder has no pull requests.' };
  return { state: 'pushed', url: formAt(remote.page, proposal), reason: lines(...failures) };
}

/** The page on which a person opens one. Gitea and Forgejo have GitHub's. */
function formAt(page: string, { branch, base }: Proposal): string {
  const [from, to] = [branch, base].map((name) => encodeURIComponent(name).replaceAll('%2F', '/'));
  const host = page.split('/')[2] ?? '';
  if (host.includes('gitlab'))
    return `${page}/-/merge_requests/new?merge_request%5Bsource_branch%5D=${from}&merge_request%5Btarget_branch%5D=${to}`;
  return host.includes('bitbucket')
    ? `${page}/pull-requests/new?source=${from}&dest=${to}`
    : `${page}/compare/${to}...${from}?expand=1`;
}
