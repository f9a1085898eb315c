// Defines the commands for findings, patterns and directives. Their code is in lessons.ts.
import { Option, program } from 'commander';
import { ROLES } from '../../workflows/crew.ts';
import { examples } from '../help.ts';
import { does, each, number, parseDollars } from './defining.ts';

const lessons = () => import('./lessons.ts');
const evals = () => import('./eval.ts');
const role = (): Option => new Option('--role <role>', 'bind one role only').choices(ROLES);

export function defineLearningCommands(): void {
  program.commandsGroup('Learning:');
  const findings = program
    .command('findings')
    .description("review the crew's proposed rules")
    .option('--all', 'list decided ones too');
  does(findings, async () => (await lessons()).findings);
  does(
    findings
      .command('approve')
      .argument('<n>', 'the finding', number)
      .description('make it a directive for its repository')
      .option('--rule <text>', 'in your own words')
      .addOption(role())
      .option('--global', 'bind every repository')
      .addHelpText('after', examples('findings approve 3 --rule "Round money half to even." --global')),
    async () => (await lessons()).approveFinding,
  );
  does(
    findings.command('reject').argument('<n>', 'the finding', number).description('drop it for good'),
    async () => (await lessons()).rejectFinding,
  );

  const patterns = program.command('patterns').description('topics found in two or more repositories');
  does(patterns, async () => (await lessons()).patterns);
  does(
    patterns
      .command('approve <topic>')
      .description('make it a directive for every repository')
      .option('--rule <text>', 'in your own words')
      .addOption(role()),
    async () => (await lessons()).approvePattern,
  );
  does(
    patterns.command('reject <topic>').description('reject its waiting findings'),
    async () => (await lessons()).rejectPattern,
  );

  const directives = program
    .command('directives')
    .description('the approved rules, and whether each one worked')
    .option('--all', 'list retired ones too');
  does(directives, async () => (await lessons()).directives);
  does(
    directives
      .command('add <rule>')
      .description('add a rule of your own')
      .option('--repo <path|url>', 'the repository that it binds', '.')
      .option('--global', 'bind every repository')
      .addOption(role())
      .option('--topic <topic>', 'measure it against findings on this topic'),
    async () => (await lessons()).addDirective,
  );
  does(
    directives.command('retire').argument('<n>', 'the directive', number).description('take it out of force'),
    async () => (await lessons()).retireDirective,
  );
  does(
    program
      .command('import <folder>')
      .description("bring in the original harness's lessons, or another home's")
      .option('--repo <path|url>', "the repository that they are for (default: the folder's own)")
      .option('--global', 'have its directives bind every repository'),
    async () => (await lessons()).importFolder,
  );
  does(
    program
      .command('eval [id]')
      .description("measure crews on the repository's own history, or follow an evaluation")
      .option('--repo <path|url>', "the git repository (default: this folder's)")
      .option('--base <ref>', 'whose history to search (default: HEAD)')
      .option('--test <command>', 'runs the tests (default: detected)')
      .option('--setup <command>', 'installs dependencies; "" for none (default: detected)')
      .option('--cases <n>', 'how many past commits to find (default: 10)', number)
      .option('--crew <changes>', 'another crew: ROLE=MODEL, ROLE.effort=LEVEL, directives=off; repeatable', each)
      .option('--baseline <model>', "the model that works alone (default: the senior's)")
      .option('--budget <usd>', 'the most to spend in all (default: your setting, or 25)', parseDollars)
      .option('--dry-run', 'only find the cases, and say what a run could cost')
      .option('--detach', 'return as soon as the cases are found')
      .option('--cancel', 'stop the evaluation that is named')
      .addHelpText('after', examples('eval --dry-run', 'eval --budget 100 --crew junior.effort=high,directives=off')),
    async () => (await evals()).evaluate,
  );
}
