// The time and the bill of a whole job, against Claude Code in each of the ways that it can do the same.

import { sum } from '../../activities/base/lists.ts';
import { alone, asCrew } from './jobs/claude-code.ts';
import type { Job } from './jobs/job.ts';
import { type Outcome, onBishop, onClaudeCode } from './jobs/play.ts';
import { CLAUDE_CODE, figureOf } from './peers.ts';
import { type Row, shown } from './table.ts';

const TURN_MS = 300;

export const WAYS = {
  'crew, a step at a time': (job) => asCrew(job, 1),
  'crew, parallel subagents': (job) => asCrew(job, job.steps.length),
  'Opus alone, with no review': alone,
};
type Goals = Pick<Row, 'must' | 'aim'>;

function split({ requests }: Outcome) {
  const of = (role) => sum(requests.filter((request) => request.role === role).map(({ usd }) => usd));
  const roles = ['orchestrator', 'junior', 'reviewer', 'writer'].map((role) => shown(of(role), 'usd'));
  return `${requests.length} requests${requests[0].role ? ` (${roles.join(' / ')})` : ''}`;
}

/** `goals` names the ways to compare with, and holds the targets for each. */
export async function compare(label, job: Job, goals: { [Way in keyof typeof WAYS]?: { ms?: Goals; usd?: Goals } }) {
  const bishop = await onBishop(job, { turnMs: TURN_MS });
  const peers = [];
  for (const way of Object.keys(goals))
    peers.push({ way, ...(await figureOf(CLAUDE_CODE, () => onClaudeCode(job, WAYS[way](job), TURN_MS))) });

  const splits = [{ way: 'Bishop', ...bishop }, ...peers].filter(({ requests }) => requests);
  const note = `${label}, with the bill of the orchestrator / junior / reviewer / writer: ${splits.map((one) => `${one.way}, ${split(one)}`).join('; ')}.`;
  const rows = (what, unit): Row[] =>
    peers.map(({ way, name, missing, [unit]: value }) => ({
      measure: `${label}: ${what}`,
      unit,
      bishop: bishop[unit],
      against: { name: `${name}, ${way}`, value, missing },
      goals: 'ratio',
      ...goals[way][unit],
      note,
    }));
  return [...rows('time', 'ms'), ...rows('bill', 'usd')];
}
