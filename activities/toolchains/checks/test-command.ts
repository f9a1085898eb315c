// Which files a test command runs, by name or through the tasks and scripts that it calls.
import { posix } from 'node:path';
import { unfolded } from '../detection/unfolding.ts';
import { textsOnDisk } from '../project.ts';

/** Of a script or a tool's settings. Any other file that a command names is more likely what it tests. */
const EXTENSION = /^$|^\.(sh|bash|bats|py|rb|pl|[cm]?[jt]s|jsonc?|ya?ml|toml|ini|cfg|xml)$/;

export function pathsRunBy(command: string, repo: string): Set<string> {
  const paths = unfolded(command, textsOnDisk(repo)).flatMap(({ command, folder }) =>
    command.split(/[\s<>()'"=]+/).map((word) => posix.join(folder, word)),
  );
  return new Set(paths.filter((path) => EXTENSION.test(posix.extname(path))));
}
