// Brings lessons in from the original harness, or from another Bishop's record. Doing it twice adds nothing.
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { InputError } from '../../activities/errors.ts';
import { openSqlite } from '../../activities/record/database.ts';
import {
  activeDirectives,
  addDirective,
  isSameRule,
  type Rule,
  readDirectives,
} from '../../activities/record/directives.ts';
import {
  type FindingState,
  fileFinding,
  findRepeat,
  type Proposal,
  readFindings,
} from '../../activities/record/findings.ts';
import type { Db } from '../../activities/record/tables.ts';
import { nameOf } from '../../activities/workspace/source.ts';
import { changingDirectives } from '../review.ts';
import { readOriginal } from './original.ts';

export interface Haul {
  directives: (Rule & { label: string })[];
  findings: (Proposal & { state: FindingState; repository: string; at?: number })[];
  /** Each entry that was left out, and why. */
  skipped: string[];
}

export interface Imported {
  directives: number;
  findings: number;
  /** Entries that an earlier import had brought in. */
  alreadyThere: number;
  skipped: string[];
}

/** The original's directives bind `repo`, which is the folder's own repository unless named, or else all of them. */
export async function importLessons(
  db: Db,
  folder: string,
  { repo, global = false }: { repo?: string; global?: boolean } = {},
): Promise<Imported> {
  const path = resolve(folder);
  const haul = existsSync(join(path, 'record.db'))
    ? await readRecord(join(path, 'record.db'))
    : readOriginal(path, repo ?? (await nameOf(path)), global);
  if (!haul)
    throw new InputError(`${path} has neither the original harness's .claude/memory nor a record.db of Bishop's.`);

  return changingDirectives(db, async (tx) => {
    const imported: Imported = { directives: 0, findings: 0, alreadyThere: 0, skipped: haul.skipped };
    // Retired ones count, so that a second import does not bring back what the user has since retired.
    const known: Rule[] = await readDirectives(tx);
    for (const directive of haul.directives) {
      if (known.some((other) => isSameRule(other, directive))) {
        imported.alreadyThere += 1;
        continue;
      }
      try {
        known.push(await addDirective(tx, directive));
        imported.directives += 1;
      } catch (error) {
        if (!(error instanceof InputError)) throw error;
        imported.skipped.push(`${directive.label}: ${error.message}`);
      }
    }
    for (const finding of haul.findings) {
      const isRepeat = await findRepeat(tx, finding.repository, finding);
      if (!isRepeat) await fileFinding(tx, finding.repository, finding, { mission: null, step: null }, finding);
      imported[isRepeat ? 'alreadyThere' : 'findings'] += 1;
    }
    return imported;
  });
}

async function readRecord(path: string): Promise<Haul> {
  const other = await openSqlite(path);
  try {
    return {
      directives: (await activeDirectives(other)).map((directive) => ({
        ...directive,
        label: `Directive ${directive.id}`,
      })),
      findings: await readFindings(other),
      skipped: [],
    };
  } finally {
    await other.destroy();
  }
}
