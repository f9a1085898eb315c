// What the definition of any command needs: its action, and readers for its options.
import { type Command, InvalidArgumentError, program } from 'commander';
import { ROLES } from '../../workflows/crew.ts';
import { dollarsIn } from '../../workflows/status.ts';
import { EXIT, Session } from './session.ts';

export function parseDollars(text: string): number {
  const amount = dollarsIn(text);
  if (amount) return amount;
  throw new InvalidArgumentError('Give an amount in dollars, such as 10 or 2.50.');
}

export function number(text: string): number {
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw new InvalidArgumentError('Give a whole number.');
}

export const each = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export function roleModel(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, role = '', model] = /^(\w+)=(.+)$/.exec(text) ?? [];
  if (!model || !ROLES.some((known) => known === role))
    throw new InvalidArgumentError(`Give ROLE=MODEL, where ROLE is one of ${ROLES.join(', ')}.`);
  return { ...earlier, [role]: model };
}

/** Gives a command its action, whose first argument is the session. The action may return an exit code. */
export function does<Args extends unknown[]>(
  command: Command,
  load: () => Promise<(session: Session, ...args: Args) => Promise<unknown>>,
): void {
  command.action(async (...args: unknown[]) => {
    const session = new Session(!!program.opts().json);
    const code = await (await load())(session, ...(args as Args)).finally(() => session.close());
    process.exitCode = typeof code === 'number' ? code : EXIT.fine;
  });
}
