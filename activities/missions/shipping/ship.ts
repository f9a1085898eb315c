import { branchOf } from '../../../workflows/status.ts';
import { messageOf } from '../../base/errors.ts';
import { lines } from '../../base/text/prose.ts';
import { folderAt } from '../../git/address.ts';
import { userGit } from '../../git/git.ts';
import { ciFilesChanged } from '../../git/push.ts';
import { addEvent } from '../../record/events.ts';
import { haveCommits, stepsOf } from '../../record/missions.ts';
import type { Lease } from '../lease.ts';
import type { Work } from '../leased.ts';
import { changesOf } from './changes.ts';
import { openPullRequest } from './pull-request.ts';

export const ship: Work<'ship'> = async (lease, { mission }) => {
  if (!haveCommits(stepsOf(lease.mission))) return {};
  await lease.announce({ text: 'opening the pull request' });
  try {
    await checkNoCiChanges(lease);
    await openPullRequest(lease.db, mission, { unattended: true, closing: true });
  } catch (error) {
    const text = lines(
      `${branchOf(mission)} was not sent to a pull request.`,
      messageOf(error),
      `To do it yourself: bishop pr ${mission}`,
    );
    await lease.write({}, (tx) => addEvent(tx, mission, { kind: 'shipped', text }));
  }
  return {};
};

/** A mission on a URL has already had each such change approved, before its step was pushed. */
async function checkNoCiChanges({ db, mission }: Lease): Promise<void> {
  if (!folderAt(mission.repo)) return;
  const { folder, from, to } = await changesOf(db, mission);
  const files = (await ciFilesChanged(userGit(folder), from, to)).join(', ');
  if (files)
    throw new Error(
      `It changes CI configuration, which would run with the repository's secrets once pushed. Read it first: ${files}`,
    );
}
