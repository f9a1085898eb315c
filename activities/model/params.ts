// A request's parameters, less the optional ones that the endpoint has rejected for this model.
import type Anthropic from '@anthropic-ai/sdk';
import type { Effort } from '../base/settings/schema.ts';
import { describeFault, fieldsOf } from './faults.ts';
import type { Prompt } from './model.ts';
import { isSummary } from './thinking.ts';

export type Params = Omit<Anthropic.Beta.Messages.MessageCreateParamsNonStreaming, 'stream'>;
type Block = Anthropic.ContentBlockParam;
type Marker = Anthropic.CacheControlEphemeral;

/** Thinking counts toward this. */
export const usualMaxTokens = (effort: Effort): number => (effort === 'max' || effort === 'xhigh' ? 128_000 : 64_000);

/** With less room than this, a reply is likely to be cut off before it has done anything. */
export const USEFUL_TOKENS = 4096;

/** Each with the words of an error that is about it. Where two match, the first that was sent goes. */
const OPTIONS = {
  'the count of hidden thinking': /thinking-token-count|^(?!.*fallback).*beta/is,
  'the refusal fallback': /fallback|beta/i,
  effort: /output_config|effort/i,
  'automatic caching': /cache_control/i,
  'prompt caching': /cache_control|prompt caching/i,
  pictures: /(image|vision|multimodal).{0,40}(not |un)supported|not support.{0,20}(image|vision|multimodal)/i,
};
type Option = keyof typeof OPTIONS;

export const COMPACTION_BETA = 'compact-2026-09-04';
const SUMMARY_INSTRUCTIONS =
  'Write the notes from which you will go on with this task, once the conversation so far is gone. You will still have ' +
  'your brief, and the files as they are. Say what is done and in which files, what you have learnt about the code, ' +
  'what you tried that failed, and what is left. Keep exact paths, names, commands and error messages. ' +
  'Leave out what you can quickly read again. Call no tool.';

/** Whether a later turn will read what this one adds to the cache. A role that can only hand in has no later turn. */
export const writesCache = ({ tools, isLast }: Prompt): boolean => tools.length > 1 && !isLast;

const NO_PICTURE: Block = { type: 'text', text: '(A picture was here, which this model cannot see.)' };

/** What one model at the endpoint will not take. It is learnt from errors, which cost nothing. */
export class Dialect {
  readonly #dropped: Set<Option> = new Set();
  #maxTokens: number = Number.POSITIVE_INFINITY;

  takes(option: Option): boolean {
    return !this.#dropped.has(option);
  }

  /** In words, for the user. */
  get rejected(): string[] {
    const cap = Number.isFinite(this.#maxTokens) ? [`replies of more than ${this.#maxTokens} tokens`] : [];
    return [...this.#dropped, ...cap];
  }

  paramsFor(prompt: Prompt, maxTokens: number): Params {
    const { model, effort, system, tools, wantsSummary } = prompt;
    const hasSummary = prompt.messages[0]?.content.some(isSummary);
    const fallback = prompt.wantsFallback && this.takes('the refusal fallback');
    const betas = [
      ...(this.takes('the count of hidden thinking') ? ['thinking-token-count-2026-05-13'] : []),
      ...(fallback ? ['server-side-fallback-2026-07-01'] : []),
      ...(wantsSummary || hasSummary ? [COMPACTION_BETA] : []),
    ];
    const marker: Marker | undefined = this.takes('prompt caching')
      ? { type: 'ephemeral', ...(prompt.cacheLife === '1h' && { ttl: '1h' }) }
      : undefined;
    const automatic = marker && writesCache(prompt) && this.takes('automatic caching');
    const messages = prompt.messages.map(({ role, content }) => ({ role, content: this.#blocks(content, marker) }));
    // A last turn marks where the one before it ended, and so reads all that and writes nothing.
    const marked = messages.at(writesCache(prompt) ? -1 : -3)?.content;
    if (marker && marked && !automatic) marked.push({ ...marked.pop(), cache_control: marker } as Block);
    return {
      model,
      max_tokens: Math.min(maxTokens, this.#maxTokens),
      ...(this.takes('effort') && { output_config: { effort } }),
      tools,
      system: [{ type: 'text', text: system, cache_control: marker }],
      messages,
      ...(automatic && { cache_control: marker }),
      ...(wantsSummary && { compaction: { type: 'summarize', instructions: SUMMARY_INSTRUCTIONS } }),
      ...(fallback && { fallbacks: 'default' }),
      ...(betas.length > 0 && { betas }),
    };
  }

  /** Drops what the error objects to, and says whether there was such a thing. `sent` is what it answers. */
  learnFrom(error: unknown, sent: Params): boolean {
    const { status } = fieldsOf(error);
    const text = describeFault(error);
    const isRejection = status === 400 || status === 422;
    // llama.cpp answers a picture with 500.
    const suspects = isRejection
      ? optionsIn(sent)
      : optionsIn(sent).filter((option) => status && option === 'pictures');
    const option = suspects.find((name) => OPTIONS[name].test(text));
    if (option) this.#dropped.add(option);
    return !!option || (isRejection && /max_tokens/.test(text) && this.#lowerCap(text, sent.max_tokens));
  }

  /** The error usually names the most that is allowed. */
  #lowerCap(text: string, asked: number): boolean {
    const named = (text.match(/\b\d{4,6}\b/g) ?? []).map(Number).filter((tokens) => tokens < asked);
    const cap = named.length ? Math.max(...named) : Math.floor(asked / 2);
    if (cap < USEFUL_TOKENS) return false;
    this.#maxTokens = Math.min(this.#maxTokens, cap);
    return true;
  }

  /** A marker for an hour may not follow one for five minutes, so all in a request are alike. */
  #blocks(blocks: Block[], marker?: Marker): Block[] {
    return blocks.map((block) => {
      if (block.type === 'image' && !this.takes('pictures')) return NO_PICTURE;
      if (block.type === 'tool_result' && Array.isArray(block.content))
        return { ...block, content: this.#blocks(block.content as Block[]) } as Block;
      return 'cache_control' in block ? { ...block, cache_control: marker } : block;
    });
  }
}

const hasPicture = (content: unknown): boolean =>
  Array.isArray(content) && content.some((block) => block.type === 'image' || hasPicture(block.content));

function optionsIn(params: Params): Option[] {
  const present: Record<Option, unknown> = {
    'the refusal fallback': params.fallbacks,
    'the count of hidden thinking': params.betas?.some((beta) => beta.startsWith('thinking')),
    effort: params.output_config,
    'automatic caching': params.cache_control,
    'prompt caching': Array.isArray(params.system) && params.system[0]?.cache_control,
    pictures: params.messages.some(({ content }) => hasPicture(content)),
  };
  return (Object.keys(OPTIONS) as Option[]).filter((option) => present[option]);
}
