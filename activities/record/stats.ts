import { sql } from 'kysely';
import type { Role } from '../../workflows/crew.ts';
import { JUNIOR_ROUNDS } from '../../workflows/rules.ts';
import { sum } from '../base/lists.ts';
import { startOfWeek } from './calls.ts';
import type { Db } from './tables.ts';

/** A rate is null where there was nothing to measure. */
export interface Figures {
  steps: number;
  firstPassRate: number | null;
  roundsPerStep: number | null;
  escalationRate: number | null;
  blocks: number;
  cacheHitRate: number | null;
  costUsd: number;
  costByRole: Partial<Record<Role, number>>;
  costByModel: Record<string, number>;
}

export interface Stats extends Figures {
  missions: number;
  /** Oldest first. `week` is the date of its Monday, in UTC. */
  weeks: ({ week: string } & Figures)[];
}

interface Tally {
  week: number;
  kind: string;
  round: number | null;
  n: number;
}

interface Spending {
  week: number;
  role: Role;
  model: string;
  usd: number;
  input: number;
  cached: number;
}

const total = <Row>(rows: Row[], value: (row: Row) => number): number => sum(rows.map(value));
const ratio = (part: number, whole: number): number | null => (whole ? part / whole : null);

function costBy(spending: Spending[], key: 'role' | 'model'): Record<string, number> {
  const costs = new Map<string, number>();
  for (const row of spending) costs.set(row[key], (costs.get(row[key]) ?? 0) + row.usd);
  return Object.fromEntries(costs);
}

function figures(tallies: Tally[], spending: Spending[]): Figures {
  const accepted = tallies.filter(({ kind }) => kind === 'committed');
  const steps = total(accepted, ({ n }) => n);
  const perStep = (value: (rounds: number) => number | boolean): number | null =>
    ratio(
      total(accepted, ({ n, round }) => n * Number(value(round ?? 0))),
      steps,
    );
  return {
    steps,
    firstPassRate: perStep((rounds) => rounds === 1),
    roundsPerStep: perStep((rounds) => rounds),
    escalationRate: perStep((rounds) => rounds > JUNIOR_ROUNDS),
    blocks: total(tallies, ({ n }) => n) - steps,
    cacheHitRate: ratio(
      total(spending, ({ cached }) => cached),
      total(spending, ({ input }) => input),
    ),
    costUsd: total(spending, ({ usd }) => usd),
    costByRole: costBy(spending, 'role'),
    costByModel: costBy(spending, 'model'),
  };
}

export async function readStats(db: Db): Promise<Stats> {
  const week = sql.raw(`(at - ${startOfWeek(0)}) / ${startOfWeek(1) - startOfWeek(0)}`);
  const { rows: tallies } = await sql<Tally>`
    select ${week} as week, kind, round, count(*) as n from events
    where kind in ('committed', 'blocked') group by 1, 2, 3`.execute(db);
  const { rows: spending } = await sql<Spending>`
    select week, role, model, sum(cost_usd) as usd, sum(input_tokens) as input, sum(cached_tokens) as cached
    from calls group by week, role, model`.execute(db);
  const counted = db.selectFrom('missions').select((eb) => eb.fn.countAll<number>().as('missions'));
  const weeks = [...new Set([...tallies, ...spending].map((row) => row.week))].sort((a, b) => a - b);
  return {
    ...(await counted.executeTakeFirstOrThrow()),
    ...figures(tallies, spending),
    weeks: weeks.map((number) => {
      const inWeek = (row: { week: number }): boolean => row.week === number;
      const monday = new Date(startOfWeek(number)).toISOString().slice(0, 10);
      return { week: monday, ...figures(tallies.filter(inWeek), spending.filter(inWeek)) };
    }),
  };
}
