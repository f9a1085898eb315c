// What a role works with during one call: its sandbox and its tools.
import type * as z from 'zod';
import type { Role } from '../../../workflows/crew.ts';
import { privateFolder } from '../../base/settings/home.ts';
import { changesWork } from '../../crew/roles.ts';
import type { CrewTool } from '../../crew/tool.ts';
import { toolsFor } from '../../crew/toolbox.ts';
import type { Workspace } from '../../git/workspace.ts';
import { search } from '../../record/search.ts';
import { removeFolder } from '../../sandbox/layout.ts';
import { Sandbox } from '../../sandbox/sandbox.ts';
import { install } from '../../toolchains/dependencies/install.ts';
import { codingGrant, reviewingGrant } from '../../toolchains/registries/grants.ts';
import type { Launch } from '../../toolchains/survey.ts';
import type { Lease } from '../lease.ts';
import { remark } from '../remark.ts';
import { connectServers } from './servers.ts';

export interface Equipment {
  tools: CrewTool[];
  /** Gets ready during the wait for a reply. */
  warmUp(): void;
  /** Ends whatever the tools have started. */
  close(): Promise<void>;
}

/** Starting a sandbox would hold up the request that is on its way out. No model answers as soon as this. */
const WARM_UP_AFTER_MS = 200;

/** The reviewer's TMPDIR. Nothing that it leaves there can reach the coders or the tests, which have another. */
const scratchOf = ({ temp }: Workspace): string => `${temp}-reviewer`;

/** So that a review is not misled by a copy of the work that an earlier one made. */
export async function clearScratch(tree: Workspace): Promise<void> {
  await removeFolder(scratchOf(tree));
  privateFolder(scratchOf(tree));
}

export async function equip(
  lease: Lease,
  tree: Workspace,
  role: Role,
  handIn: z.ZodType,
  launch: Launch,
): Promise<Equipment> {
  const { limits } = launch;
  const { db, mission, settings } = lease;
  const sandbox = sandboxFor(lease, tree, role);
  const tools = toolsFor(role, handIn, {
    sandbox,
    settings,
    limits,
    install: (request) => install(lease, tree, launch, request),
    recall: async (query) =>
      (await search(db, query, mission.repository, 12)).filter((hit) => hit.mission !== mission.id),
    remark: (text) => remark(lease, text),
  });
  const servers = await connectServers(lease, role, limits);
  let warming: NodeJS.Timeout | undefined;
  return {
    tools: [...servers.flatMap(({ tools }) => tools), ...tools],
    warmUp() {
      // The diff in its brief is often all that the reviewer reads, so its sandbox waits to be needed.
      if (!changesWork(role) && role !== 'orchestrator') return;
      clearTimeout(warming);
      warming = setTimeout(() => sandbox.warmUp(), WARM_UP_AFTER_MS);
    },
    async close() {
      clearTimeout(warming);
      const closed = sandbox.close();
      // Only a sandbox that can write has to be gone before the work goes on.
      await Promise.all([role !== 'orchestrator' && closed, ...servers.map((server) => server.close())]);
    },
  };
}

function sandboxFor(lease: Lease, tree: Workspace, role: Role): Sandbox {
  if (changesWork(role)) return new Sandbox(tree, codingGrant(lease, tree), lease);
  if (role !== 'reviewer') return new Sandbox(tree, { access: 'read', readable: tree.linked }, lease);
  const enclosure = { ...tree, temp: privateFolder(scratchOf(tree)) };
  return new Sandbox(enclosure, reviewingGrant(enclosure), lease);
}
