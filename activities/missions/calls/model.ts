// The model as a call gets it: priced, and within the mission's limits.
import type { Limits } from '../../base/settings/schema.ts';
import { CacheKeeper } from '../../model/cache-keeper.ts';
import { connect, disconnect } from '../../model/connection.ts';
import { RENEWAL_MS } from '../../model/messages.ts';
import type { Failure, Model, Prompt, Reply } from '../../model/model.ts';
import { usualMaxTokens } from '../../model/params.ts';
import { type CacheLife, DEAREST, mostUsd, type Spend, type Tariff } from '../../model/prices.ts';
import { tokensIn } from '../../model/tokens.ts';
import { type Call, chargeCall } from '../../record/calls.ts';
import type { Lease } from '../lease.ts';
import { checkDailyLimit } from '../limits/daily-limit.ts';
import { admit, tariffFor } from './admission.ts';
import { type Quote, roomIn } from './budget.ts';

export class StreamingModel implements Model {
  readonly keeper: CacheKeeper = new CacheKeeper((prompt) => this.#renew(prompt));
  readonly #lease: Lease;
  readonly #call: Call;
  readonly #limits: Limits;
  readonly #whileThinking: () => void;
  /** Some text is denser than the estimate allows for, and the last reply shows by how much. */
  #density: number = 1;

  /** `whileThinking` is for getting ready during the wait for a reply. */
  constructor(lease: Lease, call: Call, limits: Limits, whileThinking: () => void) {
    this.#lease = lease;
    this.#call = call;
    this.#limits = limits;
    this.#whileThinking = whileThinking;
  }

  async reply(prompt: Prompt): Promise<Reply | Failure> {
    const lease = this.#lease;
    const { messages } = await connect();
    const bounds = await admit(lease, this.#limits, prompt, this.quote(prompt, tariffFor(lease, prompt)));
    const pending = messages.request(prompt, lease.settings, bounds);
    this.keeper.keep(prompt);
    this.#whileThinking();
    const answer = await pending;
    if (answer.kind === 'reply') this.learnFrom(prompt, answer.spend);
    else await this.keeper.stop();
    if (answer.kind === 'failure' && answer.fault === 'ask') disconnect();
    return answer;
  }

  async summarise(prompt: Prompt): Promise<Reply | Failure | undefined> {
    const { messages } = await connect();
    return (await messages.canSummarise(prompt)) ? this.reply({ ...prompt, wantsSummary: true }) : undefined;
  }

  learnFrom(prompt: Prompt, { input }: Spend): void {
    this.#density = Math.max(1, input / tokensIn(prompt));
  }

  quote(prompt: Prompt, tariff: Tariff, life?: CacheLife): Quote {
    const input = tokensIn(prompt) * this.#density;
    return {
      maxTokens: usualMaxTokens(prompt.effort),
      usdFor: (output) =>
        mostUsd(tariff, input, output, life) + (prompt.wantsFallback ? mostUsd(DEAREST, input, output) : 0),
    };
  }

  /** A renewal is only a saving, so one that the budget has no room for is left out, and nobody is asked. */
  async #renew(prompt: Prompt): Promise<Spend | undefined> {
    const lease = this.#lease;
    const tariff = tariffFor(lease, prompt);
    if (tariff.cacheRead >= tariff.input) return undefined;
    await checkDailyLimit(lease);
    const usd = this.quote(prompt, tariff).usdFor(0);
    let fits = false;
    await lease.write((mission) => {
      fits = usd <= roomIn(mission, mission.budget_usd ?? this.#limits.budgetUsd);
      if (fits) lease.note({ renewing: { usd, until: Date.now() + 2 * RENEWAL_MS } });
      return {};
    });
    if (!fits) return undefined;

    const spend = await (await connect()).messages.renew(prompt, tariff);
    await lease.write(
      ({ cost_usd }) => {
        lease.note({ renewing: undefined });
        return { cost_usd: cost_usd + (spend?.usd ?? 0) };
      },
      async (tx) => spend && chargeCall(tx, this.#call.id, spend),
    );
    return spend;
  }
}
