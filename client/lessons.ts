// The human's side of the improvement loop: the only code that makes or retires a directive.
import { resolve } from 'node:path';
import { InputError } from '../activities/base/errors.ts';
import { oneLine } from '../activities/base/text/prose.ts';
import { isUrl } from '../activities/git/address.ts';
import { openSource, repositoryNameOf } from '../activities/git/source.ts';
import {
  activeDirectives,
  addDirective,
  type Directive,
  effectOf,
  isSameRule,
  type Rate,
  type Rule,
  readDirectives,
  retireDirective,
} from '../activities/lessons/directives.ts';
import { writeDirectives } from '../activities/lessons/document.ts';
import {
  type Finding,
  getFinding,
  type Pattern,
  readPatterns,
  ruleKey,
  setFindingState,
  topicName,
} from '../activities/lessons/findings.ts';
import { takeTurns } from '../activities/record/database.ts';
import type { Db } from '../activities/record/tables.ts';
import type { Role } from '../workflows/crew.ts';

export interface Approval {
  /** In place of the proposed wording. */
  rule?: string;
  role?: Role;
  global?: boolean;
}

/** What a rule of the user's own binds: the repository `repo`, by default the current folder's, or with `global` all. */
export interface Scope {
  repo?: string;
  global?: boolean;
  role?: Role;
  /** The findings to measure it against. */
  topic?: string;
}

export interface MeasuredDirective extends Directive {
  effect: { before: Rate; after: Rate } | null;
}

/** One transaction, which waits for any other reviewer's and keeps directives.md current. */
export function changingDirectives<Value>(db: Db, change: (tx: Db) => Promise<Value>): Promise<Value> {
  return db.transaction().execute(async (tx) => {
    await takeTurns(tx);
    const value = await change(tx);
    await writeDirectives(tx);
    return value;
  });
}

export const addRule = (db: Db, rule: Rule): Promise<Directive> =>
  changingDirectives(db, (tx) => addDirective(tx, rule));

export const repositoryAt = async (repo: string): Promise<string> =>
  repositoryNameOf(isUrl(repo) ? repo : (await openSource(resolve(repo))).path);

export async function addOwnRule(
  db: Db,
  rule: string,
  { repo = '.', global, role, topic }: Scope = {},
): Promise<Directive> {
  const repository = global ? null : await repositoryAt(repo);
  return addRule(db, { rule, role: role ?? null, repository, topic: topic ? topicName(topic) : null });
}

export async function measureDirectives(db: Db, all: boolean): Promise<MeasuredDirective[]> {
  // With a shared record, another machine may have changed them.
  await writeDirectives(db);
  const listed = (await readDirectives(db)).filter(({ retiredAt }) => all || !retiredAt);
  return Promise.all(listed.map(async (directive) => ({ ...directive, effect: await effectOf(db, directive) })));
}

export const retireRule = (db: Db, id: number): Promise<Directive> =>
  changingDirectives(db, (tx) => retireDirective(tx, id));

const inForce = async (db: Db, { directive }: Finding): Promise<Directive | undefined> =>
  (await activeDirectives(db)).find(({ id }) => id === directive);

/** Approving twice gives the same directive. */
export function approveFinding(db: Db, id: number, { rule, role, global }: Approval = {}): Promise<Directive> {
  return changingDirectives(db, async (tx) => {
    const finding = await getFinding(tx, id);
    const made = await inForce(tx, finding);
    const usual = made ?? { ...finding, role: null };
    const wanted: Rule = {
      rule: rule ?? usual.rule,
      role: role ?? usual.role,
      repository: global ? null : usual.repository,
      topic: finding.topic,
    };
    if (made && !isSameRule(made, wanted)) throw alreadyApproved(id, made);
    const directive = await addDirective(tx, wanted);
    await setFindingState(tx, [id], 'approved', directive.id);
    return directive;
  });
}

export function rejectFinding(db: Db, id: number): Promise<Finding> {
  return changingDirectives(db, async (tx) => {
    const made = await inForce(tx, await getFinding(tx, id));
    if (made) throw alreadyApproved(id, made);
    await setFindingState(tx, [id], 'rejected');
    return getFinding(tx, id);
  });
}

const alreadyApproved = (finding: number, { id }: Directive): InputError =>
  new InputError(
    `Finding ${finding} is already directive ${id}. To decide again, first: bishop directives retire ${id}`,
  );

/** The wording that was filed most often, in all repositories together. */
export function ruleOf({ findings }: Pattern): string {
  const wordings = new Map<string, { rule: string; count: number }>();
  for (const { rule, count } of findings) {
    const same = wordings.get(ruleKey(rule));
    wordings.set(ruleKey(rule), { rule: same?.rule ?? rule, count: count + (same?.count ?? 0) });
  }
  return [...wordings.values()].sort((a, b) => b.count - a.count)[0]?.rule ?? '';
}

async function getPattern(db: Db, topic: string): Promise<Pattern> {
  const pattern = (await readPatterns(db)).find((found) => found.topic === topicName(topic));
  if (pattern) return pattern;
  const made = (await activeDirectives(db)).find((rule) => !rule.repository && rule.topic === topicName(topic));
  throw new InputError(
    made
      ? `The pattern ${made.topic} is already directive ${made.id}.`
      : `There is no pattern ${oneLine(topic)}. \`bishop patterns\` lists them.`,
  );
}

const proposedIn = ({ findings }: Pattern): number[] =>
  findings.filter(({ state }) => state === 'proposed').map(({ id }) => id);

/** Makes one directive for every repository. */
export function approvePattern(db: Db, topic: string, { rule, role }: Approval = {}): Promise<Directive> {
  return changingDirectives(db, async (tx) => {
    const pattern = await getPattern(tx, topic);
    const directive = await addDirective(tx, {
      rule: rule ?? ruleOf(pattern),
      role: role ?? null,
      repository: null,
      topic: pattern.topic,
    });
    await setFindingState(tx, proposedIn(pattern), 'approved', directive.id);
    return directive;
  });
}

export function rejectPattern(db: Db, topic: string): Promise<number[]> {
  return changingDirectives(db, async (tx) => {
    const ids = proposedIn(await getPattern(tx, topic));
    await setFindingState(tx, ids, 'rejected');
    return ids;
  });
}
