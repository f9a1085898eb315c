import { count, dollars, lines, oneLine, paragraphs, percent } from '../../activities/base/text/prose.ts';
import type { Figures, Stats } from '../../activities/record/stats.ts';
import { NAMES, ROLES } from '../../workflows/crew.ts';
import { fitted, ink, width } from './style.ts';

const LABEL = 24;
const WEEKS = 12;

function bar(share: number | null, length: number): string {
  const filled = Math.round(Math.min(share ?? 0, 1) * length);
  return ink.cyan('█'.repeat(filled)) + ink.dim('░'.repeat(length - filled));
}

const row = (label: string, value: string, share?: number | null): string =>
  fitted(
    `  ${oneLine(label, LABEL).padEnd(LABEL)} ${value.padStart(9)}  ${share === undefined ? '' : bar(share, Math.max(5, Math.min(30, width() - LABEL - 14)))}`.trimEnd(),
  );

const costs = (heading: string, by: Record<string, number>, total: number): string =>
  lines(
    ink.bold(heading),
    ...Object.entries(by)
      .sort(([, a], [, b]) => b - a)
      .map(([name, usd]) => row(name, dollars(usd), total && usd / total)),
  );

const byCharacter = ({ costByRole }: Figures): Record<string, number> =>
  Object.fromEntries(
    ROLES.flatMap((role) => (role in costByRole ? [[`${NAMES[role]} (${role})`, costByRole[role] ?? 0]] : [])),
  );

function weekRow(label: string, figures: Figures, mostUsd: number): string {
  const { steps, firstPassRate, roundsPerStep, escalationRate, blocks, cacheHitRate, costUsd } = figures;
  const cells = [
    steps,
    percent(firstPassRate),
    roundsPerStep?.toFixed(1) ?? '–',
    percent(escalationRate),
    blocks,
    percent(cacheHitRate),
  ];
  return fitted(
    `  ${label}${cells.map((cell) => `${cell}`.padStart(8)).join('')}${dollars(costUsd).padStart(10)} ${bar(mostUsd && costUsd / mostUsd, 8)}`,
  );
}

export function statsView(stats: Stats): string {
  if (!stats.missions) return 'No missions yet.';
  if (!stats.weeks.length) return `${count(stats.missions, 'mission')}, and nothing to measure yet.`;
  const weeks = stats.weeks.slice(-WEEKS);
  const mostUsd = Math.max(...weeks.map(({ costUsd }) => costUsd));
  const header = ['steps', '1st try', 'rounds', 'escal.', 'blocks', 'cache'].map((name) => name.padStart(8)).join('');
  return paragraphs(
    lines(
      ink.bold(
        `${count(stats.missions, 'mission')}, ${count(stats.steps, 'accepted step')}, ${dollars(stats.costUsd)}`,
      ),
      row('First-pass rate', percent(stats.firstPassRate), stats.firstPassRate),
      row('Escalation rate', percent(stats.escalationRate), stats.escalationRate),
      row('Cache hit rate', percent(stats.cacheHitRate), stats.cacheHitRate),
      row('Rounds a step', stats.roundsPerStep?.toFixed(2) ?? '–'),
      row('Blocks', `${stats.blocks}`),
    ),
    costs('Cost by role', byCharacter(stats), stats.costUsd),
    costs('Cost by model', stats.costByModel, stats.costUsd),
    lines(
      fitted(ink.bold(`By week     ${header}${'cost'.padStart(10)}`)),
      ...weeks.map((week) => weekRow(week.week, week, mostUsd)),
      stats.weeks.length > WEEKS && ink.dim('  Earlier weeks: bishop stats --json'),
    ),
  );
}
