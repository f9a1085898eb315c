// The files that go with a goal. They are read here, at launch, and reach any worker through the record.
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { InputError, messageOf } from '../activities/base/errors.ts';
import { sum } from '../activities/base/lists.ts';
import { decode, decodeExactly } from '../activities/base/text/encoding.ts';
import { oneLine } from '../activities/base/text/prose.ts';
import { type Allowance, fitIn, type Visual } from '../activities/base/visuals.ts';
import type { Attachments } from '../activities/record/artifacts.ts';
import { LARGEST } from '../activities/tools/files.ts';
import { show, visualTypeOf } from '../activities/tools/visuals.ts';
import { TEXT_LIMIT } from '../workflows/contract.ts';

/** Every request holds them, and must have room left for a hand-in's screenshots and for what a role reads. */
const ALLOWANCE: Allowance = { pages: 70, size: 12e6 };
const TOO_MUCH =
  `Attachments may come to ${ALLOWANCE.pages} pictures and pages, ${(ALLOWANCE.size * 0.75) / 1e6} MB of those, and ${TEXT_LIMIT} ` +
  'characters of text. Commit a longer document to the repository, where the crew reads it in parts.';

export async function readAttachments(paths: string[]): Promise<Attachments<Visual>> {
  const { texts, visuals }: Attachments<Visual> = { texts: [], visuals: [] };
  for (const path of paths) {
    try {
      const name = oneLine(basename(path));
      const bytes = await buffer(createReadStream(path, { end: LARGEST }));
      if (bytes.length > LARGEST) throw new Error(TOO_MUCH);
      const shown = visualTypeOf(bytes) && (await show(name, bytes, ALLOWANCE));
      if (shown) visuals.push(shown.visual);
      else texts.push({ name, text: textOf(name, bytes) });
      const characters = sum(texts.map(({ text }) => text.length));
      if (shown?.isPart || !fitIn(ALLOWANCE, visuals) || characters > TEXT_LIMIT) throw new Error(TOO_MUCH);
    } catch (error) {
      throw new InputError(`Cannot attach ${path}: ${messageOf(error)}`);
    }
  }
  return { texts, visuals };
}

function textOf(name: string, bytes: Buffer): string {
  if (!bytes.length) throw new Error('it is empty.');
  if (decode(bytes.subarray(0, 8000)).includes('\0'))
    throw new Error('it is not text, a PDF, or a PNG, JPEG, GIF or WebP picture.');
  return decodeExactly(bytes, name);
}
