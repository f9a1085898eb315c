// The one turn loop. A turn is journaled before its tools run, and each result after.
import { setTimeout as sleep } from 'node:timers/promises';
import type Anthropic from '@anthropic-ai/sdk';
import { NotStarted } from '../base/errors.ts';
import { oneLine } from '../base/text/prose.ts';
import { fitIn, IN_A_REQUEST } from '../base/visuals.ts';
import { backoffMs } from '../model/backoff.ts';
import type { ToolResult } from '../tools/tool.ts';
import { compactIfLong, shrink } from './compaction.ts';
import { type Conversation, write } from './conversation.ts';

/** A role hands in or is stopped by a limit. Or the API breaks it off, for a while or until a human steps in. */
export type CallResult<HandIn> = { handIn: HandIn } | { stopped: string };
export type Interruption = { waitMs: number } | { unavailable: string };

const NOT_RUN =
  'Not run: your reply was cut off before this call was complete. Send it again, in smaller pieces if it is long.';
const GOING_ROUND =
  'You have made the same call with the same result several times, with nothing new in between. Try something else, ' +
  'or hand in and say what is in the way. If you are waiting for something, wait inside one command. ' +
  'If this goes on, your call will be stopped.';

/** An outage is waited out here for this long, which keeps the role's sandbox and what runs in it. */
const HOLD_ON_MS = 5 * 60_000;

export async function converse<HandIn>(conversation: Conversation): Promise<CallResult<HandIn> | Interruption> {
  while (true) {
    const result = conversation.transcript.batch ? undefined : await prepareTurn<HandIn>(conversation);
    const ending = result ?? (await takeTurn(conversation));
    if (ending) return ending;
  }
}

async function prepareTurn<HandIn>(conversation: Conversation): Promise<CallResult<HandIn> | undefined> {
  const { transcript, limits } = conversation;
  await runTools(conversation);
  if (transcript.handIn) return { handIn: transcript.handIn as HandIn };
  const stopped = transcript.stopAt(limits) ?? (await compactIfFull(conversation));
  if (stopped) return { stopped };
  await compactIfLong(conversation);
  if (transcript.repetition.needsWarning(limits.repeats))
    await write(conversation, { kind: 'notice', about: 'repetition', text: GOING_ROUND });
  return undefined;
}

async function runTools(conversation: Conversation): Promise<void> {
  for (const use of [...conversation.transcript.pending]) {
    const result = await runTool(conversation, use).catch(async (error: unknown) => {
      if (error instanceof NotStarted) await write(conversation, { kind: 'postponed' });
      throw error;
    });
    await write(conversation, { kind: 'result', id: use.id, ...result });
  }
}

async function runTool({ transcript, tools }: Conversation, use: Anthropic.ToolUseBlockParam): Promise<ToolResult> {
  if (!transcript.runnable) return { text: NOT_RUN, error: true };
  const tool = tools.find(({ name }) => name === use.name);
  if (tool) return tool.run(use.input, { calls: transcript.turn, hasFailed: transcript.turnHasFailed });
  const own = tools.map(({ name }) => name).join(', ');
  return { text: `You have no tool named ${oneLine(use.name)}. Yours are: ${own}.`, error: true };
}

async function compactIfFull(conversation: Conversation): Promise<string | undefined> {
  const { transcript } = conversation;
  const overflow = transcript.failure?.fault === 'overflow' && transcript.failure.text;
  const why = fitIn(IN_A_REQUEST, transcript.visuals) ? overflow : 'more pictures and pages than a request can hold';
  if (!why) return undefined;
  const summary = shrink(transcript);
  if (!summary) return `outgrew its context, and compaction did not help (${why})`;
  await write(conversation, { kind: 'compacted', model: transcript.model, effort: transcript.effort, summary });
  return undefined;
}

async function takeTurn(conversation: Conversation): Promise<Interruption | undefined> {
  const { transcript, model, limits, signal } = conversation;
  const { failure, outage } = transcript;
  if (failure?.fault === 'ask' || failure?.fault === 'refusal') return { unavailable: failure.text };
  const patienceMs = limits.outageHours * 3_600_000 - outage.waitedMs;
  if (patienceMs <= 0) {
    return { unavailable: `The API has been unavailable for ${limits.outageHours} hours: ${failure?.text}` };
  }

  const isLast = transcript.turnsLeft(limits) === 1 || (conversation.endsAtOnce && transcript.messages.length === 1);
  const answer = await model.reply({ ...transcript.prompt, isLast }, signal);
  if (answer.kind === 'waiting') return { waitMs: answer.waitMs };
  if (answer.kind === 'failure' && answer.fault === 'wait' && !signal.aborted) {
    const waitMs = Math.ceil(Math.min(Math.max(answer.waitMs ?? 0, backoffMs(outage.failures)), patienceMs));
    await write(conversation, { ...answer, waitMs });
    return transcript.outage.waitedMs > HOLD_ON_MS ? { waitMs } : sleep(waitMs, undefined, { signal });
  }
  await write(conversation, answer);
  signal.throwIfAborted();
  return undefined;
}
