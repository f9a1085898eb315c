// The Batches API, used for one request a batch. A ticket is that request's `custom_id`.
import type Anthropic from '@anthropic-ai/sdk';
import { sum } from '../base/lists.ts';
import type { Endpoint } from './endpoint.ts';
import { classify, describeFault, fieldsOf } from './faults.ts';
import type { Failure } from './model.ts';
import type { Params } from './params.ts';

type Batch = Anthropic.Beta.Messages.BetaMessageBatch;
type Line = Anthropic.Beta.Messages.BetaMessageBatchIndividualResponse;

/** A batch that was not run, and so not billed. If it was `refused`, the next is likely to be too. */
export interface Unanswered {
  state: 'refused' | 'unrun';
  why: string;
}

export type Ended = Unanswered | { state: 'answered'; message: Anthropic.Beta.BetaMessage; tookMs: number };

const SENDING = { timeout: 5 * 60_000 };
const ASKING = { timeout: 30_000 };
/** How far from its sending a batch may be dated, for a slow upload and clocks that differ. */
const DATED_WITHIN_MS = 15 * 60_000;

export class Batches {
  readonly #endpoint: Endpoint;
  readonly #api: Anthropic.Beta.Messages.Batches;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
    this.#api = endpoint.api.beta.messages.batches;
  }

  /** Gives the batch's id, or why there is none, or nothing if the answer was lost and there may be one. */
  async send(ticket: string, { betas, ...params }: Params): Promise<string | Unanswered | undefined> {
    try {
      const batch = await this.#api.create({ requests: [{ custom_id: ticket, params }], betas }, SENDING);
      return batch.processing_status ? batch.id : { state: 'refused', why: 'The answer was not a batch.' };
    } catch (error) {
      const { status = 0 } = fieldsOf(error);
      const why = describeFault(error);
      if (this.faultOf(error) !== 'wait') return { state: 'refused', why };
      // A gateway's 5xx may stand for an answer that it lost, unless it has no batches to show at all.
      const mayExist = !status || (status >= 500 && (await this.#canList()));
      return mayExist ? undefined : { state: 'unrun', why };
    }
  }

  /**
   * The batch that holds a ticket, when its id was lost. The API has no idempotency key, and shows a ticket only in
   * results, so `unsure` says that a batch which might be the one has yet to end. `known` are those of other tickets.
   */
  async find(ticket: string, sentAt: number, known: string[]): Promise<{ id?: string; unsure?: boolean }> {
    let unsure = false;
    for await (const batch of this.#api.list({ limit: 100 }, ASKING)) {
      const lateMs = Date.parse(batch.created_at) - sentAt;
      if (lateMs < -DATED_WITHIN_MS) break;
      if (lateMs > DATED_WITHIN_MS || known.includes(batch.id) || requestsIn(batch) > 1) continue;
      if (batch.processing_status !== 'ended') unsure = true;
      else if (await this.#resultOf(batch.id, ticket)) return { id: batch.id };
    }
    return { unsure };
  }

  /** How it ended, or nothing if it has not. One that is cancelled may still run, so it has to end like any other. */
  async look(id: string, ticket: string, cancel: boolean): Promise<Ended | undefined> {
    let batch = await this.#api.retrieve(id, {}, ASKING);
    // It may end first, and then it cannot be cancelled.
    if (cancel && batch.processing_status === 'in_progress')
      batch = await this.#api.cancel(id, {}, ASKING).catch(() => batch);
    if (batch.processing_status !== 'ended') return undefined;

    const result = await this.#resultOf(id, ticket);
    if (!result) throw new Error("The batch's results were cut short.");
    if (result.type === 'succeeded') {
      const endedAt = batch.ended_at ? Date.parse(batch.ended_at) : Date.now();
      return { state: 'answered', message: result.message, tookMs: endedAt - Date.parse(batch.created_at) };
    }
    if (result.type !== 'errored')
      return { state: 'unrun', why: result.type === 'expired' ? 'It expired.' : 'It was cancelled.' };
    const { type, message } = result.error.error;
    const mayPass = ['api_error', 'overloaded_error', 'rate_limit_error', 'timeout_error'].includes(type);
    return { state: mayPass ? 'unrun' : 'refused', why: describeFault(message) };
  }

  faultOf(error: unknown): Failure['fault'] {
    return classify(error, this.#endpoint.route).fault;
  }

  #canList(): Promise<boolean> {
    return this.#api.list({ limit: 1 }, ASKING).then(
      () => true,
      () => false,
    );
  }

  /** The SDK would follow the batch's `results_url`, which may lead past a gateway, and take the gateway's key there. */
  async #resultOf(id: string, ticket: string): Promise<Line['result'] | undefined> {
    const path = `/v1/messages/batches/${encodeURIComponent(id)}/results`;
    const response = await this.#endpoint.api
      .get(path, { signal: AbortSignal.timeout(ASKING.timeout), headers: { Accept: 'application/binary' } })
      .asResponse();
    const lines = (await response.text()).split('\n').filter((line) => line.trim());
    return lines.map((line): Line => JSON.parse(line)).find(({ custom_id }) => custom_id === ticket)?.result;
  }
}

const requestsIn = ({ request_counts }: Batch): number => sum(Object.values(request_counts ?? {}));
