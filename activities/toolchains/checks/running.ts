// Runs one check, keeps its log, and says what failed.
import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { settingsPath } from '../../base/settings/load.ts';
import { clip, lines, paragraphs, shellWord, tail } from '../../base/text/prose.ts';
import type { Workspace } from '../../git/workspace.ts';
import type { Sandbox } from '../../sandbox/sandbox.ts';
import { commandsRunBy } from '../detection/unfolding.ts';
import { textsOnDisk } from '../project.ts';
import { type Results, readResults } from '../results/read.ts';
import { stopsEarly } from '../results/stopping.ts';
import { causeOf } from './causes.ts';

export interface CheckRun {
  name: string;
  passed: boolean;
  /** An id for each failing test or diagnostic. Missing unless they account for the whole failure. */
  failures?: string[];
  passedCount?: number;
  /** No test failed, but coverage is too low. */
  onlyCoverage?: boolean;
  /** What a brief needs: the failures with their messages, or the last lines of a pass. */
  output: string;
  /** The path of the whole output, which roles can read. */
  log: string;
  /** Why the sandbox is the likely cause of the failure, and the fix. */
  cause?: string;
}

const LOG_BYTES = 4 * 2 ** 20;
const OUTPUT_LIMIT = 4000;
const MOST_EXPLAINED = 8;
const REPORT_SECONDS = 30;
const FOREIGN_FRAME = /^\s*(at )?.*(\bnode:(internal|async_hooks)|node_modules\/|\bat (org\.junit|java\.base)).*\n?/gm;

/** The sandbox is left open. */
export async function runCheck(
  sandbox: Sandbox,
  tree: Workspace,
  { name, command }: { name: string; command: string },
  minutes: number,
): Promise<CheckRun> {
  // No sandbox can write in this folder.
  const log = join(tree.review, `${name.replace(/\W+/g, '-')}-${randomBytes(4).toString('hex')}.log`);
  writeFileSync(log, '', { flag: 'wx' });
  const project = textsOnDisk(tree.repo);
  const commands = commandsRunBy(command, project);
  const earlierBounds = sandbox.boundsHit.length;
  sandbox.refusedHosts.clear();
  const { text, error } = await sandbox.bash(command, minutes * 60, LOG_BYTES);
  const reports = error ? await reportsSince(log, sandbox) : '';
  writeFileSync(log, `${text}\n`);

  const portable = (output: string): string =>
    output.replaceAll(`file://${tree.repo}/`, '').replaceAll(`${tree.repo}/`, '').replaceAll(tree.repo, '.');
  const said = portable(text);
  const results = readResults(said, commands, portable(reports));
  const { failures, complete, passedCount } = results;
  if (!error) return { name, passed: true, passedCount, output: tail(said, 600), log };

  const symptoms = {
    commands,
    said: lines(...failures.slice(0, 200).map(({ message }) => clip(message, 4000)), !complete && tail(said, 8000)),
    hasResults: failures.length > 0,
    refused: [...sandbox.refusedHosts],
  };
  const timedOut =
    /^\[timed out after .*\]$/.test(text.slice(text.lastIndexOf('\n') + 1)) &&
    `It did not end within ${minutes} minutes. If it needs longer, add to ${settingsPath()}: "limits": { "commandMinutes": ${Math.ceil(minutes * 2)} }`;
  const bound = sandbox.boundsHit[earlierBounds];
  const isWhole = complete && !bound && !stopsEarly(command, project);
  return {
    name,
    passed: false,
    failures: isWhole ? failures.map(({ id }) => id) : undefined,
    passedCount,
    onlyCoverage: results.onlyCoverage || undefined,
    output: excerpt(results, said),
    log,
    cause: bound ?? (timedOut || (await causeOf(tree, symptoms))),
  };
}

/** The JUnit reports that are newer than a file. They are read inside the sandbox, where a link can lead to nothing private. */
async function reportsSince(file: string, sandbox: Sandbox): Promise<string> {
  const find = `find . \\( -name node_modules -o -name .git -o -name .venv \\) -prune -o -type f -name '*.xml' -newer ${shellWord(file)}`;
  const command = `${find} -exec grep -q '<testsuite' {} \\; -exec cat {} +`;
  const { text } = await sandbox.bash(command, REPORT_SECONDS, LOG_BYTES);
  return text.replace(/\[exit code \d+\]$/, '');
}

function excerpt({ failures, complete }: Results, log: string): string {
  const brief = (text: string): string =>
    text
      .replace(FOREIGN_FRAME, '')
      .replace(/\n\s*\n/g, '\n')
      .trim();
  if (!failures.length) {
    const text = brief(lines(log.slice(0, 50_000), log.slice(50_000).slice(-50_000)));
    return text.length <= OUTPUT_LIMIT ? text : lines(clip(text, 1000), tail(text, OUTPUT_LIMIT - 1001));
  }
  const room = complete ? 3000 : 2000;
  const share = Math.floor(room / Math.min(failures.length, MOST_EXPLAINED));
  const explained: string[] = [];
  for (const { message } of failures) {
    const next = clip(brief(clip(message, 8000)), share - 1);
    if (lines(...explained, next).length > room) break;
    explained.push(next);
  }
  const others = failures.slice(explained.length).map(({ id }) => id);
  return paragraphs(
    lines(...explained),
    others.length && clip(`And ${others.length} more:\n${others.join('\n')}`, 900),
    !complete && `The log ends:\n${tail(brief(tail(log, 8000)), 1000)}`,
  );
}
