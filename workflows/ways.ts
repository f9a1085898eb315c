// The ways to answer each kind of question, as the terminal, the Web UI and a refusal offer them.
import { SET_UP, TEST } from './check-names.ts';
import type { Answer } from './contract.ts';
import { largerBudget, type Question } from './status.ts';

export interface Way {
  /** What it does. */
  to: string;
  payload: Answer | string;
}

export interface Replacement extends Way {
  /** As it is typed after `bishop answer`, up to the command. */
  option: string;
  with(command: string): Answer;
}

const replacing = (what: string, option: string, answer: Replacement['with']): Replacement => ({
  to: `replace ${what}`,
  payload: answer('your command'),
  option,
  with: answer,
});

/** A command that cannot run may only be mistyped, and then trying again would never help. */
export const waysToReplace = ({ failed = [] }: Question): Replacement[] =>
  failed.map((name) => {
    if (name === SET_UP) return replacing('the set-up command', '--setup ', (setup) => ({ setup }));
    if (name === TEST) return replacing('the test command', '--test ', (test) => ({ test }));
    return replacing(`the check ${name}`, `--check ${name}=`, (command) => ({ checks: { [name]: command } }));
  });

export function waysToAnswer(question: Question, costUsd: number): (Way | Replacement)[] {
  const { reason, acceptable } = question;
  const accept = (to: string): Way => ({ to, payload: { accept: true } });
  const say = (to: string): Way => ({ to, payload: 'your words' });
  if (reason === 'confirm') return [accept('confirm that it is yours')];
  if (reason === 'budget') return [{ to: 'set a new total', payload: { budgetUsd: largerBudget(costUsd) } }];
  if (reason === 'question') return [say('answer')];
  if (reason === 'plan') return [accept('accept the plan'), say('have it changed')];
  if (reason === 'after')
    return [{ to: 'wait again, once that mission is going', payload: {} }, accept('start from what it has')];
  if (reason === 'stuck')
    return [say('guide two more rounds'), ...(acceptable ? [accept('waive the open issues and commit the step')] : [])];
  if (acceptable) return [accept('let it through'), say('send it back')];
  return [
    { to: reason === 'limit' ? 'allow it' : 'go on, once that is put right', payload: {} },
    ...waysToReplace(question),
  ];
}
