// How one mission looks in a terminal.

import {
  ageOf,
  bullets,
  count,
  dollars,
  duration,
  lines,
  oneLine,
  paragraphs,
  plain,
} from '../../activities/base/text/prose.ts';
import type { Drift } from '../../activities/git/drift.ts';
import { caveatsLine, STANDINGS } from '../../activities/record/documents/checks.ts';
import { conflictsOf, driftLine } from '../../activities/record/documents/drift.ts';
import { bylineOf, timeOf } from '../../activities/record/documents/folder.ts';
import { mergeCommands } from '../../activities/record/documents/report.ts';
import { standing, testsLine } from '../../activities/record/documents/sections.ts';
import type { MissionEvent } from '../../activities/record/events.ts';
import { type Doing, haveCommits, type MissionStatus } from '../../activities/record/missions.ts';
import { NAMES } from '../../workflows/crew.ts';
import { isSettled } from '../../workflows/revision.ts';
import { headlineOf, type Question } from '../../workflows/status.ts';
import { waysToAnswer } from '../../workflows/ways.ts';
import { fitted, ink, inState, passage } from './style.ts';

export function activityOf(doing: Doing): string {
  const retry = doing.retryAt ? `(next try in ${duration(doing.retryAt - Date.now())}) ` : '';
  return `${doing.role ? `${NAMES[doing.role]} · ` : ''}${doing.round ? `round ${doing.round} · ` : ''}${retry}${oneLine(doing.text, 300)}`;
}

/** A step, and under it what is being done about it. */
function stepLines(
  step: MissionStatus['steps'][number],
  { state, questions }: MissionStatus,
  spinner: string,
): string[] {
  const waits = questions.some((question) => question.step === step.id);
  const working = state === 'running' && !waits;
  const mark = {
    done: ink.green('✓'),
    running: working ? ink.cyan(spinner) : inState(waits ? 'blocked' : state, '!'),
    pending: ink.dim('○'),
    dropped: ink.dim('✗'),
  }[step.state];
  const facts = [
    step.rounds > 1 && count(step.rounds, 'round'),
    step.escalated && 'escalated',
    step.state === 'done' && !step.commit && 'no change',
    step.state === 'dropped' && 'dropped',
  ].filter(Boolean);
  const row = `  ${mark} ${step.id}. ${step.title}${facts.length ? ink.dim(` (${facts.join(', ')})`) : ''}`;
  // The line stays between two activities, so that the list does not jump.
  const isBusy = step.doing || (working && step.state === 'running');
  return isBusy ? [row, ink.dim(`       ${step.doing ? activityOf(step.doing) : '…'}`)] : [row];
}

/** The plan as a checklist. With more steps than `room`, it shows those around the current one. */
export function checklist(
  status: MissionStatus,
  spinner: string = '•',
  room: number = Number.POSITIVE_INFINITY,
): string {
  const { id, title, state, steps, costUsd, budgetUsd, createdAt, endedAt } = status;
  const own = status.doing && !status.doing.step && activityOf(status.doing);
  const activity =
    state === 'queued'
      ? `waiting for ${status.waitingFor ? `${status.waitingFor} to be done` : 'a worker with room'}`
      : own;
  const rows = steps.flatMap((step) => stepLines(step, status, spinner));
  const current = steps.filter(isSettled).length;
  const first = Math.max(0, Math.min(current - 1, rows.length - room));
  const spent = `${dollars(costUsd)}${budgetUsd ? ` of ${dollars(budgetUsd)}` : ''}`;
  return [
    `${ink.bold(id)}  ${title}`,
    ink.dim(`  ${oneLine(status.repo)}${endedAt ? ` · ${ageOf(endedAt)}` : ''}`),
    `  ${inState(state, standing(status))} · ${duration((endedAt ?? Date.now()) - createdAt)} · ${spent}`,
    ...rows.slice(first, first + room),
    ...(activity ? [`  ${ink.cyan(spinner)} ${activity}`] : []),
  ]
    .map(fitted)
    .join('\n');
}

export function commandsToAnswer(
  question: Question,
  { id, costUsd, questions }: Pick<MissionStatus, 'id' | 'costUsd' | 'questions'>,
): string[] {
  const answer = `bishop answer ${id}${questions.length > 1 ? ` --question ${question.id}` : ''}`;
  const ways = waysToAnswer(question, costUsd).map((way) => {
    if ('option' in way) return `${answer} ${way.option}"your command"`;
    const { payload } = way;
    if (typeof payload === 'string') return `${answer} "${payload}"`;
    if (payload.budgetUsd) return `${answer} --budget ${payload.budgetUsd}`;
    return payload.accept ? `${answer} --accept` : answer;
  });
  return ['confirm', 'after'].includes(question.reason) ? [...ways, `bishop cancel ${id}`] : ways;
}

const commands = (heading: string, list: string[]): string =>
  lines(heading, ...list.map((command) => `  ${ink.cyan(plain(command))}`));

function questionView(question: Question, status: MissionStatus): string {
  const { reason, acceptable, text } = question;
  const retry = !acceptable && ['api', 'workspace'].includes(reason);
  const ways = commandsToAnswer(question, status);
  // Where it can be tried again, that is the first way, and any others replace a command.
  const replacements = retry ? ways.splice(1) : [];
  return paragraphs(
    lines(ink.yellow(ink.bold(`Blocked. ${headlineOf(question)}`)), passage(text, 2)),
    commands(retry ? 'Once that is put right, go on with:' : 'Answer with:', ways),
    replacements.length && commands('Or, if the command is wrong, replace it:', replacements),
  );
}

/** Only a mission that has ended can be updated, and so has its `id` given. */
function driftView(drift: Drift, id?: string): string {
  const conflicts = conflictsOf(drift).map((path) => oneLine(path));
  if (!conflicts.length) return passage(driftLine(drift));
  return lines(
    ink.yellow(passage(driftLine(drift))),
    passage(bullets(conflicts), 2),
    id && commands('Have the crew bring it in:', [`bishop continue ${id} --update`]),
  );
}

function evidenceView(status: MissionStatus): string {
  const widest = Math.max(0, ...status.checks.map(({ name }) => name.length));
  const rows = status.checks.map(({ name, before, after }) => {
    const mark = after === 'passing' ? ink.green('✓') : ink.red('✗');
    return `  ${mark} ${plain(name).padEnd(widest)}  ${STANDINGS[after]}${before ? ink.dim(` (${before} before)`) : ''}`;
  });
  const place = status.proved ? 'On a fresh checkout of the last commit:' : "In the crew's own work tree:";
  const heading = haveCommits(status.steps) ? place : 'Nothing has been committed. On the code as it was:';
  return lines(rows.length && heading, ...rows, status.caveats.length && ink.yellow(passage(caveatsLine(status))));
}

/** What a mission asks of the user, or leaves them with. */
export function nextSteps(status: MissionStatus, drift?: Drift | null): string {
  const { id, state, questions, workspace, cause, steps, tests, branch, host } = status;
  const where = workspace && lines(`Work that is not on the branch is on ${host}, in:`, `  ${plain(workspace)}`);
  if (questions.length) {
    const midStep = steps.some((step) => step.state === 'running');
    return paragraphs(
      midStep && where,
      drift && driftView(drift),
      ...questions.map((question) => questionView(question, status)),
    );
  }
  if (!status.endedAt) return drift ? driftView(drift) : '';
  const committed = haveCommits(steps);
  const conflicts = drift && conflictsOf(drift).length;
  const review = [`bishop report ${id}`, ...(conflicts ? [] : mergeCommands(status))];
  return paragraphs(
    cause && passage(cause),
    committed &&
      `${tests === 'failing' ? ink.red(testsLine(status)) : testsLine(status)} ${state === 'done' ? 'The work is' : 'The accepted steps are'} on ${branch}.`,
    (committed || status.caveats.length) && evidenceView(status),
    where,
    status.pullRequest && `Pull request: ${plain(status.pullRequest)}`,
    drift && driftView(drift, id),
    committed && !drift?.merged && commands(`Review${conflicts ? '' : ' and merge'}:`, review),
    committed &&
      !drift?.merged &&
      state === 'done' &&
      commands('Or open a pull request, or send it back:', [
        `bishop pr ${id}`,
        `bishop continue ${id} "what to change"`,
      ]),
    state !== 'done' && !status.refused && commands('Take it up where it stopped:', [`bishop continue ${id}`]),
  );
}

export const eventLines = (event: MissionEvent): string =>
  lines(ink.dim(`${timeOf(event.at)}  ${bylineOf(event)}`), passage(event.text, 2));
