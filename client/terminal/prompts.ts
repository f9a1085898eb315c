// Questions asked on the spot. Each gives nothing if the user backs out.
import * as clack from '@clack/prompts';
import type { MissionStatus } from '../../activities/record/missions.ts';
import type { Answer } from '../../workflows/contract.ts';
import { dollarsIn, type Question } from '../../workflows/status.ts';
import { waysToReplace } from '../../workflows/ways.ts';

const unlessCancelled = <Value>(value: Value | symbol): Value | undefined =>
  clack.isCancel(value) ? undefined : (value as Value);

export const confirm = async (message: string): Promise<boolean> =>
  unlessCancelled<boolean>(await clack.confirm({ message })) ?? false;

export async function choose<Key extends string>(
  message: string,
  choices: Record<Key, string>,
): Promise<Key | undefined> {
  const options = Object.entries<string>(choices).map(([value, label]) => ({ value, label }));
  return unlessCancelled<string>(await clack.select({ message, options })) as Key | undefined;
}

export async function type(
  message: string,
  initialValue?: string,
  check?: (text: string) => string | undefined,
): Promise<string | undefined> {
  const validate = (text: string = ''): string | undefined =>
    text.trim() ? check?.(text) : 'Type something, or press Ctrl-C to leave it.';
  return unlessCancelled<string>(await clack.text({ message, initialValue, validate }));
}

export async function askForAnswer(question: Question, { costUsd }: MissionStatus): Promise<Answer | undefined> {
  const { reason, acceptable } = question;
  const words = async (message: string): Promise<Answer | undefined> => {
    const text = await type(message);
    return text ? { text } : undefined;
  };
  if (reason === 'question') return words('Your answer (Ctrl-C to answer later)');
  if (reason === 'confirm')
    return (await clack.confirm({ message: 'Is it yours?', initialValue: false })) === true
      ? { accept: true }
      : undefined;
  if (reason === 'budget') {
    const check = (text: string): string | undefined =>
      (dollarsIn(text) ?? 0) > costUsd ? undefined : 'A number above what has been spent.';
    const budget = await type('New budget in dollars (Ctrl-C to answer later)', undefined, check);
    return budget ? { budgetUsd: dollarsIn(budget) } : undefined;
  }
  if (reason === 'after') {
    const choices = { later: 'Later', wait: 'Wait for it again', accept: 'Start from what it has' };
    return { later: undefined, wait: {}, accept: { accept: true } }[(await choose('Answer now?', choices)) ?? 'later'];
  }
  // The first choice is the one that a stray Enter takes, so it commits to nothing.
  const go = acceptable ? 'Accept it as it stands' : 'Go on';
  const replacements = waysToReplace(question);
  const others = Object.fromEntries(replacements.map(({ option, to }) => [option, to.replace(/^r/, 'R')]));
  const choice = await choose<string>('Answer now?', { guide: 'Give guidance', go, ...others, later: 'Later' });
  const replacement = replacements.find(({ option }) => option === choice);
  const command = replacement && (await type('The command'));
  if (command) return replacement.with(command);
  if (choice === 'go') return acceptable ? { accept: true } : {};
  return choice === 'guide' ? words('Your guidance') : undefined;
}
