// What every command is given: its output, and the client.
import { InputError } from '../../activities/base/errors.ts';
import { ambiguous } from '../../activities/record/ids.ts';
import type { Dialogue } from '../../workers/programs.ts';
import type { Bishop } from '../bishop.ts';
import { isInteractive, passage } from '../terminal/style.ts';

export const EXIT = { fine: 0, failed: 1, badInput: 2, blocked: 3 } as const;

export class Session implements Dialogue {
  readonly json: boolean;
  readonly interactive: boolean;
  readonly confirm?: (question: string) => Promise<boolean>;
  #bishop: Promise<Bishop> | undefined;

  constructor(json: boolean) {
    this.json = json;
    this.interactive = isInteractive && !json;
    if (this.interactive) this.confirm = async (question) => (await import('../terminal/prompts.ts')).confirm(question);
  }

  /** Text that is ready for the terminal. With --json it goes to standard error, out of the value's way. */
  readonly print = (text: string): void => {
    (this.json ? process.stderr : process.stdout).write(`${text}\n`);
  };

  readonly say = (text: string): void => this.print(passage(text));

  /** The command's result: the value with --json, and otherwise the view of it. */
  result(value: unknown, view: () => string): void {
    process.stdout.write(`${this.json ? toJson(value) : view()}\n`);
  }

  bishop(): Promise<Bishop> {
    this.#bishop ??= import('../bishop.ts').then(({ Bishop }) => Bishop.open(this));
    return this.#bishop;
  }

  /** The given id, or else that of the only mission that can be meant: the only one in the first of `kinds` to have any. */
  async mission(id: string | undefined, ...kinds: ('blocked' | 'unfinished' | 'stopped' | 'any')[]): Promise<string> {
    if (id !== undefined) return (await this.bishop()).resolve(id);
    const missions = await (await this.bishop()).list(kinds.includes('stopped') ? undefined : 2);
    const of = {
      blocked: missions.filter((m) => m.question),
      unfinished: missions.filter((m) => !m.endedAt),
      stopped: missions.filter((m) => m.endedAt && m.state !== 'done'),
      any: missions,
    };
    const [only, ...others] = kinds.map((kind) => of[kind]).find(({ length }) => length) ?? [];
    if (!only)
      throw new InputError(kinds.includes('any') ? 'There are no missions yet.' : `No mission is ${kinds.at(-1)}.`);
    if (others.length) throw ambiguous([only, ...others].map((mission) => mission.id));
    return only.id;
  }

  async close(): Promise<void> {
    await (await this.#bishop?.catch(() => undefined))?.close();
  }
}

/** JSON leaves some characters that terminals act on as they are. */
export const toJson = (value: unknown): string =>
  JSON.stringify(value).replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (odd) => `\\u${odd.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
