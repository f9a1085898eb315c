// A file that the project has already is no stray, and is not ignored, because a coder has moved it.
import { lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Layout } from '../sandbox/layout.ts';
import { workspaceGit } from './git.ts';
import { bytesOf, isInFolder, onDisk } from './raw-paths.ts';

/** Of the files that a commit would leave out, those that hold just what a deleted file held. */
export async function movedAmong(
  layout: Layout,
  { deleted, strays, ignored }: Record<'deleted' | 'strays' | 'ignored', string[]>,
): Promise<string[]> {
  if (!deleted.length || !(strays.length || ignored.length)) return [];
  const [gone, forced] = await Promise.all([
    stagedFiles(layout, '--deleted'),
    stagedFiles(layout, '--cached', '--ignored', '--exclude-standard'),
  ]);
  // A file that was not ignored where it lay may have been moved in order to hide it.
  const places = deleted.filter((path) => forced.has(path)).flatMap((path) => placesOf(path, ignored));
  // git would read these names as more than one, or as quoted.
  const suspects = [...new Set([...strays, ...places])].filter(
    (path) => !/^"|[\r\n]/.test(path) && isInFolder(layout, path) && lstatSync(onDisk(layout, path)).isFile(),
  );
  if (!suspects.length) return [];
  const input = bytesOf(`${suspects.join('\n')}\n`);
  const blobs = (await workspaceGit(layout)(['hash-object', '--stdin-paths'], { input })).split('\n');
  const lost = new Set<string | undefined>(gone.values());
  return suspects.filter((_, i) => lost.has(blobs[i]));
}

/** The blob of each path that `ls-files` picks. */
async function stagedFiles(layout: Layout, ...picking: string[]): Promise<Map<string, string>> {
  const listed = await workspaceGit(layout).bytes(['ls-files', '-z', '--stage', ...picking]);
  const entries = listed.toString('latin1').matchAll(/\d+ (\w+) \d\t([^\0]+)\0/g);
  return new Map([...entries].map(([, blob = '', path = '']) => [path, blob]));
}

/** Where a file would now be, if one of the `ignored` paths were it, or a folder that it lay in. */
const placesOf = (path: string, ignored: string[]): string[] =>
  ignored.flatMap((entry) => {
    const names = path.split('/');
    const from = names.lastIndexOf(basename(entry));
    return from < 0 ? [] : join(dirname(entry), ...names.slice(from));
  });
