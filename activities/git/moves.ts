// A file that the project has already is no stray, and is not ignored, because a coder has moved it.

import { lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { union, without } from '../base/lists.ts';
import type { Layout } from '../sandbox/layout.ts';
import { workspaceGit } from './git.ts';
import { leftoversOf } from './leftovers.ts';
import { bytesOf, isInFolder, onDisk } from './raw-paths.ts';

/** Of the files that a commit would leave out, those that hold just what a deleted file held. */
export async function movedAmong(
  layout: Layout,
  { deleted, strays, ignored }: Record<'deleted' | 'strays' | 'ignored', string[]>,
): Promise<string[]> {
  const newlyIgnored = without(ignored, leftoversOf(layout).ignored);
  if (!deleted.length || !(strays.length || newlyIgnored.length)) return [];
  const gone = await stagedFiles(layout, '--deleted');
  // A file that was not ignored where it lay may have been moved in order to hide it.
  const forced = await stagedFiles(layout, '--cached', '--ignored', '--exclude-standard');
  const goneAndIgnored = new Map(gone.entries().filter(([path]) => forced.has(path)));
  const places = [...newlyIgnored, ...goneAndIgnored.keys().flatMap((path) => placesOf(path, newlyIgnored))];
  return union(await holding(layout, strays, gone), await holding(layout, places, goneAndIgnored));
}

/** Those of the paths that hold what one of the `gone` held. Empty files are all alike, and so must keep their name. */
async function holding(layout: Layout, paths: string[], gone: Map<string, string>): Promise<string[]> {
  const blobs = new Set(gone.values());
  const names = new Set(gone.keys().map((path) => basename(path)));
  const files = paths.filter((path) => {
    const stats = isInFolder(layout, path) ? lstatSync(onDisk(layout, path)) : undefined;
    // git would read such a name as more than one, or as quoted.
    return stats?.isFile() && (stats.size > 0 || names.has(basename(path))) && !/^"|[\r\n]/.test(path);
  });
  if (!files.length || !blobs.size) return [];
  const hashed = await workspaceGit(layout)(['hash-object', '--stdin-paths'], {
    input: bytesOf(`${files.join('\n')}\n`),
  });
  const hashes = hashed.split('\n');
  return files.filter((_, i) => blobs.has(hashes[i] ?? ''));
}

/** The blob of each path that `ls-files` picks. */
async function stagedFiles(layout: Layout, ...picking: string[]): Promise<Map<string, string>> {
  const listed = await workspaceGit(layout).bytes(['ls-files', '-z', '--stage', ...picking]);
  const entries = listed.toString('latin1').matchAll(/\d+ (\w+) \d\t([^\0]+)\0/g);
  return new Map([...entries].map(([, blob = '', path = '']) => [path, blob]));
}

/** Where a file would now be, if one of the `ignored` paths were a folder that it lay in. */
const placesOf = (path: string, ignored: string[]): string[] =>
  ignored.flatMap((entry) => {
    const names = path.split('/');
    const from = names.lastIndexOf(basename(entry));
    return from < 0 ? [] : join(dirname(entry), ...names.slice(from));
  });
