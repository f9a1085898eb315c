// Tells which of a coder's new files the checks write too.
import { lstatSync } from 'node:fs';
import type { Layout } from '../sandbox/layout.ts';
import { onDisk } from './raw-paths.ts';

/** Notes how files stand, and gives a function that says which have been written or removed since. */
export function watch(layout: Layout, paths: string[]): () => string[] {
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

/** A path with its numbers and hashes blanked, so that what one run leaves matches what another does. */
export const shapeOf = (path: string): string => path.replace(/[\da-f-]{8,}|\d+/gi, '#');
