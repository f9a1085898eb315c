// Turns the work tree into a git tree after a coder.
// `git add` is never used: it runs git inside any nested repository, with whatever settings a model gave that one.

import { existsSync, lstatSync, type Stats } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { union, without } from '../base/lists.ts';
import { lines } from '../base/text/prose.ts';
import type { Layout } from '../sandbox/layout.ts';
import { withheldFolder, withholdFiltered } from './filters.ts';
import { nulSeparated, workspaceGit } from './git.ts';
import { leftoversOf, noteLeftovers, remember } from './leftovers.ts';
import { undoLineEndings } from './line-endings.ts';
import { movedAmong } from './moves.ts';
import { isInFolder, onDisk } from './raw-paths.ts';
import { type Intent, isNamedIn, straysAmong } from './strays.ts';
import { userRulesOf } from './user-rules.ts';
import { changesIn, evenIfLocked, forReaders, remove } from './work-tree.ts';

const REMOVED = ' (removed, because the tests make it too; a file made with the write tool is kept)';

export interface Snapshot {
  tree: string;
  /** What the coder made and the tree lacks, since the checks may be passing only because of it. */
  ignored: string[];
  /** The new files that no tool wrote and the coder never named, among them any of `unclaimed` that are still so. */
  unclaimed: string[];
}

/** Stages the work tree. */
export async function snapshot(layout: Layout, intent: Intent, unclaimed: string[] = []): Promise<Snapshot> {
  const own = intent.written.map((path) =>
    Buffer.from(relative(layout.repo, resolve(layout.repo, path))).toString('latin1'),
  );
  const { setup, tests, ignored } = leftoversOf(layout);
  const known = await remember(layout, { setup: without(setup, own), tests: without(tests, own) });
  const rules = await userRulesOf(layout);
  const changes = await evenIfLocked(layout, () => stage(layout, known.tests, { ...intent, written: own }));
  const unconverted = intent.lineEndings ? [] : await undoLineEndings(layout, without(changes.changed, own));
  const withheld = await withholdFiltered(layout, rules);
  const covers = (path: string, entry: string): boolean =>
    entry.endsWith('/') ? path.startsWith(entry) : path === entry;
  // A file that was written on purpose stays named in every later round, though git lists only its folder.
  const unstaged = union(own, known.coders).filter(
    (path) => changes.ignored.some((entry) => covers(path, entry)) && existsSync(onDisk(layout, path)),
  );
  const { coders } = await remember(layout, {
    coders: union(unstaged, without(changes.ignored, ignored)),
    withheld: withheld.map(({ path }) => path),
  });

  const kept = Buffer.from(withheldFolder(layout)).toString('latin1');
  const unfiltered = withheld.map(
    ({ path, filter }) => `${path} (it needs the ${filter} filter, which Bishop never runs; a copy is in ${kept})`,
  );
  const putBack = unconverted.map((path) => `${path} (put back, because only its line endings had changed)`);
  const named = [...unfiltered, ...coders, ...changes.removed, ...putBack];
  return {
    tree: await workspaceGit(layout)(['write-tree']),
    ignored: forReaders(named),
    unclaimed: without(union(unclaimed, changes.added), own).filter(
      (path) => !isNamedIn(lines(intent.commands, intent.summary), path),
    ),
  };
}

/** `removed` gives each path with the reason. */
async function stage(
  layout: Layout,
  leftByTests: string[],
  intent: Intent,
): Promise<Record<'ignored' | 'removed' | 'added' | 'changed', string[]>> {
  const update = (options: string[], paths: string[]): Promise<string> =>
    workspaceGit(layout)(['update-index', ...options, '-z', '--stdin'], { input: nulSeparated(paths) });
  const { untracked, changed, deleted, ignored } = await changesIn(layout);
  // git would record a nested repository as a link to a commit that nobody has. Without its .git it is ordinary files.
  const nested = [...untracked, ...changed, ...deleted]
    .map((path) => join(path, '.git'))
    .filter((path) => isInFolder(layout, path));
  // Nor can it store a pipe or a socket that has taken a file's place.
  const special = changed.filter((path) => isSpecial(lstatSync(onDisk(layout, path))));
  if (nested.length || special.length) {
    for (const path of [...nested, ...special]) remove(layout, path);
    return stage(layout, leftByTests, intent);
  }

  const wanted = without(untracked, leftByTests);
  const strays = await straysAmong(layout, without(wanted, intent.written), intent);
  const moved = await movedAmong(layout, { deleted, strays: [...strays.keys()], ignored });
  if (moved.length) {
    await update(['--add', '--replace'], moved);
    return stage(layout, leftByTests, intent);
  }

  const added = without(wanted, [...strays.keys()]);
  const removed = without(untracked, added);
  for (const path of removed) remove(layout, path);
  // On their own and first, because a folder may have become a file or a link.
  if (deleted.length) await update(['--force-remove'], deleted);
  if (changed.length || added.length) await update(['--add', '--replace'], [...changed, ...added]);
  const explained = removed.map((path) =>
    strays.has(path) ? `${path} (removed, because ${strays.get(path)})` : path + REMOVED,
  );
  return { ignored, added, changed, removed: explained };
}

const isSpecial = (stats: Stats): boolean => stats.isFIFO() || stats.isSocket();

/** Takes out of the staged work what a coder's own run of the checks had left in it. */
export async function dropLeftovers(layout: Layout, paths: string[]): Promise<Pick<Snapshot, 'tree' | 'ignored'>> {
  const git = workspaceGit(layout);
  await git(['update-index', '--force-remove', '-z', '--stdin'], { input: nulSeparated(paths) });
  for (const path of paths.filter((path) => isInFolder(layout, path))) remove(layout, path);
  await noteLeftovers(layout, paths);
  return { tree: await git(['write-tree']), ignored: forReaders(paths.map((path) => path + REMOVED)) };
}
