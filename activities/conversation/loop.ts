// The one turn loop. A turn is journaled before its tools run, and each result after.
import { setTimeout as sleep } from 'node:timers/promises';
import type Anthropic from '@anthropic-ai/sdk';
import { ApplicationFailure } from '@temporalio/activity';
import { NAMES } from '../../workflows/crew.ts';
import { Blocked } from '../errors.ts';
import type { Lease } from '../missions/lease.ts';
import { checkAllowance } from '../missions/limits.ts';
import { isDiskFull, spendReserve } from '../missions/reserve.ts';
import { tryAgainIn } from '../missions/retry.ts';
import { addEvent, type HumanWord } from '../record/events.ts';
import { appendEntry, type Call, type Entry, spendOf, type ToolResult } from '../record/journal.ts';
import type { Effort, Limits } from '../settings/schema.ts';
import { duration, oneLine, paragraphs } from '../text/prose.ts';
import { shrink, summarise } from './compaction.ts';
import { request } from './model.ts';
import { missingPrice, tariffOf } from './prices.ts';
import type { Transcript } from './transcript.ts';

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

export interface Conversation {
  lease: Lease;
  call: Call;
  transcript: Transcript;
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
  await write(conversation, entry, waitMs).catch((error) => salvage(error, () => write(conversation, entry, waitMs)));
  lease.signal.throwIfAborted();
  if (waitMs) throw tryAgainIn(waitMs, 'Waiting for the API');
}

/** A reply is paid for, so it is worth a few more tries at the record before the fault takes its course. */
async function salvage(error: unknown, writeAgain: () => Promise<void>): Promise<never> {
  if (isDiskFull(error)) spendReserve();
  for (let tries = error instanceof ApplicationFailure ? 0 : 10; tries > 0; tries -= 1) {
    if (
      await writeAgain().then(
        () => true,
        () => false,
      )
    )
      break;
    await sleep(1000);
  }
  throw error;
}

/** The API refuses a lone surrogate, wherever it came from. */
export const wellFormed = <Value>(value: Value): Value =>
  JSON.parse(JSON.stringify(value, (_, part) => (typeof part === 'string' ? part.toWellFormed() : part)));

async function write({ lease, call, transcript }: Conversation, given: Entry, waitMs: number = 0): Promise<void> {
  const entry = wellFormed(given);
  const { role, step, round, number } = call;
  const at = { role, step: step ?? undefined, round: round ?? undefined };
  const waiting = entry.kind === 'failure' && waitMs ? `Waiting for the API: ${oneLine(entry.text)}` : undefined;
  const text = waiting ?? (entry.kind === 'reply' ? activityIn(entry.content) : undefined);
  const doing = text && JSON.stringify({ ...at, text, ...(waiting && { retryAt: Date.now() + waitMs }) });
  const change = { cost_usd: lease.mission.cost_usd + (spendOf(entry)?.usd ?? 0), ...(doing && { doing, deaths: 0 }) };
  await lease.write(change, async (tx) => {
    await appendEntry(tx, call.id, transcript.entries.length, entry);
    // One event an outage, however long it lasts; the journal has every try.
    if (waiting && !transcript.outage.failures) {
      await addEvent(tx, call.mission, {
        ...at,
        call: number,
        kind: 'waiting',
        text: `${waiting} (next try in ${duration(waitMs)})`,
      });
    }
  });
  transcript.add(entry);
}

/** What a turn is about to do, in a few words. */
function activityIn(content: Anthropic.ContentBlockParam[]): string {
  const use = content.findLast((block) => block.type === 'tool_use');
  if (!use) return 'thinking';
  const { file_path, command, pattern, query } = (use.input ?? {}) as Record<string, unknown>;
  const subject = file_path ?? command ?? pattern ?? query;
  return oneLine(`${use.name} ${typeof subject === 'string' ? subject : ''}`, 100);
}
