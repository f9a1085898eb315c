// The mission's side of the conversation with its human: questions, answers and steering.
import { CancellationScope, condition, setHandler, uuid4, workflowInfo } from '@temporalio/workflow';
import type { Block } from './activities.ts';
import { type Answer, explain, objectionTo, parseAnswer, Steer } from './contract.ts';
import { anyWorker } from './dispatch.ts';
import { answerSignal, steerSignal } from './messages.ts';
import { announce } from './notification.ts';
import { currentStep, type Progress, SENIOR_ROUNDS } from './progress.ts';

export class Human {
  #answer: Answer | undefined;
  readonly #progress: Progress;
  readonly #enrolled: Promise<unknown>;

  /** Signals are recorded once the mission has `enrolled`, since until then it has no record. */
  constructor(progress: Progress, enrolled: Promise<unknown>) {
    this.#progress = progress;
    this.#enrolled = enrolled;
    setHandler(answerSignal, (signal: unknown = {}) => this.#onAnswer(signal));
    setHandler(steerSignal, (signal: unknown) => this.#onSteer(signal));
  }

  get hasAnswered(): boolean {
    return this.#answer !== undefined;
  }

  async ask(block: Block): Promise<void> {
    const progress = this.#progress;
    const { mission } = progress.post;
    progress.questions += 1;
    const id = `q${progress.questions}`;
    const question = { id, reason: block.reason, text: block.text ?? '', acceptable: block.acceptable ?? false };
    // Open here before the record shows it, so that the promptest answer finds it open.
    progress.open = { question, block };
    const { text, channels } = await anyWorker(`Blocked (${block.reason}): ask the human`).ask({ mission, id, block });
    question.text = text;
    await announce(mission, id, channels);
  }

  /** Waits for as long as it takes, unless ignored signals have grown the history enough to call for a new run. */
  async awaitAnswer(): Promise<void> {
    await condition(() => this.hasAnswered || workflowInfo().continueAsNewSuggested);
    const { open, post } = this.#progress;
    const answer = this.#answer;
    if (!answer || !open) return;
    const job = { mission: post.mission, id: open.question.id, answer, limit: open.block.limit };
    await anyWorker('The human answers').answered(job);
    if (open.block.acceptable) decide(this.#progress, open.block, answer);
    this.#progress.open = undefined;
    this.#answer = undefined;
  }

  async #onAnswer(signal: unknown): Promise<void> {
    const parsed = parseAnswer(signal);
    if (!parsed.success) return this.#ignore(`A malformed answer was ignored: ${explain(parsed.error)}.`);
    const { open } = this.#progress;
    const objection = open && !this.hasAnswered ? objectionTo(parsed.data, open.question) : 'no question is open';
    if (objection) return this.#ignore(`An answer was ignored, because ${objection}.`, parsed.data.text);
    this.#answer = parsed.data;
  }

  async #onSteer(signal: unknown): Promise<void> {
    const parsed = Steer.safeParse(signal);
    if (!parsed.success) return this.#ignore(`A malformed steer was ignored: ${explain(parsed.error)}.`);
    if (this.#progress.ending) return this.#ignore('A steer was ignored, because the mission has ended.', parsed.data);
    await this.#record('steered', 'The human steers', parsed.data);
    this.#progress.planWanted = true;
  }

  #ignore(why: string, said?: string): Promise<void> {
    return this.#record('ignored', 'A signal is ignored', said ? `${why} It said: ${said.slice(0, 500)}` : why);
  }

  async #record(activity: 'steered' | 'ignored', summary: string, text: string): Promise<void> {
    await this.#enrolled;
    const job = { mission: this.#progress.post.mission, key: uuid4(), text };
    await CancellationScope.nonCancellable(() => anyWorker(summary)[activity](job));
  }
}

/** The human takes the plan or the step as it stands, or sends it back. */
function decide(progress: Progress, { reason }: Block, { accept }: Answer): void {
  const step = currentStep(progress);
  if (reason === 'plan' || !step) {
    progress.planWanted ||= !accept;
  } else if (accept) {
    step.next = 'commit';
    step[reason === 'stuck' ? 'waived' : 'ciApproved'] = true;
  } else {
    step.next = 'round';
    step.waived = false;
    if (step.round === step.lastRound) step.lastRound += SENIOR_ROUNDS;
  }
}
