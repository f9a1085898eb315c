import { readFileSync } from 'node:fs';
import type { Layout } from '../sandbox/layout.ts';
import { fields, nulSeparated, workspaceGit } from './git.ts';
import { onDisk } from './raw-paths.ts';

/** Puts back those of these staged files in which nothing but the line endings has changed, as a formatter may do. */
export async function undoLineEndings(layout: Layout, changed: string[]): Promise<string[]> {
  if (!changed.length) return [];
  const git = workspaceGit(layout);
  const staged = async (...format: string[]): Promise<string> =>
    (await git.bytes(['diff-index', '--cached', '-z', '--no-renames', ...format, 'HEAD', '--'])).toString('latin1');
  const [raw, counts] = await Promise.all([staged('--raw'), staged('--numstat', '--ignore-cr-at-eol')]);
  const differing = new Set(
    fields(counts).flatMap((entry) => (entry.startsWith('0\t0\t') ? [] : entry.replace(/^.*?\t.*?\t/, ''))),
  );
  const suspects = new Set(changed.filter((path) => !differing.has(path)));
  const modified = [...raw.matchAll(/:(100\d+) \1 (\w+) \w+ M\0([^\0]+)\0/g)].filter(([, , , path = '']) =>
    suspects.has(path),
  );

  const undone: string[] = [];
  for (const [, mode, blob = '', path = ''] of modified) {
    // git's option also overlooks a newline at the end of the file, which is a change worth keeping.
    const before = (await git.bytes(['cat-file', 'blob', blob])).toString('latin1');
    if (before.replaceAll('\r\n', '\n') !== readFileSync(onDisk(layout, path), 'latin1').replaceAll('\r\n', '\n'))
      continue;
    await git(['update-index', '-z', '--index-info'], { input: nulSeparated([`${mode} ${blob}\t${path}`]) });
    undone.push(path);
  }
  if (undone.length) await git(['checkout-index', '--force', '-z', '--stdin'], { input: nulSeparated(undone) });
  return undone;
}
