// Follows a batch to its end and counts what it cost, whether or not a call still wants the answer.
import { setTimeout as sleep } from 'node:timers/promises';
import type Anthropic from '@anthropic-ai/sdk';
import { Blocked } from '../../base/errors.ts';
import type { Batches, Ended, Unanswered } from '../../model/batches.ts';
import { connect, disconnect } from '../../model/connection.ts';
import { describeFault, fieldsOf } from '../../model/faults.ts';
import { DEAREST, inBatch, type Spend, spendFor, type Tariff, tariffOf, writing } from '../../model/prices.ts';
import {
  type Batch,
  batchIdsAround,
  findBatch,
  identifyBatch,
  settleBatch,
  waitingBatches,
} from '../../record/batches.ts';
import { addEvent } from '../../record/events.ts';
import { getMission } from '../../record/missions.ts';
import type { Db } from '../../record/tables.ts';
import type { Services } from '../services.ts';

type Books = Pick<Services, 'db' | 'settings'>;
export type Settled = Unanswered | { state: 'answered'; message: Anthropic.Beta.BetaMessage; spend: Spend };

/** A request whose sender has died may take this long to show in the API's list. */
const ARRIVES_WITHIN_MS = 10_000;
/** A batch that is younger than this may still be on its way from a call. */
const SENT_WITHIN_MS = 10 * 60_000;
/** The API ends every batch within a day. */
const OVERDUE_MS = 25 * 3_600_000;
const LOOKS_AT_THE_END = 6;

/** Gives nothing while the batch is waiting, or the API is out. Throws Blocked if a human has to mend the way to it. */
export async function settle(books: Books, ticket: string, cancel: boolean): Promise<Settled | undefined> {
  const { db, settings } = books;
  const batch = await findBatch(db, ticket);
  if (!batch || (!batch.id && batch.state !== 'waiting')) return { state: 'unrun', why: 'It was not sent.' };
  const { batches } = await connect();
  if (!batches) return writeOff(db, batch, 'The route to the model has changed.');

  let ended: Ended | undefined;
  try {
    ended = await lookAt(db, batches, batch, cancel);
  } catch (error) {
    if (fieldsOf(error).status === 404 || Date.now() - batch.sent_at > OVERDUE_MS)
      return writeOff(db, batch, describeFault(error));
    if (batches.faultOf(error) === 'wait') return undefined;
    disconnect();
    throw new Blocked('api', `A batch is waiting, and the API will not show it. ${describeFault(error)}`);
  }
  if (ended?.state !== 'answered') {
    if (ended) await settleBatch(db, batch, { state: ended.state });
    return ended;
  }
  const spend = spendOn(batch, ended.message.usage, tariffOf(batch.model, settings) ?? DEAREST);
  const hit_share = batch.cached_tokens ? Math.min(1, spend.cached / batch.cached_tokens) : null;
  await settleBatch(db, batch, { state: 'answered', took_ms: ended.tookMs, hit_share }, spend);
  return { ...ended, spend };
}

async function lookAt(db: Db, batches: Batches, batch: Batch, cancel: boolean): Promise<Ended | undefined> {
  const { ticket, sent_at } = batch;
  if (batch.id) return batches.look(batch.id, ticket, cancel);
  const hasArrived = Date.now() - sent_at > ARRIVES_WITHIN_MS;
  const { id, unsure } = await batches.find(ticket, sent_at, await batchIdsAround(db, sent_at));
  if (!id) return hasArrived && !unsure ? { state: 'unrun', why: 'It never reached the API.' } : undefined;
  await identifyBatch(db, ticket, id);
  return batches.look(id, ticket, cancel);
}

const atWorst = ({ most_usd }: Batch): Spend => ({ usd: most_usd, input: 0, cached: 0, output: 0, estimated: true });

/** The saving is against the same turn streamed: finding all that was in the cache, and writing for five minutes. */
function spendOn(batch: Batch, usage: Anthropic.Beta.BetaUsage | undefined, tariff: Tariff): Spend {
  const spend = spendFor(usage ?? {}, inBatch(tariff));
  if (!usage || !spend.input) return { ...atWorst(batch), savedUsd: 0 };
  const cacheable = spend.input - (usage.input_tokens ?? 0);
  const read = Math.min(cacheable, Math.max(spend.cached, batch.cached_tokens));
  const streamed = { cache_read_input_tokens: read, ...writing(cacheable - read, '5m') };
  return { ...spend, savedUsd: spendFor({ ...usage, ...streamed }, tariff).usd - spend.usd };
}

/** It may have been billed, and the budget is a ceiling. */
async function writeOff(db: Db, batch: Batch, why: string): Promise<Unanswered> {
  await settleBatch(db, batch, { state: 'lost' }, atWorst(batch));
  const text = `A batch is out of reach, so its cost is an estimate at the most that it could be. ${why}`;
  if (batch.state === 'waiting') await addEvent(db, batch.mission, { kind: 'remark', key: batch.ticket, text });
  return { state: 'unrun', why };
}

/** Cancels what an ending mission has waiting. What takes more than a few seconds is left to `settleStrays`. */
export async function settleAtTheEnd(books: Books, mission: string): Promise<void> {
  const waiting = (await waitingBatches(books.db)).filter((batch) => batch.mission === mission);
  const cancelling = waiting.map(async ({ ticket }) => {
    for (let looks = 1; !(await settle(books, ticket, true)) && looks < LOOKS_AT_THE_END; looks += 1) await sleep(500);
  });
  await Promise.allSettled(cancelling);
}

/** For batches that no call will come back for: those of a mission that has ended, or of work that was dropped. */
export async function settleStrays(services: Services): Promise<void> {
  for (const { ticket, mission, sent_at } of await waitingBatches(services.db)) {
    const { host, ended_at } = await getMission(services.db, mission);
    if (host !== services.host || (!ended_at && Date.now() - sent_at < SENT_WITHIN_MS)) continue;
    if (await settle(services, ticket, !!ended_at)) services.refreshFolder(mission);
  }
}
