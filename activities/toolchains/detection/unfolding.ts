// What a command comes down to, once the scripts and tasks that it calls are followed.
import { posix } from 'node:path';
import type { Texts } from '../project.ts';
import { firstMakeTarget, TASK_RUNNERS } from './tasks.ts';

/** A parenthesis, or what lies between two operators. Quotes, escapes, globs and a `$(NAME)` stay whole. */
const TOKENS = /[()]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|\$\([^();&|\n]*\)|[!+@*?]\([^()\s]*\)|[<>]&|&>|[^;&|()\n])+/g;
/** Variables, and programs that only start the next word. */
const PREAMBLE =
  /^(?:[{!\s]+|(?:nyc|c8) (?:-\S* )*(?=(?:npm|pnpm|yarn) )|\w+=(?:"[^"]*"|'[^']*'|\S*)\s+|(?:then|else|do|if|exec|env|cross-env|npx|bunx|(?:npm|pnpm|yarn|bundle) exec|(?:uv|poetry) run)\s+(?:-\S*\s+)*)+/;
const NO_WORK = /^(#|$|(echo|printf|set|export|exit|true|fi|done|esac|[:}])(\s|$)|\w+=\S*$)/;
const SHELL_SCRIPT = /^(?:(?:ba)?sh (?:-\w+ )*)?([\w./-]+)/;
const RUNS_SEVERAL = /^(run-[sp]|npm-run-all|make|just|tox)/;

/** A command with no operator in it, and the folder that it runs in. */
export interface PlainCommand {
  command: string;
  folder: string;
  /** It names a task or a script, whose commands come next. */
  isFollowed: boolean;
}

/** The plain commands that do a command's work, in order. */
export const commandsRunBy = (command: string, project: Texts): string[] =>
  unfolded(command, project).flatMap((plain) => (plain.isFollowed ? [] : plain.command));

export function unfolded(command: string, project: Texts): PlainCommand[] {
  const seen = new Set<string>();

  function follow(script: string, start: string): PlainCommand[] {
    return partsOf(script, start).flatMap(({ command, folder }) => {
      const called = calledBy(command, { text: (name) => project.text(posix.join(folder, name)) });
      const plain = { command, folder, isFollowed: !!called };
      if (!called || seen.has(`${folder} ${command}`)) return [plain];
      seen.add(`${folder} ${command}`);
      return [plain, ...called.flatMap((inner) => follow(inner, folder))];
    });
  }
  return follow(command, '.');
}

/** The commands of one script. A `cd` lasts until the parenthesis that it stands in closes. */
function partsOf(script: string, start: string): Pick<PlainCommand, 'command' | 'folder'>[] {
  const text = script.replace(/^\s*#.*/gm, '').replace(/\\\r?\n/g, ' ');
  const parts = [];
  const outside: string[] = [];
  let folder = start;
  for (const token of text.match(TOKENS) ?? []) {
    const command = token.replace(PREAMBLE, '').replace(/\s+/g, ' ').trim();
    if (token === '(') outside.push(folder);
    else if (token === ')') folder = outside.pop() ?? folder;
    else if (command.startsWith('cd ')) folder = posix.join(folder, command.slice(3).replace(/["']/g, ''));
    else if (!NO_WORK.test(command)) parts.push({ command, folder });
  }
  return parts;
}

/** The commands of the tasks or the shell script that a command names, if it does. */
function calledBy(command: string, project: Texts): string[] | undefined {
  if (command === 'make') {
    const first = firstMakeTarget(project);
    return first ? [`make ${first}`] : undefined;
  }
  if (command.startsWith('concurrently '))
    return [...command.matchAll(/"([^"]+)"|'([^']+)'|(\w+:\S+)/g)].map(([, ...forms]) =>
      forms.join('').replace(/^(npm|pnpm|yarn|bun):/, 'run-s '),
    );
  for (const runner of Object.values(TASK_RUNNERS)) {
    const words = runner.command.exec(command)?.[1]?.replace(/["']/g, '').split(/[ ,]/);
    if (!words) continue;
    const tasks = runner.tasks(project);
    const names = words.filter((word) => !word.startsWith('-'));
    const several = RUNS_SEVERAL.test(command);
    const called = (several ? names : names.slice(0, 1)).flatMap((name) => {
      const pattern = new RegExp(`^${name.split(/\*+/).map(RegExp.escape).join('.*')}$`);
      return [...tasks].filter(([task]) => pattern.test(task)).map(([, commands]) => commands);
    });
    // Such as `npm run lint -- --fix`.
    const passedOn = several
      ? ''
      : words
          .slice(words.indexOf(names[0] ?? '') + 1)
          .filter((word) => word !== '--')
          .join(' ');
    if (called.length) return called.flat().map((one) => `${one} ${passedOn}`);
    // A file that make is asked for, which no recipe names.
    if (command.startsWith('make ') && names.every((name) => /[./]/.test(name))) return [];
  }
  const path = SHELL_SCRIPT.exec(command)?.[1] ?? '';
  const text = /\/|\.sh$/.test(path) ? project.text(path) : '';
  return text && (path.endsWith('.sh') || /^#!.*\b(ba|z|da)?sh\b/.test(text)) ? [text] : undefined;
}
