import { folderAt } from '../../git/address.ts';
import { checkOut } from '../../git/clone.ts';
import { adoptLfs, fetchLargeFiles } from '../../git/lfs.ts';
import { commitConfigIn, trySigner } from '../../git/signing.ts';
import { checkoutsOf, type LocalSource, openSource } from '../../git/source.ts';
import { checkOutSubmodules, dropLaterCommits } from '../../git/submodules.ts';
import { copyUserRules } from '../../git/user-rules.ts';
import { readOwn, type Workspace } from '../../git/workspace.ts';
import type { Mission } from '../../record/missions.ts';
import type { Layout } from '../../sandbox/layout.ts';
import { toolchainsFor } from '../../sandbox/policy.ts';
import { toolchainVariables } from '../../sandbox/toolchains.ts';

export async function furnish(
  { mission, signal }: { mission: Pick<Mission, 'repo' | 'clone' | 'created_at'>; signal: AbortSignal },
  layout: Layout,
  source: LocalSource | undefined,
  base: string,
): Promise<{ workspace: Workspace; lacks: string[] }> {
  const repo = source?.path ?? mission.repo;
  const folder = folderAt(repo);
  const onDisk = source ?? (folder ? await openSource(folder) : undefined);
  const [commitConfig, ownCheckouts] = await Promise.all([
    commitConfigIn(source?.path ?? layout.repo),
    onDisk ? checkoutsOf(onDisk) : [],
    adoptLfs(layout, base).then(() => fetchLargeFiles(layout, repo, base, signal)),
    copyUserRules(layout, base, onDisk),
  ]);
  // An evaluation works on a copy, and the user's own checkouts, which hold its answers, must be hidden too.
  const checkouts = [...ownCheckouts, ...(readOwn<string[]>(layout, 'checkouts') ?? [])];
  await trySigner(commitConfig);
  await checkOut(layout, base);
  const { paths: submodules, remarks: lacks } = await checkOutSubmodules(layout, source ?? repo, signal);
  if (readOwn(layout, 'isTrial')) await dropLaterCommits(layout, submodules, signal);
  // The shell that launched the mission chose its toolchains, if that shell was on this machine.
  const toolchains = toolchainsFor(readOwn(layout, 'shell') ?? toolchainVariables(), checkouts);
  const clone = mission.clone + 1;
  return {
    workspace: {
      ...layout,
      clone,
      madeFor: mission.created_at,
      origin: repo,
      toolchains,
      checkouts,
      submodules,
      commitConfig,
    },
    lacks,
  };
}
