// The figures, as Markdown.
import { availableParallelism, cpus, release, totalmem, type } from 'node:os';

/** A peer's or a baseline's figure from the same run, or why there is none. */
export interface Comparison {
  name: string;
  value?: number;
  missing?: string;
}

export interface Row {
  measure: string;
  unit: keyof typeof UNITS;
  bishop: number;
  against?: Comparison;
  /** Ceilings on Bishop's figure, unless `goals` says that they are floors, or ceilings on the ratio. */
  must?: number;
  aim?: number;
  goals?: 'floor' | 'ratio';
  /** Printed under the table. */
  note?: string;
}

const rounded = (value) => (Math.abs(value) < 100 ? Number(value.toPrecision(3)) : Math.round(value));
const UNITS = {
  ms: (value) => (value < 1000 ? `${rounded(value)} ms` : `${rounded(value / 1000)} s`),
  usd: (value) => `$${value.toFixed(3)}`,
  share: (value) => `${rounded(value * 100)}%`,
  MB: (value) => `${rounded(value)} MB`,
  count: (value) => `${value}`,
};
export const shown = (value, unit) => UNITS[unit](value);
const times = (ratio) => `${Number(ratio.toFixed(2))} ×`;

function cells({ measure, unit, bishop, against, must, aim, goals }: Row) {
  const ratio = against?.value === undefined ? undefined : bishop / against.value;
  const judged = goals === 'ratio' ? ratio : bishop;
  const verdict = (goal) => {
    if (goal === undefined) return '';
    const met = goals === 'floor' ? judged >= goal : judged <= goal;
    const outcome = judged === undefined ? 'unknown' : met ? 'met' : '**missed**';
    return `${goals === 'ratio' ? times(goal) : shown(goal, unit)}: ${outcome}`;
  };
  const other = against ? `${against.name}: ${ratio === undefined ? 'not measured' : shown(against.value, unit)}` : '';
  return [measure, shown(bishop, unit), other, ratio === undefined ? '' : times(ratio), verdict(must), verdict(aim)];
}

export function table(rows: Row[]) {
  const heading = ['Measure', 'Bishop', 'Peer or baseline', 'Ratio', 'Must', 'Aim'];
  const lines = [heading, heading.map(() => '---'), ...rows.map(cells)].map((line) => `| ${line.join(' | ')} |`);
  const notes = rows
    .flatMap(({ note, against }) => [note, against?.missing && `${against.name} was not measured: ${against.missing}`])
    .filter(Boolean)
    .map((note) => `- ${note}`);
  return [...lines, ...(notes.length ? ['', ...new Set(notes)] : [])].join('\n');
}

export function hardware() {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GB of memory`;
  const system = `${type()} ${/^\d+\.\d+/.exec(release())[0]} on ${process.arch}`;
  return `Hardware: ${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, ${system}, Node ${process.versions.node}.`;
}
