// The task runners: what each calls its tasks, and the commands that a task stands for.
import { firstText, manifestOf, type Texts } from '../project.ts';

/** Each task's commands, in order. A task that it depends on is there as the command that runs it. */
export type Tasks = Map<string, string[]>;

export interface TaskRunner {
  /** Matches a command that runs tasks, and captures what follows the runner's own words. */
  command: RegExp;
  files: string[];
  tasks(project: Texts): Tasks;
}

const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const JUSTFILES = ['justfile', 'Justfile', '.justfile'];
const DENO_FILES = ['deno.json', 'deno.jsonc'];

const entriesOf = (value: unknown): [string, unknown][] => Object.entries(Object(value));
const strings = (value: unknown): string[] => [value].flat().filter((one) => typeof one === 'string');
const joined = (text: string): string => text.replace(/\r/g, '').replace(/\\\n\s*/g, ' ');

function packageScripts(project: Texts): Tasks {
  const scripts = new Map(entriesOf(manifestOf(project, 'package.json').scripts));
  const around = (name: string): string[] =>
    [`pre${name}`, name, `post${name}`].flatMap((n) => strings(scripts.get(n)));
  return new Map([...scripts.keys()].map((name) => [name, around(name)]));
}

function denoTasks(project: Texts): Tasks {
  const commandsOf = (task: unknown): string[] => {
    const { command = task, dependencies } = Object(task);
    return [...strings(dependencies).map((name) => `deno task ${name}`), ...strings(command)];
  };
  const tasks = DENO_FILES.flatMap((file) => entriesOf(manifestOf(project, file).tasks));
  return new Map(tasks.map(([name, task]) => [name, commandsOf(task)]));
}

function composerScripts(project: Texts): Tasks {
  const spelledOut = (line: string): string => line.replace(/^@(php|composer) /, '$1 ').replace(/^@/, 'composer ');
  const scripts = entriesOf(manifestOf(project, 'composer.json').scripts);
  return new Map(scripts.map(([name, script]) => [name, strings(script).map(spelledOut)]));
}

/** Make and just both write `name: needs` above indented commands. */
function recipes(source: string, runner: string): Tasks {
  const text = joined(source);
  const variables = new Map(
    [...text.matchAll(/^(\w+)[ \t]*[:?]?=[ \t]*(.*)/gm)].map(([, name, value]) => [name, value]),
  );
  const filled = text.replace(/\$[({](\w+)[)}]|\{\{ *(\w+) *\}\}/g, (whole, one, other) =>
    one === 'MAKE' ? 'make' : (variables.get(one ?? other) ?? whole),
  );
  const tasks: Tasks = new Map();
  for (const [, names = '', rest = '', body = ''] of filled.matchAll(
    /^@?(\w[\w./ -]*)::?(?![:=])(.*)((?:\n(?:[ \t].*|#.*|if.*|else.*|endif.*|(?=\n)))*)/gm,
  )) {
    const [needs = '', ...inline] = rest.replace(/#.*/, '').split(';');
    const commands = [...inline, ...body.split('\n').filter((line) => /^\s/.test(line))];
    const all = [
      ...(needs.match(/[\w./-]+/g) ?? []).map((name) => `${runner} ${name}`),
      ...commands.map((line) => line.replace(/^[\s@+-]+/, '')),
    ];
    for (const name of names.trim().split(/ +/)) tasks.set(name, [...(tasks.get(name) ?? []), ...all]);
  }
  return tasks;
}

function toxEnvironments(project: Texts): Tasks {
  const sections = joined(project.text('tox.ini')).matchAll(/^\[testenv:([\w-]+)\]((?:\n(?!\[).*)*)/gm);
  const commandsIn = (section: string): string[] =>
    [...section.matchAll(/^commands(?:_pre|_post)? *=(.*(?:\n[ \t].*)*)/gm)]
      .flatMap(([, list = '']) => list.split('\n'))
      .map((line) => line.replace(/\{posargs:?([^}]*)\}/g, '$1').trim())
      .filter(Boolean);
  return new Map([...sections].map(([, name = '', section = '']) => [name, commandsIn(section)]));
}

export const TASK_RUNNERS = {
  node: {
    command:
      /^(?:corepack )?(?:(?:npm|pnpm|yarn)(?: -\S+)*(?: run(?:-script)?)?|bun(?: run|(?! test))|node --run|run-[sp]|npm-run-all2?) (.*)/,
    files: ['package.json'],
    tasks: packageScripts,
  },
  deno: { command: /^deno task (.*)/, files: DENO_FILES, tasks: denoTasks },
  composer: { command: /^composer(?: run(?:-script)?)? (.*)/, files: ['composer.json'], tasks: composerScripts },
  make: {
    command: /^make(?!.* -C) (.*)/,
    files: MAKEFILES,
    tasks: (project) => recipes(firstText(project, MAKEFILES), 'make'),
  },
  just: { command: /^just (.*)/, files: JUSTFILES, tasks: (project) => recipes(firstText(project, JUSTFILES), 'just') },
  tox: { command: /^tox (?:run )?-e ?(.*)/, files: ['tox.ini'], tasks: toxEnvironments },
} satisfies Record<string, TaskRunner>;

/** What `make` alone builds, as far as the Makefile can be read. */
export const firstMakeTarget = (project: Texts): string | undefined => [...TASK_RUNNERS.make.tasks(project).keys()][0];

/** Task names that sound like a check, with those that may run the others last. */
const CHECK_NAMES = [
  /^(lint|eslint|stylelint|vet|clippy|cs|phpcs|style)$/,
  /^(type-?checks?|types|typing|tsc|mypy|phpstan|analy[sz]e)$/,
  /^((format|fmt|prettier|lint|types?|cs)[:_-]check|(check|test)[:_-](format(ting)?|fmt|lint|types?|style))$/,
  /^lint[:_-](?!.*(fix|write|watch|staged))[\w-]+$/,
  /^(format|fmt|prettier)$/,
  /^build$/,
  /^check$/,
];

/** The tasks that may be checks, each as a command that starts with `run`. */
export function tasksAsChecks(runner: TaskRunner, project: Texts, run: string): Record<string, string> {
  const names = [...runner.tasks(project).keys()];
  const likely = CHECK_NAMES.flatMap((pattern) => names.filter((name) => pattern.test(name)));
  return Object.fromEntries(likely.map((name) => [name, `${run} ${name}`]));
}
