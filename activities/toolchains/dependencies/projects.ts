// Which package manager looks after a folder of the repository.
import { basename, dirname, join } from 'node:path';
import { ECOSYSTEMS } from '../ecosystems/table.ts';
import { type Files, upFrom } from './files.ts';
import { INSTALLERS, type Installer } from './installers.ts';

export interface ManagedFolder {
  /** The ecosystem's name. */
  name: string;
  folder: string;
  /** Missing for a manager that cannot fetch without running the project's or a package's code. */
  installer?: Installer;
}

export const isManifestOf = ({ manifests }: Installer, path: string): boolean =>
  manifests.some(({ file }) => file.test(path));
export const isLockOf = ({ locks }: Installer, path: string): boolean => locks.includes(basename(path));

/** The folder of the project that a manifest belongs to. */
export const projectFolderOf = (path: string): string =>
  dirname(path.replace(/(?<=(^|\/)requirements)\/[^/]*\.txt$/, ''));

/** One for each language that has a manifest in the folder. A workspace's lock file, further up, names the manager. */
export function projectsIn({ paths }: Files, folder: string): ManagedFolder[] {
  const present = new Set(paths);
  const markedIn = (above: string): typeof ECOSYSTEMS =>
    ECOSYSTEMS.filter(({ marks, registry }) => registry && marks.some((mark) => present.has(join(above, mark))));
  return [...new Set(markedIn(folder).map(({ language }) => language))].flatMap((language) => {
    const [own, ...above] = upFrom(folder).map((place) => ({
      place,
      name: markedIn(place).find((ecosystem) => ecosystem.language === language)?.name ?? '',
    }));
    const isLocked = ({ place, name }: { place: string; name: string }): boolean =>
      !!name && (INSTALLERS[name]?.locks.some((lock) => present.has(join(place, lock))) ?? true);
    const { name } = (own && [own, ...above].find(isLocked)) ?? own ?? {};
    return name ? [{ name, folder, installer: INSTALLERS[name] }] : [];
  });
}

/** The projects that these manifests and lock files belong to. */
export function projectsOwning(files: Files, paths: string[]): Required<ManagedFolder>[] {
  return [...new Set(paths.map(projectFolderOf))].flatMap((folder) =>
    projectsIn(files, folder).flatMap(({ name, installer }) => {
      const owns = (path: string): boolean =>
        !!installer && projectFolderOf(path) === folder && (isManifestOf(installer, path) || isLockOf(installer, path));
      return installer && paths.some(owns) ? [{ name, folder, installer }] : [];
    }),
  );
}
