// Each call's conversation, entry by entry. It is only ever appended to.

import type Anthropic from '@anthropic-ai/sdk';
import type { Effort } from '../base/settings/schema.ts';
import type { Visual } from '../base/visuals.ts';
import type { Batched, Failure, Reply } from '../model/model.ts';
import type { Spend } from '../model/prices.ts';
import type { ToolResult } from '../tools/tool.ts';
import { chargeCall } from './calls.ts';
import type { Db } from './tables.ts';
import { loadVisuals, storeVisuals } from './visuals.ts';

/** Everything that a conversation's requests begin with. */
export interface Opening {
  kind: 'opened';
  model: string;
  effort: Effort;
  system: string;
  tools: Anthropic.Tool[];
  /** What the role's calls in this mission share, then what is particular to this one. */
  brief: [shared: string, particular: string];
  /** Shown between the two: the files that several steps name. */
  commonFiles?: string;
  /** Shown before the shared part and before the particular one: what came with the goal, and with a hand-in. */
  attached?: Visual[];
  evidence?: Visual[];
  /** The last word from the human that the brief includes. */
  heard: number;
}

export type Entry =
  | Opening
  | Reply
  | Failure
  | Batched
  | ({ kind: 'result'; id: string; handIn?: unknown } & ToolResult)
  /** The next tool call was blocked before it began. */
  | { kind: 'postponed' }
  /** Something that the harness tells the model. */
  | { kind: 'notice'; about: 'repetition' | 'restart'; text: string }
  | { kind: 'resumed'; text: string; heard: number }
  /** `block` is a summary by the API, which goes before the brief. `summary` goes after it. */
  | {
      kind: 'compacted';
      model: string;
      effort: Effort;
      summary: string;
      block?: Anthropic.ContentBlockParam;
      spend?: Spend;
    };

export async function readJournal(db: Db, call: number): Promise<Entry[]> {
  const rows = await db.selectFrom('journal').select('entry').where('call', '=', call).orderBy('position').execute();
  const [opening, ...rest] = rows.map(({ entry }) => JSON.parse(entry));
  if (!opening) return [];
  const [attached, evidence] = [await loadVisuals(db, opening.attached), await loadVisuals(db, opening.evidence)];
  return [{ ...opening, attached, evidence }, ...rest];
}

/** Every call of a mission opens with its attachments, so an opening only refers to what it shows. */
async function storedForm(db: Db, entry: Entry): Promise<object> {
  if (entry.kind !== 'opened') return entry;
  const { attached = [], evidence = [] } = entry;
  return { ...entry, attached: await storeVisuals(db, attached), evidence: await storeVisuals(db, evidence) };
}

export async function appendEntry(db: Db, call: number, position: number, entry: Entry): Promise<void> {
  await db
    .insertInto('journal')
    .values({ call, position, entry: JSON.stringify(await storedForm(db, entry)) })
    .execute();
  if (entry.kind === 'compacted')
    await db.updateTable('calls').where('id', '=', call).set({ model: entry.model }).execute();
  const spend = spendOf(entry);
  if (spend) await chargeCall(db, call, spend);
}

/** What an entry adds to the cost. A batch has been counted already, when it was settled. */
export const spendOf = (entry: Entry): Spend | undefined =>
  'spend' in entry && entry.spend?.savedUsd === undefined ? entry.spend : undefined;
