// The released version as its users have it: from this repository's history, with the packages that it had then.

import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { inCache } from '../../workers/programs.ts';
import { PROJECT } from './site.ts';

const RELEASE = '3d54418';

/** The path of its command. It is built once, and kept beside the programs that the tests have fetched. */
export async function releasedCommand() {
  const folder = inCache(`release-${RELEASE}`);
  if (!existsSync(folder)) {
    const draft = `${folder}-draft`;
    rmSync(draft, { recursive: true, force: true });
    mkdirSync(draft, { recursive: true });
    await execa('git', ['archive', RELEASE], { cwd: PROJECT, encoding: 'buffer' }).pipe('tar', ['-x', '-C', draft]);
    await execa('npm', ['ci', '--prefer-offline', '--ignore-scripts', '--no-audit'], { cwd: draft });
    await execa('npm', ['run', 'build'], { cwd: draft });
    renameSync(draft, folder);
  }
  return join(folder, 'dist/bishop.js');
}
