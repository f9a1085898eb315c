// What the writer proposes. A finding binds nobody until a human makes a directive of it.
import { createHash } from 'node:crypto';
import type { Selectable } from 'kysely';
import type { Role } from '../../workflows/crew.ts';
import { InputError } from '../errors.ts';
import { clip, oneLine, plain } from '../text/prose.ts';
import { index } from './search.ts';
import type { Db, Tables } from './tables.ts';

export type FindingState = Tables['findings']['state'];

export interface Proposal {
  role: Role | null;
  topic: string;
  observation: string;
  rule: string;
}

export interface Sighting {
  mission: string | null;
  step: number | null;
}

export interface Finding extends Proposal, Sighting {
  id: number;
  repository: string;
  state: FindingState;
  /** How often it was filed. `mission` and `step` are those of the first time. */
  count: number;
}

export interface Pattern {
  topic: string;
  repositories: number;
  findings: Finding[];
}

export const topicName = (text: string): string =>
  clip(
    plain(text)
      .toLowerCase()
      .normalize()
      .replace(/[^\p{L}\p{N}\p{M}+#]+/gu, ' ')
      .trim()
      .replaceAll(' ', '-'),
    60,
  ) || 'general';

/** Two wordings that differ only in case, spacing and a full stop are one rule. */
export const ruleKey = (rule: string): string =>
  createHash('sha256')
    .update(
      oneLine(rule, rule.length + 1)
        .toLowerCase()
        .replace(/[.!]$/, ''),
    )
    .digest('hex')
    .slice(0, 32);

export function findRepeat(db: Db, repository: string, proposal: Proposal): Promise<{ id: number } | undefined> {
  return db
    .selectFrom('findings')
    .select('id')
    .where('repository', '=', repository)
    .where('rule_key', '=', ruleKey(proposal.rule))
    .where((eb) => eb.or([eb('topic', '=', topicName(proposal.topic)), eb('state', '=', 'rejected')]))
    .executeTakeFirst();
}

/** Files a finding, or counts a repeat on the first. A rejected rule stays rejected under any topic. */
export async function fileFinding(
  db: Db,
  repository: string,
  proposal: Proposal,
  sighting: Sighting,
  { state = 'proposed', at = Date.now() }: { state?: FindingState; at?: number } = {},
): Promise<number> {
  const text = {
    topic: topicName(proposal.topic),
    observation: plain(proposal.observation),
    rule: plain(proposal.rule),
  };
  const repeat = await findRepeat(db, repository, proposal);
  const { id } =
    repeat ??
    (await db
      .insertInto('findings')
      .values({ ...text, role: proposal.role, repository, rule_key: ruleKey(proposal.rule), state, created_at: at })
      // Two hosts may file one finding at once.
      .onConflict((conflict) => conflict.columns(['repository', 'rule_key', 'topic']).doUpdateSet({ repository }))
      .returning('id')
      .executeTakeFirstOrThrow());
  await db
    .insertInto('sightings')
    .values({ finding: id, ...sighting, at })
    .execute();
  if (!repeat) {
    const title = `${text.topic}: ${text.rule}`;
    await index(db, {
      kind: 'finding',
      title,
      body: text.observation,
      repository,
      mission: sighting.mission,
      finding: id,
    });
  }
  return id;
}

export interface FindingFilter {
  id?: number;
  topic?: string;
  mission?: string;
  states?: FindingState[];
}

export async function readFindings(db: Db, { id, topic, mission, states }: FindingFilter = {}): Promise<Finding[]> {
  let query = db.selectFrom('findings').innerJoin('sightings', 'finding', 'id').selectAll().orderBy('id').orderBy('at');
  if (id !== undefined) query = query.where('id', '=', id);
  if (topic) query = query.where('topic', '=', topic);
  if (states) query = query.where('state', 'in', states);
  if (mission)
    query = query.where('id', 'in', db.selectFrom('sightings').select('finding').where('mission', '=', mission));
  const findings = new Map<number, Finding>();
  for (const row of await query.execute()) {
    const finding = findings.get(row.id) ?? firstSighting(row);
    finding.count += 1;
    findings.set(row.id, finding);
  }
  return [...findings.values()];
}

function firstSighting(row: Selectable<Tables['findings']> & Sighting): Finding {
  const { id, role, topic, observation, rule, state, repository, mission, step } = row;
  return { id, role, topic, observation, rule, state, repository, mission, step, count: 0 };
}

export async function getFinding(db: Db, id: number): Promise<Finding> {
  const [finding] = await readFindings(db, { id });
  if (!finding) throw new InputError(`There is no finding ${id}. \`bishop findings --all\` lists them.`);
  return finding;
}

export async function setFindingState(db: Db, ids: number[], state: FindingState): Promise<void> {
  for (const id of ids) await db.updateTable('findings').set({ state }).where('id', '=', id).execute();
}

/** Topics found in two or more repositories, and not yet answered by a directive for all of them. */
export async function readPatterns(db: Db): Promise<Pattern[]> {
  const settled = db
    .selectFrom('directives')
    .select('topic')
    .where('repository', 'is', null)
    .where('retired_at', 'is', null);
  const answered = new Set((await settled.execute()).map(({ topic }) => topic));
  const byTopic = new Map<string, Finding[]>();
  for (const finding of await readFindings(db, { states: ['proposed', 'approved'] })) {
    if (!byTopic.has(finding.topic)) byTopic.set(finding.topic, []);
    byTopic.get(finding.topic)?.push(finding);
  }
  return [...byTopic]
    .map(([topic, findings]) => ({ topic, repositories: new Set(findings.map((f) => f.repository)).size, findings }))
    .filter(({ topic, repositories }) => repositories > 1 && !answered.has(topic))
    .sort((a, b) => b.repositories - a.repositories);
}

/** The commonest topics: the only thing about past findings that the writer sees. */
export async function knownTopics(db: Db): Promise<string[]> {
  const topics = db.selectFrom('findings').select('topic').groupBy('topic');
  const rows = await topics
    .orderBy((eb) => eb.fn.countAll(), 'desc')
    .orderBy('topic')
    .limit(200)
    .execute();
  return rows.map(({ topic }) => topic);
}
