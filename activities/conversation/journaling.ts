// Writes a conversation's entries to the record, with their cost and what the role is now doing.
import { setTimeout as sleep } from 'node:timers/promises';
import type Anthropic from '@anthropic-ai/sdk';
import { ApplicationFailure } from '@temporalio/activity';
import type { Lease } from '../missions/lease.ts';
import { isDiskFull, spendReserve } from '../missions/reserve.ts';
import { addEvent } from '../record/events.ts';
import { appendEntry, type Call, type Entry, spendOf } from '../record/journal.ts';
import { duration, oneLine } from '../text/prose.ts';
import type { Transcript } from './transcript.ts';

const SALVAGE_TRIES = 10;

export interface Journaled {
  lease: Lease;
  call: Call;
  transcript: Transcript;
}

/** The API refuses a lone surrogate, wherever it came from. */
export const wellFormed = <Value>(value: Value): Value =>
  JSON.parse(JSON.stringify(value, (_, part) => (typeof part === 'string' ? part.toWellFormed() : part)));

export async function write({ lease, call, transcript }: Journaled, given: Entry, waitMs: number = 0): Promise<void> {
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

/** A reply is paid for, so it is worth a few more tries at the record before the fault takes its course. */
export async function writePaid(journaled: Journaled, entry: Entry, waitMs: number): Promise<void> {
  const attempt = (): Promise<unknown> => write(journaled, entry, waitMs).catch((error: unknown) => error);
  const fault = await attempt();
  if (!fault) return;
  if (isDiskFull(fault)) spendReserve();
  const leaseIsLost = fault instanceof ApplicationFailure;
  for (let tries = 0; !leaseIsLost && tries < SALVAGE_TRIES && (await attempt()); tries += 1) await sleep(1000);
  throw fault;
}
