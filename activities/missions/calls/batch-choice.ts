// Whether a turn goes by batch: when that is likely to be cheaper, and the time that it takes can be spared.
import { sum } from '../../base/lists.ts';
import type { Prompt, Reply } from '../../model/model.ts';
import { writesCache } from '../../model/params.ts';
import { type CacheLife, inBatch, rewritingUsd, spendFor, type Tariff, writing } from '../../model/prices.ts';
import { tokensIn } from '../../model/tokens.ts';
import type { Batch } from '../../record/batches.ts';

/** A turn's tokens, by estimate. */
export interface TurnSize {
  tariff: Tariff;
  /** What the conversation has in the cache, and what the turn adds to that. */
  cached: number;
  added: number;
  output: number;
  /** Whether it writes what it adds to the cache, for a later turn to read. */
  writes: boolean;
  /** Whether the last turn was streamed, so that its entry lives for only five minutes. */
  followsStream: boolean;
}

export interface Outlook {
  /** The time until everything has to be streamed. */
  slackMs: number;
  stepsLeft: number;
  /** What the mission's turns have cost so far, on average. */
  turnUsd: number;
  /** The mission's earlier batches, oldest first. */
  past: Pick<Batch, 'took_ms' | 'hit_share'>[];
}

/** The time that is kept back for streaming each unfinished step, and the turns that one is taken to need. */
export const STEP = { ms: 15 * 60_000, turns: 30 };
/** With batches quicker than this, a cache entry of five minutes lasts from one to the next. */
const QUICK_MS = 2 * 60_000;
/** Counted as one more batch, so that there is something to go on at the start. */
const HOPED_HIT_SHARE = 0.9;
/** What a batch typically saves of a turn's cost. */
const USUAL_SAVING = 1 / 3;
/** For a call that has had no reply yet. */
const USUAL_OUTPUT_TOKENS = 500;

const mean = (numbers: number[]): number => sum(numbers) / (numbers.length || 1);

/** A call's first turn finds in the cache what it shares with the role's earlier calls, if there were any. */
export function sizeOfTurn(prompt: Prompt, replies: Reply[], roleHasWorked: boolean): Omit<TurnSize, 'tariff'> {
  const last = replies.at(-1)?.spend;
  const shared = prompt.messages.map(({ role, content }) => ({
    role,
    content: content.slice(0, content.findLastIndex((block) => 'cache_control' in block) + 1),
  }));
  const sent =
    last || roleHasWorked ? tokensIn({ ...prompt, messages: last ? prompt.messages.slice(0, -2) : shared }) : 0;
  return {
    cached: last?.input ?? sent,
    added: tokensIn(prompt) - sent,
    output: last ? mean(replies.map(({ spend }) => spend.output)) : USUAL_OUTPUT_TOKENS,
    writes: writesCache(prompt),
    followsStream: !!last && last.savedUsd === undefined,
  };
}

/** How long the batch's cache entries should live, or nothing if the turn should be streamed. */
export function chooseBatch(turn: TurnSize, outlook: Outlook): CacheLife | undefined {
  const waits = outlook.past.flatMap(({ took_ms }) => took_ms ?? []).slice(-5);
  if (outlook.slackMs <= mean(waits)) return undefined;
  const life = waits.length && Math.max(...waits) < QUICK_MS ? '5m' : '1h';
  const hits = outlook.past.flatMap(({ hit_share }) => hit_share ?? []).slice(-20);
  const hitShare = turn.followsStream && life === '1h' ? 0 : mean([HOPED_HIT_SHARE, ...hits]);
  return likelySaving(turn, life, hitShare) > leastSaving(outlook, mean(waits)) ? life : undefined;
}

function likelySaving({ tariff, cached, added, output, writes }: TurnSize, life: CacheLife, hitShare: number): number {
  const usd = (rates: Tariff, read: number, rest: number, ttl: CacheLife): number => {
    const unread = writes ? writing(rest, ttl) : { input_tokens: rest };
    return spendFor({ cache_read_input_tokens: read, output_tokens: output, ...unread }, rates).usd;
  };
  const streamed = usd(tariff, cached, added, '5m');
  // What a miss writes may be out of the next turn's reach as well, and then that turn writes it again.
  const writtenAgain = writes ? rewritingUsd(tariff, added) : 0;
  const hit = usd(inBatch(tariff), cached, added, life);
  const miss = usd(inBatch(tariff), 0, cached + added, life) + writtenAgain;
  return streamed - (hitShare * hit + (1 - hitShare) * miss);
}

/**
 * With time for only a share of the turns that are left, it goes to those that save most. Many turns save a little
 * and a few a lot, so the bar is the one that this share would clear if savings fell off exponentially.
 */
function leastSaving({ slackMs, stepsLeft, turnUsd }: Outlook, waitMs: number): number {
  const neededMs = stepsLeft * STEP.turns * waitMs;
  return neededMs > slackMs ? USUAL_SAVING * turnUsd * Math.log(neededMs / slackMs) : 0;
}
