// One request to the Messages API, and how it ended.
import type Anthropic from '@anthropic-ai/sdk';
import { InputError } from '../base/errors.ts';
import type { Settings } from '../base/settings/schema.ts';
import { duration, oneLine } from '../base/text/prose.ts';
import { noteReply, pause } from './backoff.ts';
import { billFor } from './bill.ts';
import { type Endpoint, idOn } from './endpoint.ts';
import { classify, isRateLimit } from './faults.ts';
import type { Failure, Prompt, Reply } from './model.ts';
import { COMPACTION_BETA, Dialect, type Params } from './params.ts';
import { type Spend, spendFor, type Tariff } from './prices.ts';
import { type Route, withoutCredentials } from './route.ts';
import { Received, type StreamEvent } from './stream.ts';
import { hasThinking } from './thinking.ts';

/** What a request may take. */
export interface Bounds {
  maxTokens: number;
  deadlineMs: number;
  /** How long it may send nothing but pings. */
  silenceMs: number;
  signal?: AbortSignal;
}

type Outcome = Omit<Reply, 'spend'> | Failure;
type Opened = { data: AsyncIterable<StreamEvent>; response: Response };

/** A finished stream is read to its end so that the connection can be used again, unless a gateway holds it open. */
const LINGER_MS = 1000;
/** The longest that a renewal of the cache may take. */
export const RENEWAL_MS = 30_000;

export class Messages {
  readonly #endpoint: Endpoint;
  readonly #dialects: Map<string, Dialect> = new Map();

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  async request(prompt: Prompt, settings: Pick<Settings, 'prices'>, bounds: Bounds): Promise<Reply | Failure> {
    const received = new Received();
    const began = performance.now();
    const error = await this.#receive(prompt, bounds, received).catch((caught: unknown) => caught);
    const outcome = received.stop
      ? this.#outcomeOf(received, prompt)
      : { ...this.#failureOf(error, prompt), tookMs: Math.round(performance.now() - began) };
    if (outcome.kind === 'failure' && !received.started) return outcome;

    const { spend, remarks } = billFor(received, prompt, bounds.maxTokens, settings);
    for (const option of this.#dialectOf(prompt).rejected)
      remarks.push(`The endpoint rejects ${option} for ${prompt.model}, so requests go without.`);
    return { ...outcome, spend, ...(remarks.length > 0 && { remarks }) };
  }

  /** Sends a prompt again for no tokens, which renews its cache entry. Gives what that cost, or nothing if it failed. */
  renew(prompt: Prompt, tariff: Tariff): Promise<Spend | undefined> {
    const params = this.paramsFor({ ...prompt, wantsSummary: false, wantsFallback: false }, 0);
    return this.#endpoint.api.beta.messages.create(params, { timeout: RENEWAL_MS }).then(
      ({ usage }) => usage && spendFor(usage, tariff),
      () => undefined,
    );
  }

  /** An endpoint that does not know the parameter might ignore it, and bill a turn. So it is asked first. */
  async canSummarise({ model }: Prompt): Promise<boolean> {
    const { api, route } = this.#endpoint;
    if (!route.supports.includes('models')) return false;
    const asked = api.beta.models.retrieve(model, { betas: [COMPACTION_BETA] }, { timeout: 10_000 });
    return !!(await asked.catch(() => undefined))?.capabilities?.compaction?.summarize.supported;
  }

  paramsFor(prompt: Prompt, maxTokens: number): Params {
    const { route } = this.#endpoint;
    const wantsFallback = prompt.wantsFallback && route.supports.includes('fallback');
    return this.#dialectOf(prompt).paramsFor({ ...prompt, wantsFallback, model: idOn(route, prompt.model) }, maxTokens);
  }

  outcomeOfWhole(message: Anthropic.Beta.BetaMessage, prompt: Prompt): Outcome {
    const received = new Received();
    received.addWhole(message);
    return this.#outcomeOf(received, prompt);
  }

  #dialectOf({ model }: Prompt): Dialect {
    return this.#dialects.getOrInsertComputed(model, () => new Dialect());
  }

  /** The SDK's own timeouts take a ping for a sign of life, so they never end a stream that sends nothing else. */
  async #receive(prompt: Prompt, bounds: Bounds, received: Received): Promise<void> {
    const stop = new AbortController();
    const giveUpAfter = (ms: number, what: string): NodeJS.Timeout =>
      setTimeout(() => stop.abort(new Error(`The reply ${what} ${duration(ms)}.`)), ms);
    const deadline = giveUpAfter(bounds.deadlineMs, 'had not ended after');
    let silence = giveUpAfter(bounds.silenceMs, 'brought nothing for');
    const signal = bounds.signal ? AbortSignal.any([bounds.signal, stop.signal]) : stop.signal;
    try {
      const { data: events, response } = await this.#open(prompt, bounds.maxTokens, signal);
      if (/json|html/.test(response.headers.get('content-type') ?? ''))
        return received.addWhole(messageIn(await response.text(), this.#endpoint.route));
      for await (const event of events) {
        received.add(event);
        clearTimeout(silence);
        silence = giveUpAfter(event.type === 'message_stop' ? LINGER_MS : bounds.silenceMs, 'brought nothing for');
      }
      if (!received.stop) throw new Error('The stream ended before the reply did.');
    } catch (error) {
      throw stop.signal.reason ?? error;
    } finally {
      clearTimeout(deadline);
      clearTimeout(silence);
    }
  }

  async #open(prompt: Prompt, maxTokens: number, signal: AbortSignal): Promise<Opened> {
    const { api, route } = this.#endpoint;
    const dialect = this.#dialectOf(prompt);
    const params = this.paramsFor(prompt, maxTokens);
    return api.beta.messages
      .create({ ...params, stream: true }, { signal })
      .withResponse()
      .catch((error: unknown) => {
        if (classify(error, route).fault === 'overflow' || !dialect.learnFrom(error, params)) throw error;
        return this.#open(prompt, maxTokens, signal);
      });
  }

  #outcomeOf({ stop, refusal, content }: Received, prompt: Prompt): Outcome {
    noteReply(prompt.model);
    if (stop === 'model_context_window_exceeded')
      return { kind: 'failure', fault: 'overflow', text: 'The reply ran out of context window.' };
    if (stop !== 'refusal') return { kind: 'reply', content, stop: stop ?? null };
    const offered =
      this.#endpoint.route.supports.includes('fallback') && this.#dialectOf(prompt).takes('the refusal fallback');
    const text = `The model refused: ${refusal?.explanation ?? refusal?.category ?? 'it gave no reason'}`;
    return { kind: 'failure', fault: offered && !prompt.wantsFallback ? 'fallback' : 'refusal', text };
  }

  #failureOf(error: unknown, { model, messages }: Prompt): Failure {
    const { fault, ...rest } = classify(error, this.#endpoint.route);
    if (fault === 'wait' && isRateLimit(error)) pause(model, rest.waitMs);
    return { kind: 'failure', fault: fault === 'stale-thinking' && !hasThinking(messages) ? 'ask' : fault, ...rest };
  }
}

/** Whatever else answers 200, such as a sign-in page, will do so all night. */
function messageIn(body: string, { urlVariable }: Route): Anthropic.Beta.BetaMessage {
  const message = body.trimStart().startsWith('{') ? JSON.parse(body) : undefined;
  if (Array.isArray(message?.content)) return message;
  const said = oneLine(withoutCredentials(body));
  throw new InputError(`The endpoint's answer is not of the Messages API: ${said}\nCheck ${urlVariable}.`);
}
