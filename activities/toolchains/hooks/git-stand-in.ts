// Many a `prepare` script installs git hooks. In a sandbox .git is read-only, and that must not stop set-up.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import which from 'which';
import writeFileAtomic from 'write-file-atomic';
import { privateFolder } from '../../base/settings/home.ts';
import { shellWord } from '../../base/text/prose.ts';
import type { Workspace } from '../../git/workspace.ts';
import { hookPlaces } from '../../sandbox/layout.ts';
import type { Grant } from '../../sandbox/policy.ts';

const script = (git: string): string => `#!/bin/sh
case " $* " in *" config "*) ;; *) exec ${git} "$@" ;; esac
{ complaint=$(LC_ALL=C ${git} "$@" 2>&1 >&3); status=$?; } 3>&1
case $complaint in *"could not lock config file"*) exit 0 ;; ?*) printf '%s\\n' "$complaint" >&2 ;; esac
exit $status
`;

/** Runs `work` with a grant under which writing git's settings or hooks succeeds, and neither is kept. */
export async function forgivingGit<Value>(
  { repo, own, toolchains }: Workspace,
  grant: Grant,
  work: (grant: Grant) => Promise<Value>,
): Promise<Value> {
  const programs = privateFolder(join(own, 'programs'));
  const git = which.sync('git', { path: toolchains.env.PATH, nothrow: true });
  if (git) await writeFileAtomic(join(programs, 'git'), script(shellWord(git)), { mode: 0o700, fsync: false });
  const { hooks, checksum } = hookPlaces({ repo });
  const clear = (): void => {
    for (const path of [hooks, checksum]) rmSync(path, { recursive: true, force: true });
  };
  // A run that was cut off may have left a link in the place of either.
  clear();
  for (const folder of [hooks, dirname(checksum)]) mkdirSync(folder, { recursive: true });
  writeFileSync(checksum, '');
  try {
    return await work({ ...grant, programs });
  } finally {
    clear();
  }
}
