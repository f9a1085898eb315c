// TAP, which node:test prints into a pipe before Node 23, as tape, node-tap and bats always do.
import { sum } from '../../base/lists.ts';
import { type Failure, type Format, occurrences } from './format.ts';

const POINT =
  /^( *)(not )?ok\b *\d* *-? *(.*)((?:\n\1 {1,2}(?:---(?:\n(?:\1 {2}.*)?)*?\n\1 {2}\.\.\.$)|(?:\n# (?:\(| {2}).*)*))/gm;
const NOISE = /^ *(---|\.\.\.|(duration_ms|type|failureType|location): .*)\n?/gm;

/** A suite is reported after its tests, and fails with them. It counts only if it failed by itself. */
function failures(log: string): Failure[] {
  const found: (Failure & { depth: number; place?: string })[] = [];
  for (const { 0: whole, 1: indent = '', 2: failed, 3: title = '', 4: details = '', index } of log.matchAll(POINT)) {
    const name = title.replace(/ # time=.*/, '');
    const inside = found.slice(found.findLastIndex(({ depth }) => depth <= indent.length) + 1);
    for (const failure of inside) Object.assign(failure, { id: `${name} > ${failure.id}`, depth: indent.length });
    const onlyPassesOn = inside.length && !/failureType: '(?!subtestsFailed)/.test(details);
    if (!failed || onlyPassesOn || /(?<!\\)# *(todo|skip)/i.test(title)) continue;
    // tape's points are assertions, under a comment that names their test.
    const comment = details.includes(' operator: ')
      ? /^# (.*)/.exec(log.slice(log.lastIndexOf('\n# ', index) + 1, index))
      : null;
    const place = (/^ *location: '(.*?):\d+:\d+'/m.exec(details) ?? comment)?.[1];
    found.push({ id: name, depth: indent.length, place, message: whole.replace(NOISE, '') });
  }
  return found.map(({ id, place, message }) => ({ id: place ? `${place} > ${id}` : id, message }));
}

function incomplete(log: string): boolean {
  const planned = sum((log.match(/(?<=^1\.\.)\d+/gm) ?? []).map(Number));
  // `exitCode` marks a file that crashed, whose other tests never ran.
  return (
    !planned ||
    planned !== occurrences(/^(not )?ok\b/gm, log) ||
    /^ *(Bail out!|exitCode: )|^# cancelled [1-9]/m.test(log)
  );
}

const passed = (log: string): number | undefined =>
  /^1\.\.\d/m.test(log) ? occurrences(/^ *ok\b(?!.*# *(skip|todo))/gim, log) : undefined;

export const TAP: Format = { program: /--test\b|\b(tape?|bats|prove|borp)\b/, failures, incomplete, passed };
