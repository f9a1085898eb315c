import { count, dollars, duration, lines, oneLine, paragraphs, percent } from '../../activities/base/text/prose.ts';
import { inEvaluation, type TrialResult } from '../../activities/eval/folder.ts';
import { gistOf } from '../../activities/eval/gist.ts';
import type { Comparison, EvalReport, Score } from '../eval/report.ts';
import { passage } from './style.ts';

const orNone = (figure: number | null, show: (figure: number) => string): string =>
  figure === null ? '–' : show(figure);

export function planView({ id, cases, crews, mostUsd, trialBudgetUsd }: EvalReport): string {
  if (!cases.length) return 'No cases were found, so there is nothing to run.';
  const trials = cases.length * crews.length;
  const view = paragraphs(
    lines(
      `${count(cases.length, 'case')}:`,
      ...cases.map(({ commit, title }, i) => `  ${i + 1}. ${commit.slice(0, 10)} ${title}`),
    ),
    lines(
      'Crews:',
      ...crews.map(({ name, roles, directives }, i) => {
        const models = Object.values(roles).map(({ model, effort }) => `${model} (${effort})`);
        return `  ${i + 1}. ${oneLine(name)}: ${models.join(', ')}; ${count(directives, 'directive')}`;
      }),
    ),
    lines(
      `${count(trials, 'trial')}, which can cost at most ${dollars(mostUsd)} in all.`,
      mostUsd < trials * trialBudgetUsd &&
        `Each may spend up to ${dollars(trialBudgetUsd)}, so the budget may run out before the last case.`,
    ),
    id &&
      `Started ${id}. Ctrl-C only detaches.\nFollow it with: bishop eval ${id}\nStop it with: bishop eval ${id} --cancel`,
  );
  return `\n${passage(view)}\n`;
}

export function trialLine({ crews }: EvalReport, { outcome, stop, costUsd, ...trial }: TrialResult): string {
  const why = stop && (stop.reason === 'tests' ? stop.text.split('\n')[0] : gistOf(stop.text));
  const verdict = outcome === 'void' ? 'not counted' : outcome;
  return `Case ${trial.case + 1}, ${oneLine(crews[trial.crew]?.name ?? '')}: ${verdict}, ${dollars(costUsd)}. ${why ?? ''}`;
}

export function scoresView({ id, state, cause, cases, crews, comparisons, costUsd, budgetUsd }: EvalReport): string {
  const counted = cases.filter((one) => one.counted).length;
  const standing = `${id} ${state === 'failed' ? 'has' : 'is'} ${state}: ${counted} of ${count(cases.length, 'case')} counted, ${dollars(costUsd)} of ${dollars(budgetUsd)} spent.`;
  const header = ['Solved', '95% interval', 'Per solved', 'Time', 'Rounds', 'Escalated', 'Blocked'];
  const rows = crews.map((score) => cellsOf(score, counted));
  const widths = header.map((name, i) => Math.max(name.length, ...rows.map((cells) => cells[i]?.length ?? 0)));
  const row = (cells: string[]): string => `  ${cells.map((cell, i) => cell.padStart(widths[i] ?? 0)).join('  ')}`;
  return `\n${paragraphs(
    passage(lines(standing, cause)),
    counted && lines(row(header), ...crews.flatMap(({ name }, i) => [oneLine(name), row(rows[i] ?? [])])),
    counted && passage(lines(...comparisons.map(verdictOn))),
    id && passage(`Each trial's flight recorder is in ${inEvaluation(id, 'trials')}`),
  )}`;
}

const cellsOf = (score: Score, cases: number): string[] => [
  `${score.solved}/${cases} ${percent(score.share).padStart(4)}`,
  score.interval.map(percent).join(' to '),
  orNone(score.costPerSolvedUsd, dollars),
  orNone(score.workedMs, duration),
  orNone(score.rounds, (rounds) => rounds.toFixed(1)),
  `${score.escalations}`,
  `${score.blocked}`,
];

function verdictOn({ crews, only, p, withinNoise }: Comparison): string {
  const [one, other] = crews.map((name) => oneLine(name));
  const verdict = withinNoise ? 'the difference is within noise' : `${only[0] > only[1] ? one : other} solves more`;
  return `${one} against ${other}: ${verdict} (${only.join(' to ')} on the cases that only one solved, p = ${p.toPrecision(2)}).`;
}
