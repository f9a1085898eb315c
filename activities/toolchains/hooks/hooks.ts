// Runs the team's commit hooks on a step's change: in the sandbox, and in a scratch repository that they may write to.
import { posix } from 'node:path';
import { lines, shellWord, tail } from '../../base/text/prose.ts';
import { fields, objectGit, workspaceGit } from '../../git/git.ts';
import { ignoredIn, ignoreLineFor } from '../../git/work-tree.ts';
import { readOwn, type Workspace, writeOwn } from '../../git/workspace.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { type CheckRun, runCheck } from '../checks/running.ts';
import { readCommit } from '../detection/commit-files.ts';
import { manifestOf, textsOnDisk } from '../project.ts';
import type { Launch } from '../survey.ts';
import { HOOK_SETTINGS, type Hook, hooksOf } from './managers.ts';
import { checkoutsHooks, type Sibling } from './own-hooks.ts';

const MANIFEST_SETTINGS = ['lint-staged', 'nano-staged', 'commitlint'];
const HARMLESS = 'placeholder';
const MOST_ADDED = 50;
const NO_FILE = /No such file|not found|cannot (open|find|load)/i;

/** Notes the hooks of the base commit, and of the user's checkout, where no sandbox can change them. */
export async function findHooks(workspace: Workspace, { base, folder = '', checksOff = [] }: Launch): Promise<void> {
  const own = await checkoutsHooks(workspace.checkouts[0]);
  const hooks = await readCommit(objectGit(workspace), base, (project) => hooksOf(project, folder, own));
  await writeOwn(
    workspace,
    'hooks',
    hooks.filter(({ name }) => !checksOff.includes(name)),
  );
}

const hooksIn = (tree: Workspace): Hook[] => readOwn(tree, 'hooks') ?? [];

export const hasHooks = (tree: Workspace): boolean => hooksIn(tree).length > 0;

/** The change is staged in the tree's index, and HEAD is its parent. The sandbox is left open. */
export const runHooks = (
  sandbox: Sandbox,
  tree: Workspace,
  launch: Launch,
  message: string,
  minutes: number,
): Promise<CheckRun[]> => runInCopy(sandbox, tree, launch, { hooks: hooksIn(tree), message, added: {} }, minutes);

/**
 * How the pre-commit hook does on a checkout of the parent of what `work` has staged. It may object to having nothing
 * to look at, so it has failed all along only if it also fails on changes that hold nothing to complain of.
 */
export async function preCommitBefore(
  sandbox: Sandbox,
  parent: Workspace,
  work: Workspace,
  launch: Launch,
  minutes: number,
): Promise<CheckRun | undefined> {
  const hooks = hooksIn(parent).filter(({ name }) => name === 'pre-commit');
  const changed = fields(await workspaceGit(work)(['diff-index', '--cached', '-z', '--name-only', 'HEAD']));
  const alike = changed.map((path) => [posix.join(posix.dirname(path), `${HARMLESS}${posix.extname(path)}`), '']);
  const changes = [{}, Object.fromEntries(alike), { [`${HARMLESS}.txt`]: 'Text\n' }];
  let run: CheckRun | undefined;
  for (const added of changes) {
    [run] = await runInCopy(sandbox, parent, launch, { hooks, message: '', added }, minutes);
    if (run?.passed || run?.cause) break;
  }
  return run;
}

interface Attempt {
  hooks: Hook[];
  message: string;
  /** Files to stage in the copy alone, by path. */
  added: Record<string, string>;
}

async function runInCopy(
  sandbox: Sandbox,
  tree: Workspace,
  launch: Launch,
  attempt: Attempt,
  minutes: number,
): Promise<CheckRun[]> {
  const { hooks, message } = attempt;
  if (!hooks.length) return [];
  const scratch = `${tree.temp}/hooks`;
  const copied = await sandbox.bash(await copyScript(tree, scratch, launch, attempt), minutes * 60);
  const unmade = copied.error ? `The hooks' repository could not be made. ${tail(copied.text, 1000)}` : undefined;
  const runs: CheckRun[] = [];
  for (const hook of hooks) {
    const command = unmade ? `printf '%s\\n' ${shellWord(unmade)}; exit 1` : hookScript(hook, scratch, message);
    const run = await runCheck(sandbox, tree, { name: hook.name, command }, minutes);
    const cause = unmade ?? lackOf(hook, run) ?? run.cause;
    // A hook stops at its first complaint, so what it lists is never known to be all.
    runs.push({ ...run, cause, failures: undefined, output: run.output.replaceAll(`${scratch}/`, '') });
  }
  await sandbox.bash(`rm -rf ${shellWord(scratch)}`, minutes * 60);
  return runs;
}

/** A failure for want of a file that was not copied is no complaint. */
function lackOf({ siblings = [] }: Hook, { passed, output }: CheckRun): string | undefined {
  const missed = output.split('\n').flatMap((line) => (NO_FILE.test(line) && line.match(/[\w./-]+/g)) || []);
  const isMissed = (path: string): boolean => missed.some((word) => `/${word}`.endsWith(`/${path}`));
  const lacked = siblings.find(({ path, text, link }) => text === undefined && !link && isMissed(path));
  if (passed || !lacked) return undefined;
  return `It needs ${lacked.path} from your hooks' folder, which is private, binary or too large to copy. Run the hook yourself before you merge.`;
}

const write = (path: string, text: string): string =>
  `mkdir -p ${shellWord(posix.dirname(path))} && rm -f ${shellWord(path)} && printf %s ${shellWord(text)} > ${shellWord(path)}`;

const hookScript = ({ name, folder, command }: Hook, scratch: string, message: string): string =>
  lines(
    `cd ${shellWord(scratch)} || exit`,
    write('.git/COMMIT_EDITMSG', `${message}\n`),
    `set -- ${name === 'commit-msg' ? '"$PWD/.git/COMMIT_EDITMSG"' : ''}`,
    // git tells its hooks who the author is.
    'export GIT_AUTHOR_NAME="$(git config author.name || git config user.name)"',
    'export GIT_AUTHOR_EMAIL="$(git config author.email || git config user.email)"',
    `cd ${shellWord(`./${folder}`)} && export PATH="$PWD/node_modules/.bin:$PATH"`,
    command,
  );

/** Makes a repository with the same HEAD and index, which borrows the tree's objects and what set-up installed. */
async function copyScript(
  tree: Workspace,
  scratch: string,
  { base }: Launch,
  { hooks, added }: Attempt,
): Promise<string> {
  const git = workspaceGit(tree);
  const [ignored, changed] = await Promise.all([
    ignoredIn(git),
    git(['diff-index', '--cached', '-z', '--name-only', '--no-renames', base]).then(fields),
  ]);
  const isOfHooks = (path: string): boolean =>
    HOOK_SETTINGS.test(path) || hooks.some(({ files }) => files.includes(path));
  const borrowed = ignored.map((path) => path.replace(/\/$/, '')).filter((path) => !isOfHooks(path));
  const repo = shellWord(tree.repo);
  const manifests = await withBaseSettings(tree, base, changed);
  return lines(
    `set -e; rm -rf ${shellWord(scratch)}; mkdir ${shellWord(scratch)}; cd ${shellWord(scratch)}`,
    `git init -q --template= --object-format="$(git -C ${repo} rev-parse --show-object-format)"`,
    `echo ${repo}/.git/objects > .git/objects/info/alternates`,
    `test ! -f ${repo}/.git/shallow || cp ${repo}/.git/shallow .git`,
    ...identityOf(tree),
    `git symbolic-ref HEAD "$(git -C ${repo} symbolic-ref -q HEAD || echo refs/heads/bishop/step)"`,
    `git update-ref HEAD "$(git -C ${repo} rev-parse HEAD)"`,
    `git -C ${repo} ls-files -z --stage | git update-index -z --index-info`,
    // What the mission did to the hooks and their settings is undone.
    ...changed.filter(isOfHooks).map((path) => `git --literal-pathspecs reset -q ${base} -- ${shellWord(path)}`),
    ...Object.entries(added).slice(0, MOST_ADDED).map(stage),
    'git checkout-index --all --index',
    ...manifests.map(([path, text]) => `${write(path, text)} && git add -- ${shellWord(path)}`),
    write('.git/info/exclude', lines(...borrowed.map(ignoreLineFor))),
    ...borrowed.map((path) => `ln -s ${repo}/${shellWord(path)} ./${shellWord(path)} 2>/dev/null || true`),
    ...borrowSubmodules(tree),
    'mkdir -p .git/hooks',
    ...hooks.flatMap(({ siblings = [] }) => siblings).map(install),
    ...hooks.map(({ name, script, link }) => install({ path: name, text: script, link, executable: true })),
  );
}

/** git refuses a path that leads through a file, and then it is left out. */
const stage = ([path, text]: [string, string]): string =>
  `git update-index --add --cacheinfo 100644 "$(printf %s ${shellWord(text)} | git hash-object -w --stdin)" ${shellWord(path)} || true`;

/** Puts a file of the checkout's hooks where git keeps it. */
function install({ path, text, link, executable }: Sibling): string {
  const file = `.git/hooks/${path}`;
  const [folder, word] = [shellWord(posix.dirname(file)), shellWord(file)];
  if (link) return `mkdir -p ${folder} && ln -sf "$PWD"/${shellWord(link)} ${word}`;
  return text === undefined ? '' : lines(write(file, text), executable && `chmod +x ${word}`);
}

/** The names and addresses that the commit will have, and nothing about signing. */
const identityOf = ({ commitConfig }: Workspace): string[] =>
  commitConfig.flatMap((setting) => {
    const [, name, value = ''] = /^((?:user|author|committer)\.(?:name|email))=(.*)/s.exec(setting) ?? [];
    return name ? `git config -- ${name} ${shellWord(value)}` : [];
  });

/** Each is a folder of links, since git would take a link in its place for a change. Nested ones come with it. */
function borrowSubmodules({ repo, submodules }: Workspace): string[] {
  const outermost = submodules.filter((path) => !submodules.some((other) => path.startsWith(`${other}/`)));
  return outermost.map((path) => {
    const [from, to] = [shellWord(`${repo}/${path}`), shellWord(`./${path}`)];
    return lines(
      `if test -e ${from}/.git && test -d ${to}; then`,
      `find ${from} -mindepth 1 -maxdepth 1 ! -name .git -exec ln -s {} ${to} \\;`,
      `echo "gitdir: $(git -C ${from} rev-parse --absolute-git-dir)" > ${to}/.git`,
      `git config --add submodule.active ${shellWord(`:(literal)${path}`)}`,
      'fi',
    );
  });
}

/** Each package.json in which the hooks' settings were changed, with those of the base put back. */
function withBaseSettings(tree: Workspace, base: string, changed: string[]): Promise<[string, string][]> {
  const paths = changed.filter((path) => posix.basename(path) === 'package.json');
  if (!paths.length) return Promise.resolve([]);
  return readCommit(objectGit(tree), base, (project) =>
    paths.flatMap((path): [string, string][] => {
      const [before, now] = [manifestOf(project, path), manifestOf(textsOnDisk(tree.repo), path)];
      const restored = { ...now, ...Object.fromEntries(MANIFEST_SETTINGS.map((key) => [key, before[key]])) };
      return JSON.stringify(restored) === JSON.stringify(now) ? [] : [[path, `${JSON.stringify(restored, null, 2)}\n`]];
    }),
  );
}
