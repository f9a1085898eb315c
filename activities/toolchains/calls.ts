// What a command comes down to, once the scripts and tasks that it calls are followed.
import { posix } from 'node:path';
import type { Texts } from './project.ts';
import { TASK_RUNNERS } from './tasks.ts';

const PARTS = /(?:"(?:\\.|[^"\\])*"|'[^']*'|[<>]&|&>|[^;&|\n])+/g;
/** Variables, and programs that only start the next word. */
const PREAMBLE =
  /^(?:[({!\s]+|\w+=(?:"[^"]*"|'[^']*'|\S*)\s+|(?:then|else|do|if|exec|env|cross-env|npx|bunx|(?:npm|pnpm|yarn|bundle) exec|(?:uv|poetry) run)\s+(?:-\S*\s+)*)+/;
const NO_WORK = /^(#|$|(echo|printf|set|export|exit|true|fi|done|esac|[:})])(\s|$)|\w+=\S*$)/;
const SHELL_SCRIPT = /^(?:(?:ba)?sh (?:-\w+ )*)?([\w./-]+)/;
const RUNS_SEVERAL = /^(run-[sp]|npm-run-all|make|just|tox)/;

/** A plain command, and the folder that it runs in. */
export interface Call {
  command: string;
  folder: string;
}

export const commandsRunBy = (command: string, project: Texts): string[] =>
  callsOf(command, project).map((call) => call.command);

/** The plain commands that a command runs, in order. */
export function callsOf(command: string, project: Texts): Call[] {
  const followed = new Set<string>();
  const isNew = (key: string): boolean => !followed.has(key) && !!followed.add(key);

  function follow(script: string, start: string): Call[] {
    let folder = start;
    const here: Texts = { text: (name) => project.text(posix.join(folder, name)) };
    const parts =
      script
        .replace(/^\s*#.*/gm, '')
        .replace(/\\\r?\n/g, ' ')
        .match(PARTS) ?? [];
    return parts.flatMap((written) => {
      const part = written.replace(PREAMBLE, '').replace(/\s+/g, ' ').trim();
      if (part.startsWith('cd ')) folder = posix.join(folder, part.slice(3).replace(/["']/g, ''));
      if (NO_WORK.test(part) || part.startsWith('cd ')) return [];
      const called = calledBy(part, here);
      if (!called) return [{ command: part, folder }];
      return isNew(`${folder} ${part}`) ? called.flatMap((inner) => follow(inner, folder)) : [];
    });
  }
  return follow(command, '.');
}

/** The commands of the tasks or the shell script that a command names, if it does. */
function calledBy(command: string, project: Texts): string[] | undefined {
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
      const pattern = new RegExp(`^${name.replace(/[^\w*]/g, '\\$&').replace(/\*+/g, '.*')}$`);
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
