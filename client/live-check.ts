// `doctor --live`: one short real conversation with each model, sent as a mission's would be.
import { randomInt } from 'node:crypto';
import type Anthropic from '@anthropic-ai/sdk';
import { messageOf } from '../activities/base/errors.ts';
import { sum } from '../activities/base/lists.ts';
import { loadSettings } from '../activities/base/settings/load.ts';
import type { Settings } from '../activities/base/settings/schema.ts';
import { dollars, lines } from '../activities/base/text/prose.ts';
import { openEndpoint } from '../activities/model/endpoint.ts';
import { Messages } from '../activities/model/messages.ts';
import type { Prompt, Reply } from '../activities/model/model.ts';
import { DEAREST, mostUsd, tariffOf } from '../activities/model/prices.ts';
import { tokensIn } from '../activities/model/tokens.ts';
import type { Dialogue } from '../workers/programs.ts';
import type { Check } from './doctor.ts';
import { checkPrices, modelsOf } from './models.ts';
import { inspectTarget } from './target.ts';

const TURNS = 3;
const MAX_TOKENS = 1024;
const TIMEOUT_MS = 120_000;
/** For the picture and the tool results. */
const MORE_TOKENS = 500;

const GREEN_SQUARE =
  'iVBORw0KGgoAAAANSUhEUgAAAMgAAADIAQMAAACXljzdAAAAA1BMVEUAtAAn01ZmAAAAHElEQVR42u3BgQAAAADDoPlTX+EAVQEAAAAAfAYUUAABxFrmKwAAAABJRU5ErkJggg==';

const tool = (name: string, description: string, field: string): Anthropic.Tool => ({
  name,
  description,
  input_schema: { type: 'object', properties: { [field]: { type: 'string' } }, required: [field] },
});

const opening = (model: string): Prompt => ({
  model,
  effort: 'low',
  system: lines(
    'This is a test of the connection to you. Answer each message with one tool call.',
    'The numbers below mean nothing. They make this prompt long enough to be cached.',
    Array.from({ length: 700 }, (_, i) => i).join(' '),
  ),
  tools: [tool('look', 'Look at something.', 'at'), tool('report', 'Say what you saw.', 'saw')],
  messages: [{ role: 'user', content: [{ type: 'text', text: 'Look at the note.' }] }],
});

function mostFor(model: string, settings: Settings): number {
  const input = tokensIn(opening(model)) + MORE_TOKENS + (TURNS - 1) * MAX_TOKENS;
  return TURNS * mostUsd(tariffOf(model, settings) ?? DEAREST, input, MAX_TOKENS);
}

export const liveChecks = (repo: string | undefined, dialogue: Dialogue): Promise<Check[]> =>
  tryModels(repo, dialogue).catch((error: unknown) => [{ name: 'live', ok: false, detail: messageOf(error) }]);

async function tryModels(repo: string | undefined, { say, confirm }: Dialogue): Promise<Check[]> {
  const general = loadSettings();
  const target = repo ? await inspectTarget({ goal: 'A check', repo }, general) : undefined;
  const settings = target?.settings ?? general;
  const models = modelsOf(settings, target?.launch?.roles);
  checkPrices(models, settings);
  const messages = new Messages(await openEndpoint());
  const most = sum(models.map((model) => mostFor(model, settings)));
  say(`A short conversation with each of ${models.join(', ')} will cost at most ${dollars(most)}.`);
  if (confirm && !(await confirm('Go on?'))) return [];
  return Promise.all(models.map((model) => new Trial(messages, model, settings).run()));
}

class Trial {
  readonly #messages: Messages;
  readonly #settings: Settings;
  readonly #prompt: Prompt;
  readonly #replies: Reply[] = [];
  #usd: number = 0;

  constructor(messages: Messages, model: string, settings: Settings) {
    this.#messages = messages;
    this.#settings = settings;
    this.#prompt = opening(model);
  }

  async run(): Promise<Check> {
    const failures = await this.#converse().catch((error: unknown) => [messageOf(error)]);
    const verdict = failures.length
      ? 'something failed'
      : 'a tool call, its result, a cache hit and a picture all work';
    const remarks = new Set(this.#replies.flatMap((reply) => reply.remarks ?? []));
    const detail = lines(`${this.#prompt.model}: ${verdict} (${dollars(this.#usd)}).`, ...failures, ...remarks);
    return { name: 'live', ok: !failures.length, detail };
  }

  /** What failed. It throws a failure that leaves nothing more to try. */
  async #converse(): Promise<string[]> {
    const failures: string[] = [];
    await this.#ask('A tool call');
    if (!this.#calls().length) throw new Error('A tool call: the model made none, and a crew can do nothing without.');

    const number = `${randomInt(100_000, 1_000_000)}`;
    this.#answer([{ type: 'text', text: `The note says ${number}. Report that number.` }]);
    if (!(await this.#ask('A tool result')).includes(number))
      failures.push('A tool result: the model did not repeat the number in it.');

    this.#answer([
      { type: 'text', text: 'Now report the colour of this picture, in English.' },
      { type: 'image', source: { type: 'base64', media_type: 'image/png', data: GREEN_SQUARE } },
    ]);
    const colour = await this.#ask('A picture').catch((error: unknown) => void failures.push(messageOf(error)));
    if (colour && !/green/i.test(colour)) failures.push('A picture: the model did not name its colour.');

    if (!this.#replies.some(({ spend }) => spend.cached))
      failures.push('A cache hit: none was reported, so a mission may cost several times as much.');
    return failures;
  }

  /** What the model said and called, as text. */
  async #ask(testing: string): Promise<string> {
    const bounds = { maxTokens: MAX_TOKENS, deadlineMs: TIMEOUT_MS, silenceMs: TIMEOUT_MS };
    const answer = await this.#messages.request(this.#prompt, this.#settings, bounds);
    this.#usd += answer.spend?.usd ?? 0;
    if (answer.kind === 'failure') throw new Error(`${testing}: ${answer.text}`);
    this.#replies.push(answer);
    this.#prompt.messages.push({ role: 'assistant', content: answer.content });
    return JSON.stringify(answer.content.filter(({ type }) => type === 'text' || type === 'tool_use'));
  }

  #calls(): Anthropic.ToolUseBlockParam[] {
    return this.#replies.at(-1)?.content.filter((block) => block.type === 'tool_use') ?? [];
  }

  #answer(content: (Anthropic.TextBlockParam | Anthropic.ImageBlockParam)[]): void {
    const results = this.#calls().map(({ id }) => ({ type: 'tool_result' as const, tool_use_id: id, content }));
    this.#prompt.messages.push({ role: 'user', content: results.length ? results : content });
  }
}
