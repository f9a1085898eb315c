// The repository that a user names at launch, looked over while they are still at the desk.

import { mkdtempDisposable } from 'node:fs/promises';
import { resolve } from 'node:path';
import { InputError, messageOf } from '../activities/base/errors.ts';
import { inHome } from '../activities/base/settings/home.ts';
import { settingsFor } from '../activities/base/settings/repositories.ts';
import type { Settings } from '../activities/base/settings/schema.ts';
import { count, oneLine, type Part } from '../activities/base/text/prose.ts';
import { isUrl, splitSecret } from '../activities/git/address.ts';
import { baseBranchIn } from '../activities/git/branches.ts';
import { checkGit, remoteGit, saveCredential, userGit } from '../activities/git/git.ts';
import { remoteRefs } from '../activities/git/remote-refs.ts';
import { commitConfigIn, trySigner } from '../activities/git/signing.ts';
import { nameOfSource, openSource, repositoryNameOf, resolveBase, uncommittedIn } from '../activities/git/source.ts';
import { commitUncommitted, nestedIn } from '../activities/git/uncommitted.ts';
import { leftBehind } from '../activities/toolchains/setup/copied-files.ts';
import { type Launch, survey } from '../activities/toolchains/survey.ts';
import type { MissionInput } from '../workflows/contract.ts';

export interface Target {
  /** The input with its repository and base pinned down, and with no password. */
  input: MissionInput;
  repository: string;
  credential?: string;
  baseBranch?: string;
  /** The user's settings, with their entries for this repository. */
  settings: Settings;
  /** The mission ids that have a branch there. */
  taken: Set<string>;
  /** Known now only for a repository on this machine. */
  launch?: Launch;
  remarks: Part[];
}

function idsIn(refs: string[]): Set<string> {
  if (refs.includes('refs/heads/bishop'))
    throw new InputError(
      'The repository has a branch named bishop, so git cannot make bishop/ID beside it. Rename it.',
    );
  return new Set(refs.flatMap((ref) => /\/bishop\/([^/]+)/.exec(ref)?.[1] ?? []));
}

export async function inspectTarget(
  input: MissionInput,
  settings: Settings,
  withUncommitted: boolean = false,
): Promise<Target> {
  await checkGit();
  if (withUncommitted && (input.base || input.after || isUrl(input.repo)))
    throw new InputError(
      'Uncommitted work builds on the HEAD of a checkout, so it cannot go with --base, --after or a URL.',
    );
  return isUrl(input.repo) ? inspectUrl(input, settings) : inspectFolder(input, settings, withUncommitted);
}

async function inspectFolder(given: MissionInput, general: Settings, withUncommitted: boolean): Promise<Target> {
  const source = await openSource(resolve(given.repo));
  const input = { ...given, folder: given.folder ?? source.folder };
  const git = userGit(source.path);
  const [committed, uncommitted, repository] = await Promise.all([
    resolveBase(source, input.base),
    uncommittedIn(source),
    nameOfSource(source),
  ]);
  const settings = settingsFor(general, { repo: source.path, repository });
  const takesWork = withUncommitted && uncommitted.length > 0;
  const nested = takesWork ? await nestedIn(source) : [];
  const base = takesWork ? await commitUncommitted(source, committed, nested) : committed;
  const [{ launch, remarks }, refs, baseBranch] = await Promise.all([
    survey(git, base, input, settings),
    git(['for-each-ref', '--format=%(refname)', 'refs/heads/bishop', 'refs/remotes/*/bishop/*']),
    baseBranchIn({ repo: source.path, base: input.base }),
    commitConfigIn(source.path).then(trySigner),
  ]);
  const shown = `${uncommitted.slice(0, 3).join(', ')}${uncommitted.length > 3 ? ', …' : ''}`;
  const fate = withUncommitted
    ? 'are the first commit of its branch. Your checkout stays as it is, so run `git stash -u` before you merge.'
    : 'are not part of the mission, and will not be touched. To include them, use --uncommitted.';
  const left = uncommitted.length && `Uncommitted changes in ${count(uncommitted.length, 'path')} (${shown}) ${fate}`;
  const apart = nested.length && `These are repositories of their own, and are left out: ${oneLine(nested.join(', '))}`;
  return {
    input: { ...input, repo: source.path, base },
    repository,
    baseBranch,
    taken: idsIn(refs.split('\n')),
    settings,
    launch,
    remarks: [...remarks, left, apart, await leftBehind(source, settings.copy, launch.folder)],
  };
}

async function inspectUrl(input: MissionInput, general: Settings): Promise<Target> {
  const { repo, credential } = splitSecret(input.repo);
  const repository = await repositoryNameOf(repo);
  await using scratch = await mkdtempDisposable(inHome('launch-'));
  const layout = { own: scratch.path };
  if (credential) saveCredential(layout, credential);
  const { tips } = await remoteRefs(remoteGit(layout), repo, ['HEAD', 'refs/heads/*']).catch((error) => {
    throw new InputError(`${repo} cannot be read. ${messageOf(error)}`);
  });
  if (!tips.size) throw new InputError(`${repo} has no commit yet. A mission starts from one.`);
  return {
    input: { ...input, repo },
    repository,
    settings: settingsFor(general, { repo, repository }),
    credential,
    baseBranch: await baseBranchIn(input),
    taken: idsIn([...tips.keys()]),
    remarks: [],
  };
}
