// What an answer means for a question, and what to send when it will not do.
import { type Answer, explain, parseAnswer } from './contract.ts';
import { dollarsIn, type Question } from './status.ts';
import { waysToAnswer } from './ways.ts';

const YES =
  /^(y|yes|yep|yeah|ok|okay|sure|lgtm|looks good|go ahead|(approve|accept)(e?d)?)(,? (please|thanks|go ahead))?[.!]*$/i;

export interface Asking {
  questions: Question[];
  costUsd: number;
}

/** A plain yes accepts a plan, and a plain number is a budget. Neither ever waives anything. */
function inPlainWords(answer: Answer, { reason }: Question): Answer {
  const { text = '', ...rest } = answer;
  if (reason === 'plan' && answer.accept !== false && YES.test(text)) return { ...rest, accept: true };
  const amount = reason === 'budget' && !answer.budgetUsd && dollarsIn(text);
  return amount ? { ...rest, budgetUsd: amount } : answer;
}

function objectionTo(answer: Answer, question: Question, costUsd: number): string | undefined {
  const { text, accept, budgetUsd, questionId = question.id } = answer;
  const { reason, acceptable } = question;
  if (questionId !== question.id) return `it is for question ${questionId}, which is not open`;
  if (reason === 'confirm' && !accept) return 'this question needs an acceptance';
  if (acceptable && !accept && reason !== 'after') {
    if (!text) return 'this question needs guidance or an acceptance';
    if (reason !== 'plan' && YES.test(text)) return 'a plain yes is not enough to let this work through';
  }
  if (reason === 'stuck' && !acceptable && accept && !text) return 'work with a merge conflict cannot be accepted';
  if (reason === 'question' && !text) return 'this question needs an answer in words';
  if (reason === 'budget' && !budgetUsd) return 'this question needs a new budget';
  if (budgetUsd && budgetUsd <= costUsd)
    return `the budget is the mission's total, and it has spent $${costUsd.toFixed(costUsd < 0.1 ? 4 : 2)} already`;
  return undefined;
}

export type Reading =
  | { answer: Answer; question: Question; objection?: undefined }
  | { answer?: Answer; question?: Question; objection: string };

/** Reads what was sent as an answer to the question that it names, or else to the first. */
export function readAnswer(sent: unknown, { questions, costUsd }: Asking): Reading {
  const [first] = questions;
  const isPlain = typeof sent === 'number' ? first?.reason === 'budget' : sent === true && first?.reason === 'plan';
  const parsed = parseAnswer(isPlain ? (sent === true ? 'yes' : `${sent}`) : sent);
  if (!parsed.success) return { question: first, objection: `it is malformed (${explain(parsed.error)})` };
  const question = questions.find(({ id }) => id === parsed.data.questionId) ?? first;
  if (!question) return { answer: parsed.data, objection: 'no question is open' };
  const answer = inPlainWords(parsed.data, question);
  const objection = objectionTo(answer, question, costUsd);
  return objection ? { answer, question, objection } : { answer, question };
}

/** Why an answer was not taken, and what would be. */
export function refusalOf({ objection, question }: Reading, costUsd: number): string {
  const ways = question ? waysToAnswer(question, costUsd) : [];
  const advice = ways.map(({ to, payload }) => ` To ${to}, send ${JSON.stringify(payload)}.`);
  return `An answer was ignored, because ${objection}.${advice.join('')}`;
}
