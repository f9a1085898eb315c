// The model of a mission that can wait. A turn that is to go by batch gets a ticket, which the loop journals; only then
// is it sent. So an attempt that finds a ticket in the journal collects that batch, and never buys another.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { deadlineOf } from '../../../workflows/deadline.ts';
import { isSettled } from '../../../workflows/revision.ts';
import { sum } from '../../base/lists.ts';
import type { Limits } from '../../base/settings/schema.ts';
import { duration, oneLine } from '../../base/text/prose.ts';
import { mayHaveProcesses } from '../../conversation/resume.ts';
import type { Transcript } from '../../conversation/transcript.ts';
import type { Briefing } from '../../crew/brief.ts';
import { connect } from '../../model/connection.ts';
import type { Answer, Batched, Failure, Model, Prompt } from '../../model/model.ts';
import { inBatch, rewritingUsd } from '../../model/prices.ts';
import { NO_BATCHES } from '../../model/route.ts';
import { addBatch, batchesOf, findBatch, identifyBatch, lessenSaving, settleBatch } from '../../record/batches.ts';
import { type Call, readCalls } from '../../record/calls.ts';
import { lastEventId } from '../../record/events.ts';
import { stepsOf } from '../../record/missions.ts';
import type { Lease } from '../lease.ts';
import { remark } from '../remark.ts';
import { admit, tariffFor } from './admission.ts';
import { chooseBatch, STEP, sizeOfTurn } from './batch-choice.ts';
import type { StreamingModel } from './model.ts';
import { settle } from './settling.ts';

/** Each pause between looks is a quarter of the wait so far, within these. A longer one than `held` is Temporal's. */
const PAUSE_MS = { least: 100, held: 2000, most: 60_000 };

export class BatchingModel implements Model {
  readonly #streaming: StreamingModel;
  readonly #lease: Lease;
  readonly #call: Call;
  readonly #transcript: Transcript;
  readonly #limits: Limits;
  readonly #deadline: number;

  constructor(streaming: StreamingModel, lease: Lease, call: Call, transcript: Transcript, briefing: Briefing) {
    const { request, launch } = briefing;
    this.#streaming = streaming;
    this.#lease = lease;
    this.#call = call;
    this.#transcript = transcript;
    this.#limits = launch.limits;
    // A human who is to review the plan is waiting for it.
    const isAwaited = request.reviewPlan && call.role === 'orchestrator';
    this.#deadline = (!isAwaited && deadlineOf(request.by ?? '', lease.mission.created_at)) || 0;
  }

  async reply(prompt: Prompt): Promise<Answer> {
    const { batch } = this.#transcript;
    if (batch) return this.#collect(prompt, batch);
    return (await this.#ticketFor(prompt)) ?? this.#stream(prompt);
  }

  summarise(prompt: Prompt): ReturnType<Model['summarise']> {
    return this.#streaming.summarise(prompt);
  }

  get #stepsLeft(): number {
    return Math.max(1, stepsOf(this.#lease.mission).filter((step) => !isSettled(step)).length);
  }

  /** There is none while a new direction waits for its plan, since that waits for every step at work. */
  async #slackMs(): Promise<number> {
    const { db, mission } = this.#lease;
    const isSteered =
      (await lastEventId(db, mission.id, ['steered'])) > (await lastEventId(db, mission.id, ['planned']));
    return isSteered ? 0 : Math.max(0, this.#deadline - this.#stepsLeft * STEP.ms - Date.now());
  }

  async #ticketFor(prompt: Prompt): Promise<Batched | undefined> {
    const lease = this.#lease;
    const { db, mission } = lease;
    // Batches take no fallback. And whatever kept a batch from being run, the stream knows how to deal with it.
    if (prompt.wantsFallback || this.#transcript.failure) return undefined;
    if (!(await connect()).batches) return void (await remark(lease, NO_BATCHES));
    const past = await batchesOf(db, mission.id);
    const those = (state: string): number => past.filter((batch) => batch.state === state).length;
    if (those('refused') + those('lost') > those('answered')) return undefined;

    const calls = await readCalls(db, mission.id);
    const requests = sum(calls.map((call) => call.requests));
    const turnUsd = mission.cost_usd / (requests || 1);
    const outlook = { slackMs: await this.#slackMs(), stepsLeft: this.#stepsLeft, turnUsd, past };
    const roleHasWorked = calls.some((call) => call.role === this.#call.role && call.requests);
    const size = sizeOfTurn(prompt, this.#transcript.replies, roleHasWorked);
    const cacheLife = chooseBatch({ ...size, tariff: tariffFor(lease, prompt) }, outlook);
    return cacheLife && { kind: 'batched', ticket: randomUUID(), cacheLife };
  }

  /** What a batch wrote may be out of a stream's reach. Writing it again comes off what batches have saved. */
  async #stream(prompt: Prompt): Promise<Answer> {
    const last = this.#transcript.replies.at(-1)?.spend;
    const answer = await this.#streaming.reply(prompt);
    if (answer.kind !== 'reply' || last?.savedUsd === undefined) return answer;
    const missed = Math.max(0, last.input - answer.spend.cached);
    await lessenSaving(this.#lease.db, this.#call.id, rewritingUsd(tariffFor(this.#lease, prompt), missed));
    return answer;
  }

  async #collect(prompt: Prompt, batched: Batched): Promise<Answer> {
    const lease = this.#lease;
    await this.#streaming.keeper.stop();
    const sentAt = (await findBatch(lease.db, batched.ticket))?.sent_at ?? (await this.#send(prompt, batched));
    if (typeof sentAt !== 'number') return sentAt;
    while (true) {
      lease.yieldIfReplaced();
      const slackMs = await this.#slackMs();
      const settled = await settle(lease, batched.ticket, !slackMs);
      if (settled?.state === 'answered') {
        this.#streaming.learnFrom(prompt, settled.spend);
        if (batched.cacheLife === '5m') this.#streaming.keeper.keep(prompt);
        return { ...(await connect()).messages.outcomeOfWhole(settled.message, prompt), spend: settled.spend };
      }
      if (settled) return unbatched(settled);

      const waitedMs = Date.now() - sentAt;
      const waitMs = Math.max(PAUSE_MS.least, Math.min(waitedMs / 4, slackMs || 2 * PAUSE_MS.held, PAUSE_MS.most));
      await this.#showWait(waitedMs, slackMs, waitMs);
      if (waitMs > PAUSE_MS.held && !this.#needsItsProcesses()) return { kind: 'waiting', waitMs };
      await sleep(waitMs, undefined, { signal: lease.signal });
    }
  }

  /** Gives the time of sending, or why the batch is known not to exist. */
  async #send(prompt: Prompt, { ticket, cacheLife }: Batched): Promise<number | Failure> {
    const lease = this.#lease;
    const { messages, batches } = await connect();
    const cached = this.#transcript.replies.at(-1)?.spend.input ?? 0;
    const quote = this.#streaming.quote(prompt, inBatch(tariffFor(lease, prompt)), cacheLife);
    const { maxTokens } = await admit(lease, this.#limits, prompt, quote);
    lease.note({ reserved: undefined });
    if (!batches || !(await this.#slackMs())) return unbatched({ state: 'unrun', why: 'It was not sent.' });

    const row = { ticket, mission: lease.mission.id, call: this.#call.id, model: prompt.model, sent_at: Date.now() };
    const batch = await lease.write({}, (tx) =>
      addBatch(tx, { ...row, most_usd: quote.usdFor(maxTokens), cached_tokens: cached }),
    );
    const sent = await batches.send(ticket, messages.paramsFor({ ...prompt, cacheLife }, maxTokens));
    if (typeof sent === 'string') await identifyBatch(lease.db, ticket, sent);
    if (typeof sent !== 'object') return batch.sent_at;
    await settleBatch(lease.db, batch, { state: sent.state });
    return unbatched(sent);
  }

  #showWait(waitedMs: number, slackMs: number, waitMs: number): Promise<void> {
    const { role, step, round } = this.#call;
    const text = slackMs
      ? `Waiting for a batch: ${duration(waitedMs)} so far, with ${duration(slackMs)} to spare`
      : 'Waiting for a batch to be cancelled';
    const at = { role, step: step ?? undefined, round: round ?? undefined };
    return this.#lease.announce({ ...at, text, retryAt: Date.now() + waitMs });
  }

  /** To wait on Temporal's timers is to end the sandbox and the MCP servers, with whatever the role has going there. */
  #needsItsProcesses(): boolean {
    const servers = Object.values(this.#lease.settings.mcpServers);
    return (
      mayHaveProcesses(this.#transcript.entries) ||
      servers.some(({ roles }) => roles.some((one) => one === this.#call.role))
    );
  }
}

function unbatched({ state, why }: { state: string; why: string }): Failure {
  const refusal = `A batch was refused, so turns may be streamed at the full price: ${oneLine(why)}`;
  return {
    kind: 'failure',
    fault: 'unbatched',
    text: `The batch was not run. ${why}`,
    remarks: state === 'refused' ? [refusal] : [],
  };
}
