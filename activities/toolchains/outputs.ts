// What set-up built from the base's source, such as a `dist` folder. A real clone would build it from the work's.
import { join } from 'node:path';
import { fields, workspaceGit } from '../git/git.ts';
import { type Layout, removeFolder } from '../sandbox/layout.ts';
import type { CommandResult } from '../sandbox/sandbox.ts';

/** Installed packages, and the caches of tools that notice a change by themselves. */
const NOT_OUTPUTS = ['.*', 'node_modules', 'vendor', 'venv', 'target', '__pycache__', '*.egg-info'];

/** `tree` is new from the template. `copied` are the patterns of the user's own files in it. */
export async function outputsIn(tree: Layout, copied: string[], options: string[] = []): Promise<string[]> {
  const others = [...NOT_OUTPUTS, ...copied].map((pattern) => `--exclude=${pattern}`);
  return fields(await workspaceGit(tree)(['ls-files', '-z', '--others', ...options, ...others]));
}

/** Runs set-up without the outputs. `lost` says that it did not make them all again. */
export async function rebuilding(
  tree: Layout,
  copied: string[],
  runSetup: () => Promise<CommandResult>,
): Promise<CommandResult & { lost?: boolean }> {
  const before = await outputsIn(tree, copied);
  if (!before.length) return runSetup();
  for (const path of await outputsIn(tree, copied, ['--directory', '--no-empty-directory']))
    await removeFolder(join(tree.repo, path));
  const result = await runSetup();
  const after = new Set(await outputsIn(tree, copied));
  return { ...result, lost: before.some((path) => !after.has(path)) };
}
