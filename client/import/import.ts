// Brings lessons in from the original harness, or from another Bishop's record. Doing it twice adds nothing.

import { existsSync, realpathSync, statSync } from 'node:fs';
import { mkdtempDisposable } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { InputError } from '../../activities/base/errors.ts';
import { count } from '../../activities/base/text/prose.ts';
import { repositoryNameOf } from '../../activities/git/source.ts';
import { addDirective, isSameRule, type Rule, readDirectives } from '../../activities/lessons/directives.ts';
import {
  type FindingState,
  fileFinding,
  findRepeat,
  type Proposal,
  readFindings,
  setFindingState,
} from '../../activities/lessons/findings.ts';
import { openCopyOf } from '../../activities/record/database.ts';
import type { Db } from '../../activities/record/tables.ts';
import { changingDirectives } from '../lessons.ts';
import { readOriginal } from './original.ts';

export interface Lessons {
  directives: (Rule & { label: string; id?: number })[];
  findings: (Proposal & { state: FindingState; repository: string; at?: number; directive?: number | null })[];
  /** Each entry that was left out, and why. */
  skipped: string[];
  /** The repository that it is all for, unless each entry names its own. */
  repository?: string;
}

export interface Imported extends Pick<Lessons, 'skipped' | 'repository'> {
  directives: number;
  findings: number;
  /** Entries that an earlier import had brought in. */
  alreadyThere: number;
}

/** The original's directives bind `repo`, which is the folder's own repository unless named, or else all of them. */
export async function importLessons(
  db: Db,
  folder: string,
  { repo, global = false }: { repo?: string; global?: boolean } = {},
): Promise<Imported> {
  const lessons = await readFolder(resolve(folder), repo, global);
  return changingDirectives(db, async (tx) => {
    const { skipped, repository } = lessons;
    const imported: Imported = { directives: 0, findings: 0, alreadyThere: 0, skipped, repository };
    // Retired ones count, so that a second import does not bring back what the user has since retired.
    const known = await readDirectives(tx);
    for (const directive of lessons.directives) {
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
    for (const finding of lessons.findings) {
      if (await findRepeat(tx, finding.repository, finding)) {
        imported.alreadyThere += 1;
        continue;
      }
      const id = await fileFinding(tx, finding.repository, finding, { mission: null, step: null }, finding);
      const made = finding.directive && lessons.directives.find((theirs) => theirs.id === finding.directive);
      if (made) await setFindingState(tx, [id], 'approved', known.find((ours) => isSameRule(ours, made))?.id);
      imported.findings += 1;
    }
    return imported;
  });
}

async function readFolder(path: string, repo: string | undefined, global: boolean): Promise<Lessons> {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) throw new InputError(`There is no folder ${path}.`);
  const original = readOriginal(path, repo ?? (await repositoryNameOf(realpathSync(path))), global);
  if (original) return original;
  if (!existsSync(join(path, 'record.db')))
    throw new InputError(`${path} has neither the original harness's .claude/memory nor a record.db of Bishop's.`);
  if (repo || global)
    throw new InputError("A record's lessons keep their own repositories. Leave out --repo and --global.");
  return readRecord(join(path, 'record.db'));
}

async function readRecord(path: string): Promise<Lessons> {
  await using scratch = await mkdtempDisposable(join(tmpdir(), 'bishop-import-'));
  const other = await openCopyOf(path, scratch.path);
  try {
    const directives = (await readDirectives(other)).map((rule) => ({ ...rule, label: `Directive ${rule.id}` }));
    const missions = (await other.selectFrom('missions').select('id').execute()).length;
    return {
      directives: directives.filter(({ retiredAt }) => !retiredAt),
      findings: await readFindings(other),
      skipped: [
        ...directives.filter(({ retiredAt }) => retiredAt).map(({ label }) => `${label}: it is retired`),
        ...(missions ? [`${count(missions, 'mission')}: only lessons are imported`] : []),
      ],
    };
  } finally {
    await other.destroy();
  }
}
