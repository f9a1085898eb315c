// The coders' `install` tool.
import { join, relative, resolve } from 'node:path';
import { InputError } from '../../base/errors.ts';
import { isWithin } from '../../base/paths.ts';
import { lines, oneLine, tail } from '../../base/text/prose.ts';
import { hidingInstalled } from '../../git/restore.ts';
import type { Workspace } from '../../git/workspace.ts';
import type { SandboxOwner } from '../../sandbox/sandbox.ts';
import type { ToolResult } from '../../tools/tool.ts';
import { runOffline } from '../setup/offline.ts';
import type { Launch } from '../survey.ts';
import { fetchPackages, fromFolder } from './fetch.ts';
import { type Files, filesOf } from './files.ts';
import { type ManagedFolder, projectsIn } from './projects.ts';
import { markListed, orderFor } from './update.ts';

export interface InstallRequest {
  packages: string[];
  dev?: boolean;
  folder?: string;
  manager?: string;
}

/** Nothing else may be running in the tree. */
export async function install(
  owner: SandboxOwner,
  tree: Workspace,
  launch: Launch,
  request: InstallRequest,
): Promise<ToolResult> {
  try {
    return await add(owner, tree, launch, request);
  } catch (error) {
    if (error instanceof InputError) return { text: error.message, error: true };
    throw error;
  }
}

async function add(owner: SandboxOwner, tree: Workspace, launch: Launch, request: InstallRequest): Promise<ToolResult> {
  const { packages, dev = false } = request;
  if (!owner.settings.sandbox.install)
    throw new InputError("The user's settings forbid new packages. Say in your hand-in what you needed.");
  const files = await filesOf(tree);
  const project = projectFor(files, folderIn(tree, request.folder ?? launch.folder ?? '.'), request.manager);
  const { installer, folder } = project;
  const odd = packages.find((spec) => !installer.spec.test(spec));
  if (odd !== undefined)
    throw new InputError(
      `"${oneLine(odd)}" is not a registry's package. Write ${installer.example}, and no URL, path or flag.`,
    );

  const order = { ...(await orderFor(tree, launch, files, project)), packages, dev };
  const changed = new Set<string>();
  const write = (path: string, text: string): void => {
    if (text === files.read(path)) return;
    files.write(path, text);
    changed.add(path);
  };
  const { texts, cached } = await fetchPackages(owner, tree, launch, installer, order);
  for (const [path, text] of texts) write(path, text);
  installer.finish?.({ ...order, files: { ...files, write } }, cached);

  const now = await orderFor(tree, launch, await filesOf(tree), project);
  markListed(tree, now.files, project);
  const command = fromFolder(folder, installer.install(now));
  const { passed, output } = await hidingInstalled(tree, () =>
    runOffline(owner, tree, command, launch.limits.commandMinutes),
  );
  const text = lines(
    changed.size ? `Fetched, and updated ${[...changed].join(', ')}.` : 'Fetched. No manifest needed a change.',
    passed
      ? `Installed with: ${command}`
      : `Installing then failed. It has no network, so a script that downloads something cannot work. The command was: ${command}`,
    tail(output, passed ? 600 : 4000),
  );
  return { text, error: !passed };
}

function folderIn({ repo }: Workspace, named: string): string {
  const folder = resolve(repo, named);
  if (!isWithin(repo, folder)) throw new InputError(`${oneLine(named)} is outside the repository.`);
  return join(relative(repo, folder));
}

function projectFor(files: Files, folder: string, manager: string | undefined): Required<ManagedFolder> {
  const all = projectsIn(files, folder);
  const names = all.map(({ name }) => name).join(' and ');
  const [project, another] = all.filter(({ name }) => !manager || name === manager);
  if (!all.length)
    throw new InputError(
      `There is no manifest in ${oneLine(folder)}. Name the folder that has one, or write one first.`,
    );
  if (!project || another) throw new InputError(`That folder uses ${names}. Say which in \`manager\`.`);
  if (!project.installer)
    throw new InputError(
      `Packages cannot be added with ${project.name} here. Work with what is installed, and say in your hand-in what you needed.`,
    );
  return { ...project, installer: project.installer };
}
