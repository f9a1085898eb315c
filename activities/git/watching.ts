// Tells which of a coder's new files are only what the checks leave.
import { lstatSync } from 'node:fs';
import { dirname, extname } from 'node:path';
import { without } from '../base/lists.ts';
import type { Layout } from '../sandbox/layout.ts';
import { fields, objectGit } from './git.ts';
import { onDisk } from './raw-paths.ts';

/** A path with its numbers and hashes blanked, so that what one run leaves matches what another does. */
const shapeOf = (path: string): string => path.replace(/[\da-f-]{8,}|\d+/gi, '#');
const kindOf = (path: string): string => `${dirname(path)}/*${extname(path)}`;

/**
 * Call it before the checks. Given what they have added, the result says which `unclaimed` files they wrote, or wrote
 * the like of. Where they also write the base's files of the same kind, the project commits what they generate.
 */
export async function watchForLeftovers(
  layout: Layout,
  base: string,
  unclaimed: string[],
): Promise<(added: string[]) => string[]> {
  if (!unclaimed.length) return () => [];
  const kinds = new Set(unclaimed.map(kindOf));
  const listed = await objectGit(layout).bytes(['ls-tree', '-r', '-z', '--name-only', '--full-tree', base]);
  // The top folder holds all sorts, such as a lock file that a check rewrites.
  const alike = fields(listed.toString('latin1')).filter((path) => path.includes('/') && kinds.has(kindOf(path)));
  const writtenSince = watch(layout, [...alike, ...unclaimed]);
  return (added) => {
    const written = new Set(writtenSince());
    const generated = new Set(without([...written], unclaimed).map(kindOf));
    const shapes = new Set(added.map(shapeOf));
    return unclaimed.filter((path) => (written.has(path) ? !generated.has(kindOf(path)) : shapes.has(shapeOf(path))));
  };
}

/** Notes how files stand, and gives a function that says which have been written or removed since. */
function watch(layout: Layout, paths: string[]): () => string[] {
  const stamp = (path: string): string => {
    try {
      const { ino, mtimeNs } = lstatSync(onDisk(layout, path), { bigint: true });
      return `${ino} ${mtimeNs}`;
    } catch {
      return 'gone';
    }
  };
  const before = paths.map(stamp);
  return () => paths.filter((path, i) => stamp(path) !== before[i]);
}
