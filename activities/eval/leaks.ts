// A project's own tools may depend on the project, and set-up then installs a later release of it beside the code.
import { basename } from 'node:path';
import { shellWord } from '../base/text/prose.ts';
import { changedPaths } from '../git/files.ts';
import { objectGit } from '../git/git.ts';
import { runOnce, Sandbox } from '../sandbox/sandbox.ts';
import { codingGrant } from '../toolchains/grants.ts';
import { isTestFile } from '../toolchains/test-changes.ts';
import type { Exam } from './exam.ts';

/** A shorter line could be anybody's. */
const LINE = { shortest: 30, longest: 500 };
const LINES_SOUGHT = 10;

/** A file in the parent's workspace, named like one that the commit changed, that has one of the commit's new lines. */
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
  const code = changed.filter((path) => !isTestFile(path) && !/\.(json|lock|toml|ya?ml)$/.test(path));
  if (!launch.setup || !code.length) return undefined;

  const patch = await git(['--literal-pathspecs', 'diff-tree', '-r', '--unified=0', parent, commit, '--', ...code]);
  const longest = (patch.match(/(?<=^\+)(?!\+\+ ).*/gm) ?? [])
    .map((line) => line.trim())
    .filter(({ length }) => length >= LINE.shortest && length <= LINE.longest)
    .sort((a, b) => b.length - a.length);
  const sought: string[] = [];
  for (const line of longest.slice(0, LINES_SOUGHT))
    if (!(await git(['grep', '-lF', '-e', line, parent], { alsoFine: 1 }))) sought.push('-e', line);
  if (!sought.length) return undefined;

  const grep = ['grep', '-rlsF', ...code.map((path) => `--include=${basename(path)}`), ...sought, '.', workspace.home];
  const sandbox = new Sandbox(workspace, codingGrant(owner, workspace), owner);
  const command = `${grep.map(shellWord).join(' ')} | grep -m1 .`;
  const { passed, output } = await runOnce(sandbox, command, launch.limits.commandMinutes);
  return passed ? output.split('\n')[0] : undefined;
}
