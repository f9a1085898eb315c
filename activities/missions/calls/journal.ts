// A call's journal in the record, which also keeps the mission's cost and what the role is now doing.
import { setTimeout as sleep } from 'node:timers/promises';
import type Anthropic from '@anthropic-ai/sdk';
import { ApplicationFailure } from '@temporalio/activity';
import { isDiskFull, spendReserve } from '../../base/reserve.ts';
import { duration, oneLine } from '../../base/text/prose.ts';
import type { Journal } from '../../conversation/conversation.ts';
import type { Transcript } from '../../conversation/transcript.ts';
import type { Call } from '../../record/calls.ts';
import { addEvent } from '../../record/events.ts';
import { appendEntry, type Entry, spendOf } from '../../record/journal.ts';
import type { Lease } from '../lease.ts';

const SALVAGE_TRIES = 10;

export const journalOf = (lease: Lease, call: Call, transcript: Transcript): Journal => ({
  append(entry) {
    const save = (): Promise<void> => saveEntry(lease, call, transcript, entry);
    return spendOf(entry) ? salvaging(save) : save();
  },
});

async function saveEntry(lease: Lease, call: Call, transcript: Transcript, entry: Entry): Promise<void> {
  const { role, step, round, number } = call;
  const at = { role, step: step ?? undefined, round: round ?? undefined };
  const waitMs = entry.kind === 'failure' && entry.fault === 'wait' ? entry.waitMs : undefined;
  const waiting = entry.kind === 'failure' && waitMs ? `Waiting for the API: ${oneLine(entry.text)}` : undefined;
  const text = waiting ?? (entry.kind === 'reply' ? activityIn(entry.content) : undefined);
  if (text) lease.note({ doing: { ...at, text, retryAt: waitMs && Date.now() + waitMs }, crashes: 0 });
  // What a request cost takes the place of what it might have, in one write.
  lease.note({ reserved: undefined });
  const usd = spendOf(entry)?.usd ?? 0;
  await lease.write(
    ({ cost_usd }) => ({ cost_usd: cost_usd + usd }),
    async (tx) => {
      await appendEntry(tx, call.id, transcript.entries.length, entry);
      for (const text of ('remarks' in entry && entry.remarks) || [])
        await addEvent(tx, call.mission, { kind: 'remark', key: text, text });
      // One event an outage, however long it lasts; the journal has every try.
      if (!waitMs || transcript.outage.failures) return;
      const text = `${waiting} (next try in ${duration(waitMs)})`;
      await addEvent(tx, call.mission, { ...at, call: number, kind: 'waiting', text });
    },
  );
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
async function salvaging(save: () => Promise<void>): Promise<void> {
  const attempt = (): Promise<unknown> => save().catch((error: unknown) => error);
  const fault = await attempt();
  if (!fault) return;
  if (isDiskFull(fault)) spendReserve();
  const leaseIsLost = fault instanceof ApplicationFailure;
  for (let tries = 0; !leaseIsLost && tries < SALVAGE_TRIES && (await attempt()); tries += 1) await sleep(1000);
  throw fault;
}
