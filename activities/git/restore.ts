// Puts a work tree in order after set-up, an install or a check has run in it.
import { basename } from 'node:path';
import { union, without } from '../base/lists.ts';
import type { Layout } from '../sandbox/layout.ts';
import { nulSeparated, workspaceGit } from './git.ts';
import { leftoversOf, remember } from './leftovers.ts';
import { type Changes, changesIn, evenIfLocked, forReaders, remove } from './work-tree.ts';
import { readOwn, writeOwn } from './workspace.ts';

const UNDONE = 'template-undone';

/** Puts the work tree back as it was staged. What a check added is removed, and not committed after that. */
export async function restore(layout: Layout): Promise<{ added: string[]; rewritten: string[] }> {
  const { untracked, ignored, changed, deleted } = await evenIfLocked(layout, () => undo(layout));
  const known = leftoversOf(layout);
  await remember(layout, {
    tests: union(known.tests, untracked),
    ignored: union(known.ignored, without(ignored, known.coders)),
  });
  return { added: untracked, rewritten: forReaders([...changed, ...deleted]) };
}

async function undo(layout: Layout): Promise<Changes> {
  const changes = await revert(layout, 'all');
  for (const path of changes.untracked) remove(layout, path);
  if (!changes.untracked.some((path) => basename(path) === '.gitignore')) return changes;
  // A .gitignore of the tests' own was hiding more of what they left.
  const { untracked, ignored } = await undo(layout);
  return { ...changes, untracked: [...changes.untracked, ...untracked], ignored };
}

/** After set-up: what it added stays in place, and is never committed. Gives the tracked files that it had changed. */
export async function adoptSetup(layout: Layout, isToGoBack?: (path: string) => boolean): Promise<string[]> {
  const { untracked, ignored, changed, deleted } = await evenIfLocked(layout, () =>
    revert(layout, 'normal', isToGoBack),
  );
  await remember(layout, { setup: union(leftoversOf(layout).setup, untracked), ignored: union(ignored, untracked) });
  return [...changed, ...deleted];
}

/** The same for the set-up of the base, which the baseline then runs on. */
export const adoptFirstSetup = async (layout: Layout): Promise<void> =>
  writeOwn(layout, UNDONE, await adoptSetup(layout));

/**
 * The same for a fresh checkout. Its first check gets the tracked files as set-up left them, as in a real clone, but for
 * those that were put back before the baseline too.
 */
export async function adoptFreshSetup(layout: Layout): Promise<void> {
  const undone = readOwn<string[]>(layout, UNDONE) ?? [];
  await adoptSetup(layout, (path) => undone.includes(path));
}

/** What package managers make in a project, as against what they are asked to write there. */
const INSTALLED = /^(.*\/)??((node_modules|\.venv|\.yarn\/unplugged|[^/]*\.egg-info)\/|\.yarn\/install-state\.gz$)/;

/** Runs an install in the midst of a coder's work. What it installs is hidden from git, as set-up's is. */
export async function hidingInstalled<Value>(layout: Layout, install: () => Promise<Value>): Promise<Value> {
  const before = await evenIfLocked(layout, () => changesIn(layout));
  const result = await install();
  const after = await evenIfLocked(layout, () => changesIn(layout));
  const made = without(after.untracked, before.untracked).flatMap((path) => INSTALLED.exec(path)?.[0] ?? []);
  const { setup, ignored } = leftoversOf(layout);
  const hidden = union(made, without(after.ignored, before.ignored));
  await remember(layout, { setup: union(setup, made), ignored: union(ignored, hidden) });
  return result;
}

async function revert(
  layout: Layout,
  untracked: 'all' | 'normal',
  isToGoBack: (path: string) => boolean = () => true,
): Promise<Changes> {
  const { withheld = [] } = leftoversOf(layout);
  const look = async (): Promise<Changes> => {
    const all = await changesIn(layout, untracked);
    return { ...all, untracked: without(all.untracked, withheld), changed: without(all.changed, withheld) };
  };
  const changes = await look();
  const touched = [...changes.changed, ...changes.deleted].filter(isToGoBack);
  if (!touched.length) return changes;
  await workspaceGit(layout)(['checkout-index', '--force', '--index', '-z', '--stdin'], {
    input: nulSeparated(touched),
  });
  // A .gitignore may have been among them.
  return { ...(await look()), changed: changes.changed, deleted: changes.deleted };
}
