// A mission's id says when it began and what it is for, and any part of it that fits no other names it.
import { sql } from 'kysely';
import { InputError } from '../base/errors.ts';
import { oneLine } from '../base/text/prose.ts';
import type { Db } from './tables.ts';

const WORDS_ROOM = 28;
const FILLERS = new Set('a an the to of in on for and or with so that is it please'.split(' '));

/** A few words of a goal, fit for a branch's name. A goal with no Latin letters has none. */
export function wordsOf(goal: string): string {
  const [line = ''] = goal.trim().slice(0, 300).split('\n');
  const letters = line
    .replace(/\S+:\/\/\S+/g, '')
    .normalize('NFKD')
    .replace(/[\p{M}'’]/gu, '')
    .toLowerCase();
  const words = (letters.match(/[a-z\d]+/g) ?? []).filter((word) => !FILLERS.has(word));
  const joined = `${words.slice(0, 4).join('-')}-`;
  return joined.slice(0, Math.max(0, joined.lastIndexOf('-', WORDS_ROOM)));
}

/** The missions that a part of an id could mean, latest first. Whole words of an id count before any other part. */
async function missionsNamed(db: Db, given: string): Promise<string[]> {
  const ids = db.selectFrom('missions').select('id');
  if (!/^[\w./:-]{1,120}$/.test(given)) return [];
  if (await ids.where('id', '=', given).executeTakeFirst()) return [given];
  // It may be the branch's name, or the id of a workflow that a Schedule started.
  const part = given.replace(/^bishop\/(?=.)/, '').replaceAll(':', '');
  const pattern = `%${part.toLowerCase().replaceAll('_', '!_')}%`;
  const rows = await ids.select('created_at').where(sql<boolean>`lower(id) like ${pattern} escape '!'`).execute();
  const found = part ? rows.sort((a, b) => b.created_at - a.created_at).map(({ id }) => id) : [];
  const closest = [found.filter((id) => id === part), found.filter((id) => hasWords(id, part))];
  return closest.find(({ length }) => length) ?? found;
}

export const hasWords = (id: string, part: string): boolean =>
  `-${id}-`.toLowerCase().includes(`-${part.toLowerCase()}-`);

export async function resolveId(db: Db, given: string): Promise<string> {
  const ids = await missionsNamed(db, given);
  if (ids.length > 1) throw ambiguous(ids);
  if (ids[0]) return ids[0];
  const instead = /^eval-\d/.test(given)
    ? 'An evaluation is followed with `bishop eval ID`, and stopped with `bishop eval ID --cancel`.'
    : '`bishop status` lists them.';
  throw new InputError(`There is no mission ${oneLine(given)}. ${instead}`);
}

export const ambiguous = (ids: string[]): InputError =>
  new InputError(`Name the mission: it could be ${ids.slice(0, 5).join(', ')}${ids.length > 5 ? ', …' : '.'}`);
