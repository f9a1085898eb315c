// What Bishop must know about a tool's output to read it.

export interface Failure {
  /** The same in every run and tree. */
  id: string;
  /** What the tool said about it. */
  message: string;
}

export interface Format {
  /** Matches a command that prints it. */
  program: RegExp;
  failures(log: string): Failure[];
  /** The tool's own totals, once a run. Groups whose names start with `failed` or `passed` are added up, or `total` has both. */
  summary?: RegExp;
  /** Matches the ids that those totals leave out, such as a file that did not load. */
  uncounted?: RegExp;
  /** How many failures those totals may count, beyond the ones that are listed. */
  unlisted?(log: string): number;
  /** How many tests passed, where no summary says. */
  passed?(log: string): number | undefined;
  /** Shows that something went wrong which is not listed, or that the tool stopped early. */
  incomplete?(log: string): boolean;
}

const LONGEST_MESSAGE = 20_000;

/** One failure for each match. Its id is the captured groups, and its message runs to the next match or to `end`. */
export const listed =
  (start: RegExp, end: RegExp = /\n/): Format['failures'] =>
  (log) =>
    [...log.matchAll(start)].map((match, i, all) => {
      const after = match.index + match[0].length;
      const rest = log.slice(after, Math.min(all[i + 1]?.index ?? log.length, after + LONGEST_MESSAGE));
      return { id: match.slice(1).filter(Boolean).join(' > '), message: match[0] + rest.split(end, 1)[0] };
    });

/** For tools that name a file once, above its failures. */
export const underHeadings =
  (heading: RegExp, failures: Format['failures']): Format['failures'] =>
  (log) => {
    const headings = [...log.matchAll(heading)];
    return [undefined, ...headings].flatMap((match, i) =>
      failures(log.slice(match?.index ?? 0, headings[i]?.index)).map(({ id, message }) =>
        match ? { id: `${match[1]} > ${id}`, message: `${match[1]}\n${message}` } : { id, message },
      ),
    );
  };

export const shows =
  (pattern: RegExp) =>
  (log: string): boolean =>
    pattern.test(log);

export const occurrences = (pattern: RegExp, log: string): number => log.match(pattern)?.length ?? 0;

/** Looks only in the parts of a log that match. */
export const between =
  (part: RegExp, failures: Format['failures']): Format['failures'] =>
  (log) =>
    (log.match(part) ?? []).flatMap(failures);

/** For tools that list their failures at the end, and explain each further up. */
export const explainedBy =
  (explanations: Format['failures'], failures: Format['failures'], isOf: (id: string, title: string) => boolean) =>
  (log: string): Failure[] => {
    const all = explanations(log);
    return failures(log).map(({ id, message }, i) => ({
      id,
      message: `${message}\n${(i < 50 && all.find((one) => isOf(id, one.id))?.message.slice(-1500)) || ''}`,
    }));
  };

/** Takes out of each id what differs from run to run. */
export const tidied =
  (failures: Format['failures'], noise: RegExp, replacement: string = ''): Format['failures'] =>
  (log) =>
    failures(log).map(({ id, message }) => ({ id: id.replace(noise, replacement), message }));
