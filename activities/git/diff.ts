// The harness's own diff of a step. What does not fit a brief is named, and can be read from a file.

import { lstatSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Memo } from '../base/memo.ts';
import { codeBlock } from '../base/text/markdown.ts';
import { bullets, codePoint, count, paragraphs } from '../base/text/prose.ts';
import type { Layout } from '../sandbox/layout.ts';
import { fields, objectGit } from './git.ts';

const PATCH_ROOM = 120_000;
const LIST_ROOM = 60_000;
const LARGEST_LOADED = 64 * 2 ** 20;
const LFS_POINTER = /^[ +]version \S+git-lfs\S+\n(-.*\n)*\+oid sha256:/m;
const LOCK_FILE = /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|[^/]+\.lock)$/;

export interface ChangedFile {
  path: string;
  /** Its earlier path, if it was renamed. */
  from?: string;
  change: 'added' | 'changed' | 'deleted' | 'renamed';
  /** Missing for a binary file. */
  lines?: { added: number; removed: number };
  /** The size of a binary file that is still there. */
  bytes?: number;
  /** Its blob before and after. */
  blobs: [string, string];
  /** Missing when the whole diff is too large to load. */
  patch?: string;
}

const CHANGES: Record<string, ChangedFile['change']> = { A: 'added', D: 'deleted', R: 'renamed' };

export async function diffOf(layout: Layout, from: string, to: string, name: string = 'step'): Promise<ChangedFile[]> {
  const git = objectGit(layout);
  const diff = [
    'diff-tree',
    '-r',
    '--find-renames',
    '--no-ext-diff',
    '--no-textconv',
    '--no-color',
    '--ignore-submodules=none',
  ];
  const [summary] = await Promise.all([
    git([...diff, '--raw', '--numstat', '-z', from, to]),
    git([...diff, '--patch', '--unified=10', `--output=${reviewFile(layout, name, 'diff')}`, from, to]),
  ]);
  const loaded = statSync(reviewFile(layout, name, 'diff')).size <= LARGEST_LOADED;
  const patches = loaded
    ? readFileSync(reviewFile(layout, name, 'diff'), 'utf8')
        .split(/(?<=\n)(?=diff --git )/)
        .reverse()
    : [];

  // First each file's `:modes blobs status` and path, then each file's line counts. A rename has two paths.
  const rest = fields(summary).reverse();
  const files: ChangedFile[] = [];
  while (rest.at(-1)?.startsWith(':')) {
    const [, , before = '', after = '', [status = ''] = ''] = rest.pop()?.split(' ') ?? [];
    const from = status === 'R' ? rest.pop() : undefined;
    // A file that becomes a link is a deletion and an addition in the patch.
    const patch = loaded ? `${patches.pop()}${status === 'T' ? patches.pop() : ''}` : undefined;
    files.push({ path: rest.pop() ?? '', from, change: CHANGES[status] ?? 'changed', blobs: [before, after], patch });
  }
  for (const file of files) {
    const [added, removed] = rest.pop()?.split('\t') ?? [];
    if (file.from) rest.length -= 2;
    if (added !== '-') file.lines = { added: Number(added), removed: Number(removed) };
    else if (file.change !== 'deleted')
      file.bytes = lstatSync(join(layout.repo, file.path), { throwIfNoEntry: false })?.size;
  }
  return files;
}

/** Work trees share the folder, so each has its own names in it: step.diff, step-2.diff and so on. */
const reviewFile = ({ review, repo }: Layout, name: string, ending: string): string =>
  join(review, `${basename(repo).replace('repo', name)}.${ending}`);

function describeFile({ path, from, change, lines, bytes, patch = '' }: ChangedFile): string {
  const size = lines ? `+${lines.added} -${lines.removed}` : `binary${bytes ? `, ${count(bytes, 'byte')}` : ''}`;
  const stored = LFS_POINTER.test(patch) ? ' (in Git LFS, so the diff shows only its pointer)' : '';
  return `${printablePath(path)}: ${change}${from ? ` from ${printablePath(from)}` : ''}, ${size}${stored}`;
}

/** The diff for a brief: every file listed, and as many patches as fit, smallest first. */
export function presentDiff(layout: Layout, files: ChangedFile[], name: string = 'step'): string {
  if (!files.length) return 'The diff is empty.';
  const shown = new Set<ChangedFile>();
  let room = PATCH_ROOM;
  for (const file of files.toSorted((a, b) => (a.patch?.length ?? 0) - (b.patch?.length ?? 0))) {
    if (!file.patch || LOCK_FILE.test(file.path) || file.patch.length > room) continue;
    room -= file.patch.length;
    shown.add(file);
  }

  let line = 1;
  const entries = files.map((file) => {
    const why = LOCK_FILE.test(file.path) ? 'a lock file, not shown' : 'not shown';
    const note = shown.has(file) ? '' : ` (${why}${file.patch ? `; from line ${line} of the whole diff` : ''})`;
    line += (file.patch?.split('\n').length ?? 1) - 1;
    return describeFile(file) + note;
  });
  let list = bullets(entries);
  if (list.length > LIST_ROOM) {
    const listPath = reviewFile(layout, `${name}-files`, 'txt');
    writeFileSync(listPath, `${list}\n`);
    list = `${list.slice(0, list.lastIndexOf('\n', LIST_ROOM))}\n…and more. Read the whole list in ${listPath}`;
  }
  return paragraphs(
    `${count(files.length, 'file')}:\n${list}`,
    shown.size < files.length &&
      `Not all of it is shown here. Read the whole diff, in pages, from ${reviewFile(layout, name, 'diff')}`,
    shown.size && fenced(files.flatMap((file) => (shown.has(file) ? [file.patch] : [])).join('')),
  );
}

/** Invisible characters are spelt out, since a reviewer cannot object to what it cannot see. */
const spelt = (text: string): string => text.replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, codePoint);

/** A file's name on one line, whatever is in it. */
export const printablePath = (path: string): string => spelt(path).replaceAll('\n', codePoint);

const fenced = (patch: string): string => codeBlock(spelt(patch.replaceAll('\r\n', '␍\n')), 'diff');

/** A patch that `git apply` takes, binary files included. */
export const patchOf = (layout: Layout, from: string, to: string): Promise<Buffer> =>
  objectGit(layout).bytes(['diff-tree', '-r', '--patch', '--binary', '--no-ext-diff', '--no-textconv', from, to]);

/** A commit's hash fixes its tree, and every round asks for the same few. */
const trees = new Memo<string>(1000);

export const treeIn = (layout: Layout, hash: string): Promise<string> =>
  trees.recall(hash, () => objectGit(layout)(['rev-parse', `${hash}^{tree}`]));
