// The human's side of the improvement loop: the only code that makes or retires a directive.
import { InputError } from '../activities/errors.ts';
import { addDirective, type Directive, type Rule, retireDirective } from '../activities/record/directives.ts';
import { writeDirectives } from '../activities/record/documents/directives.ts';
import {
  type Finding,
  getFinding,
  type Pattern,
  readPatterns,
  setFindingState,
  topicName,
} from '../activities/record/findings.ts';
import type { Db } from '../activities/record/tables.ts';
import { oneLine } from '../activities/text/prose.ts';
import type { Role } from '../workflows/crew.ts';

export interface Approval {
  /** In place of the proposed wording. */
  rule?: string;
  role?: Role;
  global?: boolean;
}

/** One transaction, which also keeps directives.md current. */
export function changingDirectives<Value>(db: Db, change: (tx: Db) => Promise<Value>): Promise<Value> {
  return db.transaction().execute(async (tx) => {
    const value = await change(tx);
    await writeDirectives(tx);
    return value;
  });
}

export const addRule = (db: Db, rule: Rule): Promise<Directive> =>
  changingDirectives(db, (tx) => addDirective(tx, rule));

export const retireRule = (db: Db, id: number): Promise<Directive> =>
  changingDirectives(db, (tx) => retireDirective(tx, id));

export function approveFinding(db: Db, id: number, { rule, role, global }: Approval = {}): Promise<Directive> {
  return changingDirectives(db, async (tx) => {
    const { topic, repository, ...finding } = await getFinding(tx, id);
    await setFindingState(tx, [id], 'approved');
    return addDirective(tx, {
      rule: rule ?? finding.rule,
      role: role ?? null,
      repository: global ? null : repository,
      topic,
    });
  });
}

export async function rejectFinding(db: Db, id: number): Promise<Finding> {
  const finding = await getFinding(db, id);
  if (finding.state === 'approved')
    throw new InputError(`Finding ${id} was approved. To undo that, retire its directive: see \`bishop directives\`.`);
  await setFindingState(db, [id], 'rejected');
  return { ...finding, state: 'rejected' };
}

/** The wording that was filed most often. */
export const ruleOf = ({ findings }: Pattern): string => findings.toSorted((a, b) => b.count - a.count)[0]?.rule ?? '';

async function getPattern(db: Db, topic: string): Promise<Pattern> {
  const pattern = (await readPatterns(db)).find((found) => found.topic === topicName(topic));
  if (!pattern) throw new InputError(`There is no pattern ${oneLine(topic)}. \`bishop patterns\` lists them.`);
  return pattern;
}

const proposedIn = ({ findings }: Pattern): number[] =>
  findings.filter(({ state }) => state === 'proposed').map(({ id }) => id);

/** Makes one directive for every repository. */
export function approvePattern(db: Db, topic: string, { rule, role }: Approval = {}): Promise<Directive> {
  return changingDirectives(db, async (tx) => {
    const pattern = await getPattern(tx, topic);
    await setFindingState(tx, proposedIn(pattern), 'approved');
    return addDirective(tx, {
      rule: rule ?? ruleOf(pattern),
      role: role ?? null,
      repository: null,
      topic: pattern.topic,
    });
  });
}

export async function rejectPattern(db: Db, topic: string): Promise<number[]> {
  const ids = proposedIn(await getPattern(db, topic));
  await setFindingState(db, ids, 'rejected');
  return ids;
}
