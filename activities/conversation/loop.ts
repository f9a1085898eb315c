// The one turn loop. A turn is journaled before its tools run, and each result after.
import type Anthropic from '@anthropic-ai/sdk';
import { NAMES } from '../../workflows/crew.ts';
import { Blocked } from '../errors.ts';
import { checkAllowance } from '../missions/limits.ts';
import { tryAgainIn } from '../missions/retry.ts';
import type { HumanWord } from '../record/events.ts';
import type { ToolResult } from '../record/journal.ts';
import type { Effort, Limits } from '../settings/schema.ts';
import { paragraphs } from '../text/prose.ts';
import { shrink, summarise } from './compaction.ts';
import { type Journaled, write, writePaid } from './journaling.ts';
import { request } from './model.ts';
import { missingPrice, tariffOf } from './prices.ts';

export interface Toolbox {
  run(
    use: Anthropic.ToolUseBlockParam,
    turn: Anthropic.ToolUseBlockParam[],
  ): Promise<ToolResult & { handIn?: unknown }>;
  /** Whether running this tool twice could differ from running it once. */
  changesThings(name: string): boolean;
  /** Gets ready while the model thinks. */
  warmUp(): void;
}

export interface Conversation extends Journaled {
  toolbox: Toolbox;
  limits: Limits;
}

export type Ending<HandIn> = { handIn: HandIn } | { stopped: string };

const NOT_RUN =
  'Not run: your reply was cut off before this call was complete. Send it again, in smaller pieces if it is long.';
const UNKNOWN_OUTCOME =
  'Outcome unknown: the harness was restarted while this call ran. It may have had none, some or all of its effect, ' +
  'and background processes are gone. Check before you repeat it.';

export async function converse<HandIn>(conversation: Conversation): Promise<Ending<HandIn>> {
  const { transcript, limits } = conversation;
  while (true) {
    await runTools(conversation);
    if (transcript.handIn) return { handIn: transcript.handIn as HandIn };
    const stopped = transcript.stopAt(limits) ?? (await compactIfFull(conversation));
    if (stopped) return { stopped };
    await takeTurn(conversation);
  }
}

/** Picks up a call that a kill or a block interrupted. `choice` is the role's model as the settings now have it. */
export async function resume(
  conversation: Conversation,
  words: HumanWord[],
  choice: { model: string; effort: Effort },
): Promise<void> {
  const { transcript, toolbox } = conversation;
  const [cutOff] = transcript.runnable ? transcript.pending : [];
  const answers = words.filter(({ id, question }) => question && id > transcript.heard);
  const said = paragraphs(...answers.map(({ text }) => text));
  const heard = answers.at(-1)?.id;

  const wasAsking = cutOff?.name === 'ask' && answers.some(({ question }) => question?.reason === 'question');
  if (cutOff && wasAsking) await write(conversation, { kind: 'result', id: cutOff.id, text: said });
  else if (cutOff && toolbox.changesThings(cutOff.name)) {
    await write(conversation, { kind: 'result', id: cutOff.id, text: UNKNOWN_OUTCOME, error: true });
  }
  if (!heard) return;
  await write(conversation, { kind: 'resumed', heard, text: said && !wasAsking ? `The human says: ${said}` : '' });
  // The human has changed the model, perhaps because the API refused it. Thinking blocks do not carry over.
  if (choice.model !== transcript.model && !transcript.pending.length) {
    await write(conversation, { kind: 'compacted', ...choice, summary: summarise(transcript) });
  }
}

async function runTools(conversation: Conversation): Promise<void> {
  const { transcript, toolbox } = conversation;
  for (const use of [...transcript.pending]) {
    const result = transcript.runnable ? await toolbox.run(use, transcript.turn) : { text: NOT_RUN, error: true };
    await write(conversation, { kind: 'result', id: use.id, ...result });
  }
}

async function compactIfFull(conversation: Conversation): Promise<string | undefined> {
  const { transcript } = conversation;
  if (transcript.failure?.fault !== 'overflow') return undefined;
  const summary = shrink(transcript);
  if (!summary) return `outgrew its context, and compaction did not help (${transcript.failure.text})`;
  await write(conversation, { kind: 'compacted', model: transcript.model, effort: transcript.effort, summary });
  return undefined;
}

async function takeTurn(conversation: Conversation): Promise<void> {
  const { lease, call, transcript, toolbox, limits } = conversation;
  const patienceMs = limits.outageHours * 3_600_000 - transcript.outage.waitedMs;
  const { failure, model } = transcript;
  const blocked = (why: string): Blocked => new Blocked('api', `${NAMES[call.role]} (${model}) cannot go on. ${why}`);
  if (failure?.fault === 'ask' || failure?.fault === 'refusal') throw blocked(failure.text);
  if (patienceMs <= 0) throw blocked(`The API has been unavailable for ${limits.outageHours} hours: ${failure?.text}`);
  const tariff = tariffOf(model, lease.settings);
  if (!tariff) throw blocked(missingPrice(model));
  checkAllowance(lease.mission, limits);
  lease.yieldIfReplaced();

  const answer = request(lease.api, transcript, tariff, lease.signal);
  toolbox.warmUp();
  const entry = await answer;
  const waitMs = entry.kind === 'failure' && entry.fault === 'wait' ? Math.min(entry.waitMs ?? 0, patienceMs) : 0;
  await writePaid(conversation, entry, waitMs);
  lease.signal.throwIfAborted();
  if (waitMs) throw tryAgainIn(waitMs, 'Waiting for the API');
}
