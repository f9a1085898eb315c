// The ways to answer each kind of question, as the terminal, the Web UI and a refusal offer them.
import type { Answer } from './contract.ts';
import { largerBudget, type Question } from './status.ts';

export interface Way {
  /** What it does. */
  to: string;
  payload: Answer | string;
}

export function waysToAnswer({ reason, acceptable }: Question, costUsd: number): Way[] {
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
  return [{ to: reason === 'limit' ? 'allow it' : 'go on, once that is put right', payload: {} }];
}
