// Copies installed dependencies from one work tree to another.
import {
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import { isWithin } from '../base/paths.ts';
import { outputOf } from '../base/spawning.ts';
import { fields } from './git.ts';

/** Btrfs, XFS, ZFS and APFS then share the blocks. Hard links would do that anywhere, but would share changes too. */
const CLONING = process.platform === 'darwin' ? '-cpR' : '-a --reflink=auto';

/** Copies paths to the same places under another folder. */
export async function copyPaths(from: string, to: string, paths: string[]): Promise<void> {
  const whole = new Set(paths.map((path) => path.replace(/\/$/, '')));
  const isCovered = (path: string): boolean =>
    dirname(path) !== '.' && (whole.has(dirname(path)) || isCovered(dirname(path)));
  const byFolder = new Map<string, string[]>();
  for (const path of whole) {
    if (isCovered(path) || !lstatSync(join(from, path), { throwIfNoEntry: false })) continue;
    if (!byFolder.has(dirname(path))) byFolder.set(dirname(path), []);
    byFolder.get(dirname(path))?.push(join(from, path));
  }
  for (const [folder, sources] of byFolder) {
    mkdirSync(join(to, folder), { recursive: true });
    // xargs keeps each command under the system's limit on arguments.
    await outputOf(['xargs', '-0', 'sh', '-c', `cp ${CLONING} "$@" "$0"`, join(to, folder)], {
      input: sources.join('\0'),
    });
  }
}

/**
 * Makes the scripts, settings and links under a folder name their new home. Otherwise a Python environment, for one,
 * would go on running the code of the tree that it was made in.
 */
export async function relocate(folder: string, from: string, to: string): Promise<void> {
  const search = ['--no-config', '--no-ignore', '--hidden', '--files-with-matches', '--null', '-F', '-e', from, folder];
  const [texts, links] = await Promise.all([
    outputOf([rgPath, ...search], { fine: [0, 1, 2] }),
    outputOf(['find', folder, '-type', 'l', '-lname', '/*', '-print0']),
  ]);
  // Contents travel as Latin-1, which keeps their bytes.
  const [before, after] = [from, to].map((path) => Buffer.from(path).toString('latin1')) as [string, string];
  for (const path of fields(`${texts}`)) {
    const [text, { mode }] = [readFileSync(path, 'latin1'), statSync(path)];
    if (text.includes('\0')) continue;
    rmSync(path);
    writeFileSync(
      path,
      text.replaceAll(before, () => after),
      { encoding: 'latin1', mode },
    );
  }
  for (const path of fields(`${links}`)) {
    const target = readlinkSync(path);
    if (!isWithin(from, target)) continue;
    rmSync(path);
    symlinkSync(to + target.slice(from.length), path);
  }
}
