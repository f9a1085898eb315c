// The output of linters, type checkers, formatters and compilers.
import { sum } from '../../base/lists.ts';
import { type Format, listed, shows, tidied, underHeadings } from './format.ts';

/** For tools that give the message first, and the file on the next line. */
const withArrow = (start: RegExp): Format['failures'] =>
  tidied(listed(new RegExp(`${start.source}\\n *--> (.*?):\\d+:\\d+$`, 'gm'), /\n\n/), /^(.*) > (.*)$/, '$2 > $1');

const biomeDiagnostics = listed(/^(\S+?)(?::\d+:\d+)? (\S+) .*━\n\n {2}[×✖] (.*)/gm, /\n(?=\S| {2}i )/);
const ruffInFull = withArrow(/^([A-Z]+\d+|invalid-syntax):? (?:\[\*\] )?(.*)/);
const pythonCodes = listed(/^(\S+\.(?:pyi?|ipynb)):\d+:\d+: ([A-Z]+\d+) (?:\[\*\] )?(.*)/gm);
const LINE_NUMBER = /(?<=\bline )\d+/g;

export const LINTERS: Record<string, Format> = {
  tsc: {
    program: /\b(tsc|tsgo)\b/,
    failures: listed(/^(\S.*?)(?:\(\d+,\d+\):|:\d+:\d+ -) error (TS\d+): (.*)/gm, /\n(?! )/),
    // At a fault in its settings or a syntax error, tsc checks no types.
    incomplete: shows(/^error TS|error TS(1[01]\d\d|5\d{3}):/m),
  },
  eslint: {
    program: /\b(eslint|next lint)\b/,
    failures: (log) => {
      // Warnings fail a run only where their number is limited.
      const kinds = /^ESLint found too many warnings/m.test(log) ? 'error|warning' : 'error';
      const problems = listed(new RegExp(`^ +\\d+:\\d+ +(?:${kinds}) +(.*?)(?: {2,}(\\S+))?$`, 'gm'));
      return underHeadings(/^(\S.*)(?=\n +\d+:\d+ +(?:error|warning) )/gm, problems)(log);
    },
    incomplete: (log) => {
      const claimed = sum([...log.matchAll(/^✖ (\d+) problems? \(/gm)].map(([, count]) => Number(count)));
      return claimed !== log.match(/^ +\d+:\d+ +(error|warning) /gm)?.length || /Parsing error|^Oops!/m.test(log);
    },
  },
  biome: {
    program: /\bbiome\b/,
    failures: biomeDiagnostics,
    summary: /^Checked \d+ files? in .*\nFound (?<failed>\d+) errors?\./gm,
    incomplete: shows(/^Diagnostics not shown/m),
  },
  prettier: {
    program: /\bprettier\b/,
    failures: (log) =>
      /^\[warn\] Code style issues/m.test(log) ? listed(/^\[warn\] (?!Code style issues)(.*)/gm)(log) : [],
    incomplete: shows(/^\[error\]/m),
  },
  'deno lint': {
    program: /^deno lint\b/,
    failures: withArrow(/^error\[([a-z-]+)\]: (.*)/),
    summary: /^Found (?<failed>\d+) problems?/gm,
  },
  'deno fmt': {
    program: /^deno fmt\b/,
    failures: listed(/^from (\S+):(?=\n *\d+ \|)/gm, /\n\n/),
    summary: /^error: Found (?<failed>\d+) not formatted/gm,
  },
  'ruff and flake8': {
    program: /\b(ruff|flake8)\b(?! format)/,
    failures: tidied((log) => [...ruffInFull(log), ...pythonCodes(log)], LINE_NUMBER),
    incomplete: (log) => {
      const claimed = /^Found (\d+) errors?\.$/m.exec(log)?.[1];
      const found = ruffInFull(log).length + pythonCodes(log).length;
      return (!!claimed && Number(claimed) !== found) || /E999|invalid-syntax|^Traceback/m.test(log);
    },
  },
  'ruff format and black': {
    program: /\b(ruff format|black)\b/,
    failures: listed(/^(?:[Ww]ould reformat:? (.*)|unformatted: .*\n *--> (.*?):\d+:\d+)$/gm, /\n\n/),
    summary: /^(?<failed>\d+) files? would be reformatted/gm,
    incomplete: shows(/^error: (cannot format|Failed to parse)|^invalid-syntax/m),
  },
  mypy: {
    program: /\bmypy\b/,
    failures: tidied(listed(/^(\S+\.pyi?):\d+(?::\d+)*: error: (.*)/gm), LINE_NUMBER),
    summary: /^Found (?<failed>\d+) errors? in \d+ files? \(/gm,
    incomplete: shows(/errors prevented further checking/),
  },
  'rustc and clippy': {
    program: /^cargo( \+\S+)? (clippy|check|build)\b/,
    failures: withArrow(/^error(?:\[(E\d+)\])?: (.*)/),
    summary: /^error: could not compile .* due to (?<failed>\d+) previous error/gm,
    // Code that does not compile is not linted.
    incomplete: shows(/^error\[E\d+\]|^error: (expected|unexpected|mismatched|this file contains)/m),
  },
  rustfmt: {
    program: /\brustfmt\b|^cargo( \+\S+)? fmt\b/,
    failures: listed(/^Diff in (.*?)(?: at line |:)\d+:$/gm, /\n(?![ +-])/),
    incomplete: shows(/^error/im),
  },
  'go vet': {
    program: /^go vet\b|\b(golangci-lint|staticcheck)\b/,
    failures: listed(/^(?:vet: )?(?:\.\/)?(\S+\.go):\d+:\d+: (.*)/gm),
    incomplete: shows(/^vet: |\(typecheck\)$|\[build failed\]/m),
  },
  gofmt: {
    program: /\bgofmt\b/,
    failures: underHeadings(/^diff (?:-u )?\S+\.go\.orig (\S+)/gm, (diff) =>
      diff.startsWith('diff ') && /^\S+ (-u )?\S+\.go\.orig /.test(diff)
        ? listed(/^(@@) .*/gm, /\n(?![ +-])/)(diff)
        : [],
    ),
  },
  gcc: {
    program: /^(\S*-)?(gcc|g\+\+|cc|c\+\+|clang(\+\+)?)(-\d+)? /,
    failures: listed(/^(\S+\.(?:[ch](?:pp|xx)?|cc|hh)):\d+:\d+: (?:fatal )?error: (.*)/gm, /\n(?! )/),
    // A build stops at the first file that fails.
    incomplete: shows(/fatal error|^(g?make(\[\d+\])?: \*\*\*|ninja: build stopped)/m),
  },
};
