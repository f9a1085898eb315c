// What set-up built from the base's source, such as a `dist` folder. A real clone would build it from the work's.

import { basename, dirname, join, normalize } from 'node:path';
import { fields, workspaceGit } from '../../git/git.ts';
import { evenIfLocked, ignoreLineFor } from '../../git/work-tree.ts';
import type { Layout } from '../../sandbox/layout.ts';
import { fileSize } from '../../sandbox/paths.ts';
import type { CommandResult } from '../../sandbox/sandbox.ts';

/** Installed packages, and the caches of tools that notice a change by themselves. */
const NOT_OUTPUTS = ['.*', 'node_modules', 'vendor', 'target', 'obj', '__pycache__', '*.egg-info', '*.class', '*.o'];

interface Outputs {
  files: string[];
  /** The options that keep git to those files. */
  excludes: string[];
}

/** `tree` is new from the template. `copied` are the patterns of the user's own files in it. */
export async function outputsIn(tree: Layout, copied: string[]): Promise<Outputs> {
  const excluding = (patterns: string[]): string[] => patterns.map((pattern) => `--exclude=${pattern}`);
  const excludes = excluding([...NOT_OUTPUTS, ...copied.map(normalize)]);
  const found = fields(await workspaceGit(tree)(['ls-files', '-z', '--others', ...excludes]));
  // A Python environment may have any name.
  const environments = found.filter((path) => basename(path) === 'pyvenv.cfg').map((path) => `${dirname(path)}/`);
  return {
    files: found.filter((path) => !environments.some((folder) => path.startsWith(folder))),
    excludes: [...excludes, ...excluding(environments.map(ignoreLineFor))],
  };
}

/** Runs set-up without the outputs. `lost` says that there were some, and that it may not have made them all again. */
export async function rebuilding(
  tree: Layout,
  copied: string[],
  runSetup: () => Promise<CommandResult>,
): Promise<CommandResult & { lost?: boolean }> {
  const { files, excludes } = await outputsIn(tree, copied);
  if (!files.length) return runSetup();
  const paths = files.map((file) => join(tree.repo, file));
  const sizes = paths.map(fileSize);
  await evenIfLocked(tree, () => workspaceGit(tree)(['clean', '-fdxq', ...excludes]));
  const result = await runSetup();
  // A download that fails may leave an empty file.
  const isLost = (path: string, i: number): boolean => !fileSize(path) && fileSize(path) !== sizes[i];
  return { ...result, lost: !result.passed || paths.some(isLost) };
}
