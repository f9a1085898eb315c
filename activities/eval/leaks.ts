// A later release of a project may be installed on the machine, or by its own set-up, since its tools may depend on it.
import { basename } from 'node:path';
import { shellWord } from '../base/text/prose.ts';
import { changedPaths } from '../git/files.ts';
import { objectGit } from '../git/git.ts';
import { runOnce, Sandbox } from '../sandbox/sandbox.ts';
import { systemPaths } from '../sandbox/system.ts';
import { codingGrant } from '../toolchains/grants.ts';
import type { Exam } from './exam.ts';
import { belongsToTests } from './sittings.ts';

/** A shorter line could be anybody's. */
const LINE = { shortest: 30, longest: 500 };
const LINES_SOUGHT = 10;
const SYSTEM_LIBRARIES = /\/(lib\w*|share|include|gems)$/;

/** A file that a trial could read, named like one that the commit changed, that has one of the commit's new lines. */
export async function installedCopyOfFix({
  owner,
  copy,
  workspace,
  launch,
  subject,
}: Exam): Promise<string | undefined> {
  const git = objectGit(copy);
  const { parent, commit } = subject;
  const changed = await changedPaths(git, parent, commit);
  const code = changed.filter((path) => !belongsToTests(path) && !/\.(json|lock|toml|ya?ml)$/.test(path));
  if (!code.length) return undefined;

  const patch = await git(['--literal-pathspecs', 'diff-tree', '-r', '--unified=0', parent, commit, '--', ...code]);
  const longest = (patch.match(/(?<=^\+)(?!\+\+ ).*/gm) ?? [])
    .map((line) => line.trim())
    .filter(({ length }) => length >= LINE.shortest && length <= LINE.longest)
    .sort((a, b) => b.length - a.length);
  const sought: string[] = [];
  for (const line of longest.slice(0, LINES_SOUGHT))
    if (!(await git(['grep', '-lF', '-e', line, parent], { alsoFine: 1 }))) sought.push('-e', line);
  if (!sought.length) return undefined;

  const libraries = systemPaths().filter((path) => SYSTEM_LIBRARIES.test(path));
  const places = ['.', workspace.home, ...new Set([...libraries, ...workspace.toolchains.readable])];
  const grep = ['grep', '-rlsF', ...code.map((path) => `--include=${basename(path)}`), ...sought, ...places];
  const sandbox = new Sandbox(workspace, codingGrant(owner, workspace), owner);
  const command = `${grep.map(shellWord).join(' ')} | grep -m1 .`;
  const { passed, output } = await runOnce(sandbox, command, launch.limits.commandMinutes);
  return passed ? output.split('\n')[0] : undefined;
}
