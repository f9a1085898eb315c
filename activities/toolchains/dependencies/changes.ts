// How the packages that a project lists differ between two commits.
import { decode } from '../../base/text/encoding.ts';
import { oneLine } from '../../base/text/prose.ts';
import { changedPaths } from '../../git/files.ts';
import { objectGit } from '../../git/git.ts';
import type { Layout } from '../../sandbox/layout.ts';
import { manifestAt, type Package, packagesIn } from './manifests.ts';

export async function packagesAt(layout: Layout, commit: string, path: string): Promise<Package[]> {
  const bytes = objectGit(layout).bytes(['cat-file', 'blob', `${commit}:${path}`]);
  return packagesIn(path, await bytes.then(decode, () => undefined));
}

export const notAmong = (others: Package[], packages: Package[]): Package[] =>
  packages.filter(({ name, wanted }) => !others.some((other) => other.name === name && other.wanted === wanted));

/** A known name may have been pointed at another package, a URL or a path. */
const NAMES_A_SOURCE = /[:/]/;

/** Each package that the manifests gain, in words, whether a tool or a hand put it there. */
export async function addedPackages(layout: Layout, from: string, to: string): Promise<string[]> {
  const added: string[] = [];
  for (const path of (await changedPaths(objectGit(layout), from, to)).filter(manifestAt)) {
    const [before, after] = await Promise.all([packagesAt(layout, from, path), packagesAt(layout, to, path)]);
    for (const { name, wanted } of notAmong(before, after)) {
      const isNew = NAMES_A_SOURCE.test(wanted) || !before.some((known) => known.name === name);
      if (isNew) added.push(`${oneLine(`${name} ${wanted}`.trim())}, in ${oneLine(path)}`);
    }
  }
  return [...new Set(added)];
}
