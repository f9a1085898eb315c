// What the writer proposes. A finding binds nobody until a human makes a directive of it.
import { createHash } from 'node:crypto';
import type { Selectable } from 'kysely';
import type { Role } from '../../workflows/crew.ts';
import { InputError } from '../base/errors.ts';
import { clip, oneLine, plain } from '../base/text/prose.ts';
import { readSightings } from '../record/mission-record.ts';
import { index } from '../record/search.ts';
import type { Db, Tables } from '../record/tables.ts';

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
  /** The directive that approving it made. */
  directive: number | null;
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
        .normalize()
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
  const row = { ...text, role: proposal.role, repository, rule_key: ruleKey(proposal.rule), state, created_at: at };
  const insert = db.insertInto('findings').values(row);
  const repeat = await findRepeat(db, repository, proposal);
  const filed =
    repeat ??
    (await insert
      .onConflict((conflict) => conflict.doNothing())
      .returning('id')
      .executeTakeFirst());
  // Another host has just filed it, so this is a repeat after all.
  if (!filed) return fileFinding(db, repository, proposal, sighting, { state, at });

  const { id: finding } = filed;
  const { mission } = sighting;
  if (!repeat) {
    const title = `${text.topic}: ${text.rule}`;
    await index(db, { kind: 'finding', title, body: text.observation, repository, mission, finding });
  } else if (await isRetold(db, finding, sighting)) return finding;
  await db
    .insertInto('sightings')
    .values({ finding, ...sighting, at, account: text.observation })
    .execute();
  return finding;
}

/** One mistake counts once, though a step's notes may file it twice, and the debrief again. */
async function isRetold(db: Db, finding: number, { mission, step }: Sighting): Promise<boolean> {
  const earlier = mission ? await readSightings(db, mission) : [];
  return earlier.some((other) => other.finding === finding && (step === null || other.step === step));
}

export interface FindingFilter {
  id?: number;
  states?: FindingState[];
}

export async function readFindings(db: Db, { id, states }: FindingFilter = {}): Promise<Finding[]> {
  let query = db.selectFrom('findings').innerJoin('sightings', 'finding', 'id').selectAll().orderBy('id').orderBy('at');
  if (id !== undefined) query = query.where('id', '=', id);
  if (states) query = query.where('state', 'in', states);
  const findings = new Map<number, Finding>();
  for (const row of await query.execute()) {
    findings.getOrInsertComputed(row.id, () => firstSighting(row)).count += 1;
  }
  return [...findings.values()];
}

function firstSighting(row: Selectable<Tables['findings']> & Sighting): Finding {
  const { id, role, topic, observation, rule, state, repository, mission, step, directive } = row;
  return { id, role, topic, observation, rule, state, repository, mission, step, directive, count: 0 };
}

export async function getFinding(db: Db, id: number): Promise<Finding> {
  const [finding] = await readFindings(db, { id });
  if (!finding) throw new InputError(`There is no finding ${id}. \`bishop findings --all\` lists them.`);
  return finding;
}

export async function setFindingState(
  db: Db,
  ids: number[],
  state: FindingState,
  directive: number | null = null,
): Promise<void> {
  for (const id of ids) await db.updateTable('findings').set({ state, directive }).where('id', '=', id).execute();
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

/**
 * The topics of directives and the commonest of the rest: the only thing about past findings that the writer sees.
 * An imported finding's topic was not written to be generic, so it does not travel to other repositories.
 */
export async function knownTopics(db: Db): Promise<string[]> {
  const ruled = await db
    .selectFrom('directives')
    .select('topic')
    .where('retired_at', 'is', null)
    .orderBy('id')
    .execute();
  const common = await db
    .selectFrom('findings')
    .innerJoin('sightings', 'finding', 'id')
    .select('topic')
    .where('mission', 'is not', null)
    .groupBy('topic')
    .orderBy((eb) => eb.fn.countAll(), 'desc')
    .orderBy('topic')
    .limit(200)
    .execute();
  return [...new Set([...ruled, ...common].flatMap(({ topic }) => topic ?? []))];
}
