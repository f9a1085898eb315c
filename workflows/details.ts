// A mission's page in Temporal's Web UI, in Markdown, for a user who has only the browser.
import type { MissionInput } from './contract.ts';
import { headlineOf, type Question, type Status } from './status.ts';
import { waysToAnswer } from './ways.ts';

const GOAL_ROOM = 1200;

/** Anybody's text on one line, with no mark left that Markdown would act on, or that the page would join. */
const literal = (text: string): string =>
  text.replace(/\s+/g, ' ').replace(/[\\`*_[\]<>#|~^$&:@]|(?<=-)-|-(?=-)/g, '\\$&');

/** The page curls quotation marks, which would spoil JSON that is copied from it. */
const lineOf = (line: string): string =>
  /"\s*:/.test(line) && !line.includes('`')
    ? `\`${line}\``
    : literal(line)
        .replace(/^[-+=]/, '\\$&')
        .replace(/^(\d+)([.)])/, '$1\\$2');

/** The page keeps line breaks. A code block would be simpler, but the page cuts its long lines off. */
const verbatim = (text: string): string =>
  text
    .split(/[\r\n]/)
    .map((line) => lineOf(line.trim()))
    .join('\n');

const startOf = (goal: string): string =>
  goal.length > GOAL_ROOM ? `${goal.slice(0, GOAL_ROOM).replace(/[\ud800-\udbff]$/, '')}…` : goal;

/** What the page shows even with no worker. Only whoever starts a workflow can set it. */
export const introductionOf = (
  title: string,
  { goal, repo }: MissionInput,
): { staticSummary: string; staticDetails: string } => ({
  staticSummary: literal(title),
  staticDetails: `In ${literal(repo)}:\n\n${verbatim(startOf(goal))}`,
});

function questionPart(question: Question, { id, costUsd, questions }: Status): string[] {
  const ways = waysToAnswer(question, costUsd).map(({ to, payload }) => {
    const named = { ...(typeof payload === 'string' ? { text: payload } : payload), questionId: question.id };
    return `- To ${to}: \`${JSON.stringify(questions.length > 1 ? named : payload)}\``;
  });
  // Anybody who can see the page could send the signal, so it would prove nothing.
  if (question.reason === 'confirm')
    return [
      `### ${headlineOf(question)}`,
      verbatim(question.text),
      `If it is yours, run: \`bishop answer ${id} --accept\``,
    ];
  return [
    `### ${headlineOf(question)}`,
    verbatim(question.text),
    '**To answer**, choose **More Actions**, then **Send a Signal**. Its name is `answer`, and its data is one of these:',
    ways.join('\n'),
  ];
}

/** What the page says beyond the status. */
export interface Asides {
  isPreparing: boolean;
  /** Why the last thing that the human sent was not taken. */
  refusal: string | undefined;
}

function phaseOf({ state }: Status, { after }: MissionInput, { isPreparing }: Asides): string {
  if (state === 'queued' && after) return `queued after ${literal(after)}`;
  return state === 'planning' && isPreparing ? 'setting up' : state;
}

export function detailsOf(status: Status, input: MissionInput, asides: Asides): string {
  const { goal, repo } = input;
  const { refusal } = asides;
  const steps = status.steps.map(({ id, title, state, rounds, escalated }) => {
    const facts = [state, rounds > 1 && `${rounds} rounds`, escalated && 'escalated'].filter(Boolean);
    return `- Step ${id}: ${literal(title)} (${facts.join(', ')})`;
  });
  return [
    `**${phaseOf(status, input, asides)}**, $${status.costUsd.toFixed(2)} spent. Repository: ${literal(repo)}. Branch: \`${status.branch}\`.`,
    ...(refusal ? [`**Not taken.** ${verbatim(refusal)}`] : []),
    ...status.questions.flatMap((question) => questionPart(question, status)),
    '### Goal',
    verbatim(startOf(goal)),
    ...(steps.length ? ['### Plan', steps.join('\n')] : []),
  ].join('\n\n');
}
