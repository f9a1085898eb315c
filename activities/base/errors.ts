import type { Block } from '../../workflows/activities.ts';

/** Something the user gave or set cannot be used. The message says what to change. */
export class InputError extends Error {
  override name = 'InputError';
}

/** Work stops here until a human answers. */
export class Blocked extends Error {
  override name = 'Blocked';
  readonly block: Block;

  constructor(reason: Block['reason'], text: string, more: Pick<Block, 'limit' | 'acceptable' | 'failed'> = {}) {
    super(text);
    this.block = { reason, text, ...more };
  }
}

/** Blocks before a tool call has had any effect, so that the call can be run after the answer. */
export class NotStarted extends Blocked {
  constructor(text: string) {
    super('workspace', text);
  }
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export const codeOf = (error: unknown): unknown => (error as { code?: unknown } | undefined)?.code;
