// Where teams keep their commit hooks, and the command that runs each.
import { posix } from 'node:path';
import { shellWord } from '../../base/text/prose.ts';
import { firstText, inFolder, manifestOf, type Project } from '../project.ts';
import { HOOK_NAMES, type HookName, type OwnHooks, type OwnScript, type Sibling } from './own-hooks.ts';

export interface Hook {
  name: HookName;
  /** Run in `folder`, with git's arguments for the hook in "$@". */
  command: string;
  folder: string;
  /** The repository's scripts that it is made of. */
  files: string[];
  /** Its text, if it is the checkout's own and in no commit. */
  script?: string;
  /** The file of the repository's that the checkout's own hook is a link to. It is run in place of `script`. */
  link?: string;
  siblings?: Sibling[];
}

export const HOOK_SETTINGS =
  /(^|\/)(\.husky\/|\.?lefthook|\.pre-commit-config\.|\.?simple-git-hooks\.|\.(lintstaged|commitlint)rc|(lint-staged|commitlint)\.config\.|\.?nano-staged\.|\.gitlint$)/;

interface Found {
  command: string;
  /** The text that says what it runs. */
  source: string;
  file?: string;
}
type Manager = (project: Project, name: HookName, own: OwnHooks) => Found | undefined;

const husky: Manager = (project, name) => {
  const file = `.husky/${name}`;
  // Hooks written for husky 8 begin by reading a file that its installer makes.
  const prepare = 'mkdir -p .husky/_ && : > .husky/_/husky.sh && echo "*" > .husky/_/.gitignore';
  // They run from the top of the repository, wherever they are kept.
  const command = `${prepare} && cd "./$(git rev-parse --show-cdup)" && sh -e "$OLDPWD/${file}" "$@"`;
  return project.has(file) ? { command, source: project.text(file), file } : undefined;
};

const hooksFolder: Manager = (project, name, own) => {
  const configured = /core\.hooksPath[ =]+([\w./-]+)/i.exec(
    project.text('package.json') + project.text('Makefile'),
  )?.[1];
  const folders = [own.folder, configured, '.githooks', '.git-hooks', 'githooks'];
  const file = folders.flatMap((folder) => (folder ? posix.join(folder, name) : [])).find(project.has);
  const path = shellWord(`./${file}`);
  return file ? { command: `chmod +x ${path} && ${path} "$@"`, source: project.text(file), file } : undefined;
};

const lefthook: Manager = (project, name) => {
  const source = firstText(project, [
    'lefthook.yml',
    'lefthook.yaml',
    '.lefthook.yml',
    '.lefthook.yaml',
    'lefthook.toml',
  ]);
  return new RegExp(`^\\[*${name}\\b`, 'm').test(source) ? { command: `lefthook run ${name} "$@"`, source } : undefined;
};

/** simple-git-hooks, and husky before version 5. */
const inManifest: Manager = (project, name) => {
  const manifest = manifestOf(project, 'package.json');
  const files = ['.simple-git-hooks.json', 'simple-git-hooks.json'].map((file) => manifestOf(project, file));
  const tables = [...files, manifest['simple-git-hooks'], Object(manifest.husky).hooks];
  const source = tables.map((table) => Object(table)[name]).find((command) => typeof command === 'string');
  return source ? { command: `HUSKY_GIT_PARAMS="$*" sh -c ${shellWord(source)} ${name} "$@"`, source } : undefined;
};

const preCommit: Manager = (project, name) => {
  const source = project.text('.pre-commit-config.yaml');
  if (!source || (name === 'commit-msg' && !source.includes(name))) return undefined;
  // Hooks from other repositories must be downloaded. With none but those, the failure says so.
  const [head = '', ...repos] = source.split(/^(?=[ \t]*-\s+repo:)/m);
  const local = repos.filter((repo) => /^\s*-\s+repo: *["']?local\b/.test(repo));
  const config = local.length ? head + local.join('') : source;
  const stage = name === 'commit-msg' ? ' --hook-stage commit-msg --commit-msg-filename "$1"' : '';
  const command = `printf %s ${shellWord(config)} > "$TMPDIR/pre-commit.yaml" && pre-commit run --config "$TMPDIR/pre-commit.yaml"${stage}`;
  return { command, source };
};

const MANAGERS = [husky, hooksFolder, lefthook, inManifest, preCommit];

/** git runs one hook of a name, so the first that is found stands. `appFolder` may have the hooks' manager. */
export function hooksOf(repository: Project, appFolder: string, own: OwnHooks): Hook[] {
  return HOOK_NAMES.flatMap((name): Hook[] => {
    for (const folder of new Set(['', appFolder])) {
      const project = inFolder(repository, folder);
      const found = MANAGERS.map((manager) => manager(project, name, own)).find(Boolean);
      if (!found) continue;
      const files = [found.file ?? [], scriptsNamedIn(found.source, project)]
        .flat()
        .map((path) => posix.join(folder, path));
      return [{ name, command: found.command, folder, files }];
    }
    const script = own.scripts[name];
    return script ? [ownHook(repository, name, script)] : [];
  });
}

function ownHook(repository: Project, name: HookName, own: OwnScript): Hook {
  const committed = (link: string | undefined): string | undefined => (link && repository.has(link) ? link : undefined);
  const link = committed(own.link);
  const siblings = own.siblings.map((sibling) => ({ ...sibling, link: committed(sibling.link) }));
  const files = [{ text: own.text, link }, ...siblings].flatMap(({ text = '', link }) => [
    ...(link ? [link] : []),
    ...scriptsNamedIn(text, repository),
  ]);
  return { name, command: `.git/hooks/${name} "$@"`, folder: '', files, script: own.text, link, siblings };
}

/** Other files that a hook names are more likely what it checks. */
const scriptsNamedIn = (source: string, project: Project): string[] =>
  (source.match(/[\w./-]+/g) ?? [])
    .map((word) => posix.normalize(word))
    .filter((path) => project.has(path) && /\.sh$|hook|commit|^(scripts?|bin|tools)\//i.test(path));
