import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { createOnce, inHome, privateFolder } from '../base/settings/home.ts';

export interface Layout {
  root: string;
  /** Bishop's own clone. */
  repo: string;
  /** HOME and TMPDIR in the sandbox, which keep caches from one call to the next. */
  home: string;
  temp: string;
  /** Diffs too large for a brief, which roles can read. */
  review: string;
  /** Bishop's own files, which no sandbox can see. */
  own: string;
  fenceFile: string;
}

function layoutAt(root: string): Layout {
  const at = (name: string): string => join(root, name);
  return {
    root,
    repo: at('repo'),
    home: at('home'),
    temp: at('tmp'),
    review: at('review'),
    own: at('own'),
    fenceFile: at('fence'),
  };
}

export const rootOf = (mission: string): string => inHome('workspaces', mission);
export const layoutOf = (mission: string): Layout => layoutAt(rootOf(mission));

export function createLayout(root: string): Layout {
  const layout = layoutAt(root);
  for (const folder of [layout.repo, layout.home, layout.temp, layout.review, layout.own]) privateFolder(folder);
  createOnce(layout.fenceFile, '0');
  return layout;
}

/** Some tools, Go among them, leave folders that are not writable. */
export async function unlock(folder: string): Promise<void> {
  await execa('chmod', ['-R', 'u+rwX', folder], { reject: false });
}

export async function removeFolder(path: string): Promise<void> {
  const remove = (): Promise<void> => rm(path, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(() => unlock(path).then(remove));
}

/** What installers of git hooks write. The rest of .git/info changes what Bishop's own git does, so it stays read-only. */
export const hookPlaces = ({ repo }: Pick<Layout, 'repo'>): { hooks: string; checksum: string } => ({
  hooks: join(repo, '.git/hooks'),
  checksum: join(repo, '.git/info/lefthook.checksum'),
});
