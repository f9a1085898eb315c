// The files of a commit or a tree. They come from git's objects, so no link or ignored file can lead anywhere else.

import { posix } from 'node:path';
import { Memo } from '../base/memo.ts';
import { decode } from '../base/text/encoding.ts';
import { plain } from '../base/text/prose.ts';
import { fields, type Git } from './git.ts';

const REGULAR_FILE = /^100\d+ blob \w+ +(\d+)\t(.*)$/s;
const LFS_POINTER = /^version \S+git-lfs/;

/** A path from the top of the repository as git spells it, or nothing if it leads out. */
export function inRepository(given: string): string | undefined {
  const path = posix.normalize(given.trim());
  return /^(\/|\.\.?$|\.\.\/)|\/$|\p{Cc}/u.test(path) ? undefined : path;
}

export const pathsIn = async (git: Git, commit: string): Promise<string[]> =>
  fields(await git(['ls-tree', '-r', '-z', '--name-only', '--full-tree', commit]));

/** Several files of a commit in one go. A link is followed, but never out of the repository. */
export async function readFiles(git: Git, commit: string, paths: string[]): Promise<Map<string, Buffer>> {
  const contents = new Map<string, Buffer>();
  if (!paths.length) return contents;
  const input = paths.map((path) => `${commit}:${path}\n`).join('');
  let rest = await git.bytes(['cat-file', '--batch=%(objecttype) %(objectsize)', '--follow-symlinks'], { input });
  for (const path of paths) {
    const start = rest.indexOf('\n') + 1;
    // The line for a missing file repeats its name, and gives no size.
    const [, type, size] = /^(\w+) (\d+)\n/.exec(rest.toString('utf8', 0, start)) ?? [];
    if (type === 'blob') contents.set(path, rest.subarray(start, start + Number(size)));
    rest = rest.subarray(size ? start + Number(size) + 1 : start);
  }
  return contents;
}

/** The first of `paths` that fit, whole. A link, a folder, or a file that is missing or not plain text is left out. */
export async function readTexts(
  git: Git,
  tree: string,
  paths: string[],
  room: { each: number; all: number },
): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  if (!paths.length) return texts;
  const listing = await git(['--literal-pathspecs', 'ls-tree', '-l', '-z', '--full-tree', tree, '--', ...paths]);
  const small = fields(listing).flatMap((entry) => {
    const [, size, path] = REGULAR_FILE.exec(entry) ?? [];
    return path && Number(size) <= room.each ? [path] : [];
  });
  const wanted = paths.filter((path) => small.includes(path));
  let left = room.all;
  for (const [path, bytes] of await readFiles(git, tree, wanted)) {
    const text = decode(bytes);
    if (text.length > left || plain(text) !== text || LFS_POINTER.test(text)) continue;
    texts.set(path, text);
    left -= text.length;
  }
  return texts;
}

const HASH = /^[\da-f]{40,}$/;
/** Two hashes fix what differs between them, and a round asks for the same pair several times. */
const listings = new Memo<string>(20);

export async function changedPaths(git: Git, from: string, to: string): Promise<string[]> {
  const list = (): Promise<string> => git(['diff-tree', '-r', '-z', '--name-only', '--no-renames', from, to]);
  const isFixed = HASH.test(from) && HASH.test(to);
  return fields(await (isFixed ? listings.recall(`${from} ${to}`, list) : list()));
}

/** The new path of each file that has moved. */
export async function renamedPaths(git: Git, from: string, to: string): Promise<Map<string, string>> {
  const listed = await git(['diff-tree', '-r', '-z', '--name-status', '--find-renames', '--diff-filter=R', from, to]);
  return new Map([...listed.matchAll(/R\d+\0([^\0]+)\0([^\0]+)\0/g)].map(([, before = '', now = '']) => [before, now]));
}
