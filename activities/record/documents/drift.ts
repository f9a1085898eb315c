// What to tell the user when a mission's base has moved.
import { abridged } from '../../base/text/abridged.ts';
import { code, codeBlock, inline, section } from '../../base/text/markdown.ts';
import { bullets, count } from '../../base/text/prose.ts';
import type { Drift } from '../../git/drift.ts';

export function driftLine({ branch, commits, merged, conflicts }: Drift): string {
  if (merged) return `The work is merged into ${branch}.`;
  const moved = `${branch} has moved on by ${count(commits, 'commit')}`;
  if (!conflicts) return `${moved}. Whether the branch still merges could not be tried.`;
  return `${moved}, and the branch ${conflicts.length ? `conflicts with it in ${count(conflicts.length, 'file')}` : 'still merges cleanly'}.`;
}

export const conflictsOf = ({ conflicts }: Drift): string[] => abridged(conflicts ?? [], 20);

export const driftSection = (id: string, drift: Drift): string =>
  section(
    drift.merged ? 'Merged' : 'The base has moved',
    inline(driftLine(drift)),
    bullets(conflictsOf(drift).map(code)),
    drift.conflicts?.length !== 0 &&
      `To have the crew bring it in:\n\n${codeBlock(`bishop continue ${id} --update`, 'sh')}`,
  );
