// What an evaluation's trials add up to.

import { sum } from '../../activities/base/lists.ts';
import type { Roles } from '../../activities/base/settings/schema.ts';
import type { Crew, Plan, TrialResult } from '../../activities/eval/folder.ts';
import { titleOf } from '../../activities/missions/starting/register.ts';
import type { EvaluationEnding } from '../../workflows/evaluation.ts';
import { tidyUsd } from '../../workflows/status.ts';
import { chanceOfSplit, interval } from './statistics.ts';

/** Over the cases that count. A figure is null where there is nothing to divide by. */
export interface Score {
  name: string;
  roles: Roles;
  directives: number;
  solved: number;
  share: number | null;
  interval: [low: number, high: number];
  costUsd: number;
  costPerSolvedUsd: number | null;
  /** These two are means for one case. */
  workedMs: number | null;
  rounds: number | null;
  escalations: number;
  blocked: number;
}

export interface Comparison {
  crews: [string, string];
  /** The cases that each solved and the other did not. */
  only: [number, number];
  p: number;
  withinNoise: boolean;
}

export interface EvalReport {
  /** A dry run has none. */
  id: string | null;
  state: 'planned' | 'running' | EvaluationEnding['state'];
  cause: string | null;
  repo: string;
  budgetUsd: number;
  trialBudgetUsd: number;
  mostUsd: number;
  costUsd: number;
  /** A case counts once every crew has had a fair try at it. */
  cases: { commit: string; parent: string; title: string; counted: boolean }[];
  crews: Score[];
  comparisons: Comparison[];
  trials: TrialResult[];
}

const totalOf = (trials: TrialResult[], figure: 'costUsd' | 'workedMs' | 'rounds' | 'escalations'): number =>
  sum(trials.map((trial) => trial[figure]));
const per = (total: number, count: number): number | null => (count ? total / count : null);
const solvedIn = (trials: TrialResult[]): number[] =>
  trials.filter(({ outcome }) => outcome === 'solved').map((trial) => trial.case);

export function reportOf(id: string | null, plan: Plan, trials: TrialResult[], ending?: EvaluationEnding): EvalReport {
  const { repo, budgetUsd, trialBudgetUsd, cases, crews } = plan;
  const counts = (index: number): boolean =>
    trials.filter((trial) => trial.case === index && trial.outcome !== 'void').length === crews.length;
  const entries = crews.map((crew, index) => ({
    crew,
    trials: trials.filter((trial) => trial.crew === index && counts(trial.case)),
  }));
  const pairs = entries.flatMap((one, index) => entries.slice(index + 1).map((other) => [one, other] as const));
  return {
    id,
    state: ending?.state ?? (id ? 'running' : 'planned'),
    cause: ending?.cause ?? null,
    repo,
    budgetUsd,
    trialBudgetUsd,
    mostUsd: Math.min(budgetUsd, cases.length * crews.length * trialBudgetUsd),
    costUsd: tidyUsd(totalOf(trials, 'costUsd')),
    cases: cases.map(({ commit, parent, goal }, i) => ({ commit, parent, title: titleOf(goal), counted: counts(i) })),
    crews: entries.map(scoreOf),
    comparisons: pairs.map(([one, other]) => compare(one, other, pairs.length)),
    trials,
  };
}

interface Entry {
  crew: Crew;
  trials: TrialResult[];
}

function scoreOf({ crew, trials }: Entry): Score {
  const solved = solvedIn(trials).length;
  const costUsd = tidyUsd(totalOf(trials, 'costUsd'));
  return {
    name: crew.name,
    roles: crew.roles,
    directives: crew.directives.length,
    solved,
    share: per(solved, trials.length),
    interval: interval(solved, trials.length),
    costUsd,
    costPerSolvedUsd: per(costUsd, solved),
    workedMs: per(totalOf(trials, 'workedMs'), trials.length),
    rounds: per(crew.alone ? trials.length : totalOf(trials, 'rounds'), trials.length),
    escalations: totalOf(trials, 'escalations'),
    blocked: trials.filter(({ stop }) => stop && stop.reason !== 'tests').length,
  };
}

/** Among many pairs one would differ by luck, so they share the 5% between them. */
function compare(one: Entry, other: Entry, pairs: number): Comparison {
  const onlyBy = (a: Entry, b: Entry): number =>
    solvedIn(a.trials).filter((n) => !solvedIn(b.trials).includes(n)).length;
  const only: Comparison['only'] = [onlyBy(one, other), onlyBy(other, one)];
  const p = chanceOfSplit(...only);
  return { crews: [one.crew.name, other.crew.name], only, p, withinNoise: p >= 0.05 / pairs };
}
