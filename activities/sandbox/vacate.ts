import { lstatSync, mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/**
 * Clears a path under a folder that a sandbox has written to, makes the folders on the way to it, and gives it whole.
 * It follows no link, since a command could have put one there that leads to the user's own files.
 */
export function vacate(folder: string, name: string): string {
  let path = folder;
  for (const part of name.split('/')) {
    if (!lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      rmSync(path, { force: true });
      mkdirSync(path);
    }
    path = join(path, part);
  }
  rmSync(path, { recursive: true, force: true });
  return path;
}
