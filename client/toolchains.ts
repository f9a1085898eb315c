import { hostId } from '../activities/base/settings/home.ts';
import { writeOwn } from '../activities/git/workspace.ts';
import { findMission } from '../activities/record/missions.ts';
import type { Db } from '../activities/record/tables.ts';
import { layoutOf } from '../activities/sandbox/layout.ts';
import { toolchainVariables } from '../activities/sandbox/toolchains.ts';

/** If the mission's workspace is on this machine and has to be made again, that is with the toolchains of this shell. */
export async function lendToolchains(db: Db, id: string): Promise<void> {
  if ((await findMission(db, id))?.host === hostId()) await writeOwn(layoutOf(id), 'shell', toolchainVariables());
}
