// The `bishop` command. Each command's code is loaded only when it runs, which keeps the short ones quick.
import { CommanderError, InvalidArgumentError, program } from 'commander';
import { InputError, messageOf } from '../activities/base/errors.ts';
import { version } from '../activities/base/settings/home.ts';
import { plain } from '../activities/base/text/prose.ts';
import { does, each, number, parseDollars, roleModel } from './commands/defining.ts';
import { defineLearningCommands } from './commands/learning.ts';
import { EXIT, toJson } from './commands/session.ts';
import { examples, overview } from './help.ts';

const runs = () => import('./commands/run.ts');
const missions = () => import('./commands/missions.ts');
const shipping = () => import('./commands/shipping.ts');
const record = () => import('./commands/record.ts');
const processes = () => import('./commands/processes.ts');

function namedCommand(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, command = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as NAME=COMMAND, such as lint="npm run lint".');
  return { ...earlier, [name]: command };
}

program
  .name('bishop')
  .description('Hand a coding job to a crew of models, and review a branch in the morning.')
  .version(version())
  .option('--json', 'print one JSON value, and nothing else, on standard output')
  .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
  .configureOutput({ outputError: (text, write) => write(plain(text)) })
  .exitOverride();

program.commandsGroup('Missions:');
does(
  program
    .command('run [goal]')
    .description('start a mission, and follow it until it is blocked or over')
    .option('--file <path>', 'read the goal from a file, or from standard input with - (repeatable)', each)
    .option('--attach <path>', 'text, a picture or a PDF that goes with the goal (repeatable)', each)
    .option('--repo <path|url>', "the git repository (default: this folder's)")
    .option('--base <ref>', 'where to start from (default: HEAD)')
    .option('--after <id>', 'wait until that mission is done, and start from its work')
    .option('--by <when>', 'not needed before then (07:00, 8h, 45m), so use half-price batches')
    .option('--uncommitted', 'include the work that you have not committed')
    .option('--test <command>', 'runs the tests; "" for none (default: detected)')
    .option('--check <name=command>', 'a check beside the tests, repeatable; NAME= turns one off', namedCommand)
    .option('--setup <command>', 'installs dependencies; "" for none (default: detected)')
    .option('--budget <usd>', 'the most to spend (default: your setting, or 25)', parseDollars)
    .option('--model <role=model>', "a role's model for this mission; repeatable", roleModel)
    .option('--review-plan', 'wait for your approval of the plan')
    .option('--pr', 'open a pull request when it is done')
    .option('--detach', 'return as soon as the mission is submitted')
    .addHelpText(
      'after',
      examples('run "Fix the flaky login test" --budget 5', 'run --file goal.md --repo ~/shop --review-plan --detach'),
    ),
  async () => (await runs()).run,
);
does(
  program
    .command('continue [id] [text]')
    .description('send work back for more, or take it up where it stopped')
    .option('--update', 'bring in the base as it now is')
    .option('--budget <usd>', "the mission's new total budget", parseDollars)
    .option('--detach', 'return as soon as it is under way')
    .addHelpText('after', examples('continue csv-export "Use semicolons."', 'continue csv-export --update')),
  async () => (await runs()).goOn,
);
does(
  program.command('watch [id]').description('follow a mission; Ctrl-C only detaches'),
  async () => (await runs()).watch,
);
does(
  program
    .command('status [id]')
    .description('show a mission, or list them, blocked ones first')
    .option('--repo <path|url|name>', 'list only the missions of one repository')
    .option('--all', 'list older missions too'),
  async () => (await missions()).status,
);
does(
  program
    .command('answer [id] [text]')
    .description("answer a blocked mission's question")
    .option('--accept', 'take the plan or the step as it stands')
    .option('--budget <usd>', "the mission's new total budget", parseDollars)
    .option('--setup <command>', 'replaces the set-up command')
    .option('--test <command>', 'replaces the test command')
    .option('--check <name=command>', 'adds or replaces a check, repeatable; NAME= turns one off', namedCommand)
    .option('--question <id>', 'which one, if several are open (default: the first)')
    .addHelpText(
      'after',
      examples('answer "Either loop will do."', 'answer csv-export --accept', 'answer --budget 40'),
    ),
  async () => (await missions()).answer,
);
does(
  program
    .command('steer <id> [text]')
    .usage('[id] <text>')
    .description('give a new direction for the remaining steps')
    .addHelpText('after', examples('steer "Leave the admin pages out."')),
  async () => (await missions()).steer,
);
does(
  program.command('cancel [id]').description('stop a mission, and keep its accepted steps'),
  async () => (await missions()).cancel,
);

does(
  program.command('report [id]').description("a mission's morning review, or with no id the night's digest"),
  async () => (await record()).report,
);
does(
  program.command('diff [id]').description("what a mission's branch changes").option('--stat', 'list only the files'),
  async () => (await shipping()).diff,
);
does(
  program.command('pr [id]').description('push its branch, and open a pull request'),
  async () => (await shipping()).pr,
);

program.commandsGroup('The record:');
does(
  program
    .command('log [id]')
    .description("a mission's flight recorder")
    .option('--call <n>', 'show that conversation whole', number),
  async () => (await record()).log,
);
does(
  program
    .command('search <text...>')
    .description('search missions, issues, debriefs and findings')
    .allowUnknownOption(),
  async () => (await record()).search,
);
does(
  program.command('stats').description('first-pass rate, escalations, blocks and cost, by week'),
  async () => (await record()).stats,
);

defineLearningCommands();

program.commandsGroup('Processes:');
does(
  program.command('up').description('start the server and the worker in the background'),
  async () => (await processes()).up,
);
does(
  program.command('down').description('stop them; missions resume after the next up'),
  async () => (await processes()).down,
);
does(program.command('worker').description('run a worker in the foreground'), async () => (await processes()).worker);
does(
  program
    .command('doctor')
    .description('check everything that a mission needs')
    .option('--repo <path|url>', 'the repository to check')
    .option('--live', 'also hold a short real conversation with each model, which costs a little'),
  async () => (await processes()).doctor,
);

does(
  program
    .command('clean')
    .description('remove old workspaces and merged branches')
    .option('--dry-run', 'only show them'),
  async () => (await shipping()).clean,
);
does(
  program
    .command('demo')
    .description('watch a mission with a scripted model, which needs no key')
    .option('--shell', 'type the commands yourself, in a shell in the sample repository'),
  async () => (await import('./commands/demo.ts')).demo,
);

program.helpInformation = () => overview(program);

export async function runCommand(): Promise<void> {
  // A reader such as `head` may close the pipe early.
  process.stdout.on('error', () => process.exit());
  await program.parseAsync().catch(report);
}

function report(error: unknown): void {
  const isUsage = error instanceof CommanderError;
  if (isUsage && error.exitCode === 0) return;
  if (!isUsage) process.stderr.write(`${plain(messageOf(error))}\n`);
  const message = isUsage && error.code === 'commander.help' ? 'Name a command.' : messageOf(error);
  if (process.argv.includes('--json')) process.stdout.write(`${toJson({ error: message })}\n`);
  process.exitCode = isUsage || error instanceof InputError ? EXIT.badInput : EXIT.failed;
}
