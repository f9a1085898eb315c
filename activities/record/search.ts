// Ranked full-text search: the one place where the two databases differ.
import { type Insertable, sql } from 'kysely';
import { clip, oneLine, plain } from '../text/prose.ts';
import { isShared } from './database.ts';
import type { Db, Tables } from './tables.ts';

export interface Hit {
  kind: 'mission' | 'plan' | 'issue' | 'debrief' | 'finding';
  mission: string | null;
  finding: number | null;
  title: string;
  excerpt: string;
}

type Document = Insertable<Tables['search']> & { kind: Hit['kind'] };

export async function index(db: Db, document: Document): Promise<void> {
  // Postgres refuses a tsvector of more than 1 MB.
  const text = { title: oneLine(document.title, 500), body: clip(plain(document.body), 100_000) };
  await db
    .insertInto('search')
    .values({ ...document, ...text })
    .execute();
}

/** Only the words of `text` count, so nothing in it is query syntax. Documents with every word come first. */
export async function search(db: Db, text: string, repository?: string, most: number = 20): Promise<Hit[]> {
  const words = [
    ...new Set(
      text
        .slice(0, 2000)
        .normalize()
        .match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu),
    ),
  ].slice(0, 32);
  if (!words.length) return [];
  const find = isShared(db) ? inPostgres : inSqlite;
  const hits = await find(db, words, true, repository, most);
  if (hits.length < most && words.length > 1) hits.push(...(await find(db, words, false, repository, most)));
  const distinct = new Map(hits.map((hit) => [`${hit.kind} ${hit.mission} ${hit.title} ${hit.finding}`, hit]));
  return [...distinct.values()].slice(0, most).map((hit) => ({ ...hit, excerpt: oneLine(hit.excerpt, 600) }));
}

type Find = (db: Db, words: string[], all: boolean, repository: string | undefined, most: number) => Promise<Hit[]>;

const within = (repository: string | undefined) => (repository ? sql`and repository = ${repository}` : sql``);

const inSqlite: Find = async (db, words, all, repository, most) => {
  const query = words.map((word) => `"${word}"`).join(all ? ' AND ' : ' OR ');
  const found = sql<Hit>`
    select kind, mission, finding, title, snippet(search, 1, '', '', '…', 48) as excerpt from search
    where search match ${query} and rank match 'bm25(3, 1)' ${within(repository)} order by rank limit ${most}`;
  return (await found.execute(db)).rows;
};

const inPostgres: Find = async (db, words, all, repository, most) => {
  const found = sql<Hit>`
    select kind, mission, finding, title,
      ts_headline('english', body, query, 'StartSel="", StopSel="", MinWords=32, MaxWords=48') as excerpt
    from search, to_tsquery('english', ${words.join(all ? ' & ' : ' | ')}) query
    where words @@ query ${within(repository)} order by ts_rank(words, query, 1) desc limit ${most}`;
  return (await found.execute(db)).rows;
};
