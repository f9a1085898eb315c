// What node:test prints by default: a tree of tests, the totals, and then a list of the failures with no word of their suites.
import { between, type Failure, type Format, listed } from './format.ts';

const LIST = /^✖ failing tests:\n[\s\S]*?(?=^(?:ℹ tests|▶ )|(?![\s\S]))/gm;
const listedFailures = between(LIST, listed(/^test at (.*):\d+:\d+\n✖ .*/gm, /\n(?=\S)/));

interface Failed {
  /** Its name and how long it took, which tell it from another test of that name. */
  label: string;
  suites: string[];
  hasTests: boolean;
}

const nameIn = (label: string): string => label.replace(/ \([\d.]+ms\)$/, '');

function failedInTree(log: string): Failed[] {
  const open: string[] = [];
  const failed: Failed[] = [];
  for (const [, indent = '', mark, label = ''] of log.replace(LIST, '').matchAll(/^((?: {2})*)([▶✔✖]) (.*)/gm)) {
    const [closed] = open.splice(indent.length / 2);
    if (mark === '▶') open.push(label);
    else if (mark === '✖' && label !== nameIn(label)) failed.push({ label, suites: [...open], hasTests: !!closed });
  }
  return failed;
}

const labelOf = ({ message }: Failure): string => message.split('\n')[1]?.slice('✖ '.length) ?? '';

function failures(log: string): Failure[] {
  const suitesOf = new Map(failedInTree(log).map(({ label, suites }) => [label, suites]));
  return listedFailures(log).map((failure) => {
    const label = labelOf(failure);
    return { ...failure, id: [failure.id, ...(suitesOf.get(label) ?? []), nameIn(label)].join(' > ') };
  });
}

function incomplete(log: string): boolean {
  const inList = new Set(listedFailures(log).map(labelOf));
  return (
    /^ℹ cancelled [1-9]|^ {2}'test failed'$/m.test(log) ||
    failedInTree(log).some(({ label, hasTests }) => !hasTests && !inList.has(label))
  );
}

export const NODE_SPEC: Format = {
  program: /--test\b/,
  failures,
  summary: /^ℹ pass (?<passed>\d+)\nℹ fail (?<failed>\d+)/gm,
  // A test fails with its subtests, and is counted. A suite looks the same, and is not.
  unlisted: (log) => failedInTree(log).filter(({ hasTests }) => hasTests).length,
  incomplete,
};
