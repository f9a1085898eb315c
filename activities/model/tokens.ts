// Estimates of size, for before a request is sent and for an endpoint that does not count.
import type Anthropic from '@anthropic-ai/sdk';
import { sum } from '../base/lists.ts';
import type { Prompt } from './model.ts';

/** On the high side for prose and code. */
const BYTES_PER_TOKEN = 3;
/** The API scales a picture down to about this. */
const PICTURE_TOKENS = 4800;
/** A page is read as text and as a picture. Compression may hide a PDF's pages, and then its size stands in. */
const PAGE_TOKENS = 3000;
const BYTES_PER_PAGE = 20_000;

export const tokensInBytes = (bytes: number): number => Math.ceil(bytes / BYTES_PER_TOKEN);

const tokensInJson = (value: unknown): number => tokensInBytes(Buffer.byteLength(JSON.stringify(value)));

function pagesIn(base64: string): number {
  const pdf = Buffer.from(base64, 'base64').toString('latin1');
  return pdf.match(/\/Type\s*\/Page\b/g)?.length ?? Math.ceil(pdf.length / BYTES_PER_PAGE);
}

type Block = Anthropic.ContentBlockParam;

function measure(block: Block): number {
  if (block.type === 'image') return PICTURE_TOKENS;
  if (block.type === 'document' && block.source.type === 'base64') return pagesIn(block.source.data) * PAGE_TOKENS;
  if (block.type === 'tool_result' && Array.isArray(block.content)) return tokensInBlocks(block.content as Block[]);
  return tokensInJson(block);
}

/** A conversation sends the same tools and blocks again with every turn. */
const measured = new WeakMap<object, number>();

function total<Part extends object>(parts: Part[], tokensOf: (part: Part) => number): number {
  for (const part of parts) if (!measured.has(part)) measured.set(part, tokensOf(part));
  return sum(parts.map((part) => measured.get(part) ?? 0));
}

const tokensInBlocks = (blocks: Block[]): number => total(blocks, measure);

export const tokensIn = ({ system, tools, messages }: Prompt): number =>
  messages.reduce(
    (sum, { content }) => sum + tokensInBlocks(content),
    tokensInJson(system) + total(tools, tokensInJson),
  );
