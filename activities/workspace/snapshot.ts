// Turns the work tree into a git tree after a coder, and back again after the tests.
// `git add` is never used: it runs git inside any nested repository, with whatever settings a model gave that one.
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { DRAFT } from '../tools/files.ts';
import { fields, workspaceGit } from './git.ts';
import { type Layout, readOwn, writeOwn } from './layout.ts';

/** Paths travel as Latin-1 here, which keeps the bytes of a name that is not UTF-8. */
interface Changes {
  /** A trailing slash marks a whole folder. */
  untracked: string[];
  changed: string[];
}

const bytesOf = (text: string): Buffer => Buffer.from(text, 'latin1');
const asInput = (paths: string[]): Buffer => bytesOf(paths.map((path) => `${path}\0`).join(''));
const remove = ({ repo }: Layout, path: string): void =>
  rmSync(Buffer.concat([Buffer.from(`${repo}/`), bytesOf(path)]), { recursive: true, force: true });

async function changesIn(layout: Layout, untracked: 'all' | 'normal' = 'all'): Promise<Changes> {
  const args = [
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '--ignore-submodules=all',
    `--untracked-files=${untracked}`,
  ];
  const entries = fields((await workspaceGit(layout).bytes(args)).toString('latin1'));
  const paths = (matches: (state?: string) => boolean): string[] =>
    entries.filter((entry) => matches(entry[1])).map((entry) => entry.slice(3));
  return { untracked: paths((state) => state === '?'), changed: paths((state) => state !== '?' && state !== ' ') };
}

/** git lists a nested repository as a folder and would leave its files out. Without its .git they are ordinary files. */
async function changesWithoutNesting(layout: Layout): Promise<Changes> {
  const changes = await changesIn(layout);
  const nested = changes.untracked.filter((path) => path.endsWith('/'));
  for (const folder of nested) remove(layout, `${folder}.git`);
  return nested.length ? changesWithoutNesting(layout) : changes;
}

/** Removes the locks that a killed git command left. Only the holder of the mission's lease calls it. */
export function clearLocks({ repo }: Layout, branch: string): void {
  for (const name of ['index', 'HEAD', `refs/heads/${branch}`])
    rmSync(join(repo, '.git', `${name}.lock`), { force: true });
}

/** Stages the work tree. `written` are the paths that the coder wrote on purpose; those that git ignores are named. */
export async function snapshot(layout: Layout, written: string[]): Promise<{ tree: string; ignored: string[] }> {
  const git = workspaceGit(layout);
  const own = written
    .map((path) => relative(layout.repo, resolve(layout.repo, path)))
    .filter((path) => !path.startsWith('../'));
  const raw = (path: string): string => Buffer.from(path).toString('latin1');
  await changeLeftovers(layout, [], own.map(raw));

  const changes = await changesWithoutNesting(layout);
  // Deletions go first, in case a folder has become a file.
  const paths = [...changes.changed, ...changes.untracked];
  if (paths.length)
    await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { input: asInput(paths) });

  const staged = new Set(paths);
  const unstaged = [...new Set(own)].filter((path) => !staged.has(raw(path)) && existsSync(join(layout.repo, path)));
  const ignored = unstaged.length ? await git(['ls-files', '-z', '--others', '--', ...unstaged]) : '';
  return { tree: await git(['write-tree']), ignored: fields(ignored) };
}

/** Puts the work tree back as it was staged. What a test run added is removed, and never committed after that. */
export async function restore(layout: Layout): Promise<void> {
  const { untracked } = await revert(layout, 'all');
  for (const path of untracked) remove(layout, path);
  await changeLeftovers(layout, untracked, []);
}

/** After set-up: what it added stays in place, and is never committed. */
export async function adoptSetup(layout: Layout): Promise<void> {
  await changeLeftovers(layout, (await revert(layout, 'normal')).untracked, []);
}

async function revert(layout: Layout, untracked: 'all' | 'normal'): Promise<Changes> {
  const changes = await changesIn(layout, untracked);
  if (!changes.changed.length) return changes;
  await workspaceGit(layout)(['checkout-index', '--force', '--index', '-z', '--stdin'], {
    input: asInput(changes.changed),
  });
  // A .gitignore may have been among them.
  return changesIn(layout, untracked);
}

async function changeLeftovers(layout: Layout, added: string[], claimed: string[]): Promise<void> {
  const before = readOwn<string[]>(layout, 'leftovers');
  const after = [...new Set([...(before ?? []), ...added])].filter((path) => !claimed.includes(path));
  if (before?.length === after.length) return;
  const patterns = after.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&').replaceAll('\n', '?')}`);
  mkdirSync(join(layout.repo, '.git/info'), { recursive: true });
  writeFileSync(join(layout.repo, '.git/info/exclude'), bytesOf([DRAFT, '__pycache__/', ...patterns, ''].join('\n')));
  await writeOwn(layout, 'leftovers', after);
}
