// The mission's side of the conversation with its human: questions, answers and new directions.
import { CancellationScope, uuid4 } from '@temporalio/workflow';
import type { Block, Caller, Channel, Progress } from './activities.ts';
import { type Reading, readAnswer, refusalOf } from './answering.ts';
import { type Answer, explain, Steer } from './contract.ts';
import { anyWorker } from './dispatch.ts';
import { Line } from './line.ts';
import { announce } from './notification.ts';
import { headlineOf, type Question } from './status.ts';

const UNCONFIRMED =
  'Other users of this machine can reach Temporal, so this waits for its owner. `bishop status` shows how to confirm it.';

export class Human {
  /** By the question's id. */
  readonly answers: Map<string, Answer> = new Map();
  /** Whether the record shows the mission as blocked. */
  isAwaited: boolean = false;
  /** Why the last thing that they sent was not taken. */
  refusal: string | undefined;
  readonly #caller: Caller;
  readonly #progress: Progress;
  readonly #unannounced: { id: string; channels: Channel[] }[] = [];
  /** One exchange at a time, so that an answer never overtakes its question. */
  readonly #line: Line = new Line();

  constructor(caller: Caller, progress: Progress) {
    this.#caller = caller;
    this.#progress = progress;
  }

  /** Steps that are stopped by one thing share its question. Nothing is asked while a new direction waits for its plan. */
  ask(block: Block): Promise<{ question: Question } | { decided: Answer } | undefined> {
    return this.#line.inTurn(async () => {
      const progress = this.#progress;
      if (progress.steered) return undefined;
      const same = progress.questions.find(
        ({ reason, step, limit }) => reason === block.reason && step === block.step && limit === block.limit,
      );
      if (same) return { question: same };

      const id = `q${progress.questionsAsked + 1}`;
      const asked = await anyWorker(`Blocked: ${headlineOf(block)}`).ask({ ...this.#caller, id, block });
      if ('decided' in asked) return asked;
      progress.questionsAsked += 1;
      progress.questions.push(asked.question);
      this.#unannounced.push({ id, channels: asked.channels });
      return asked;
    });
  }

  hasNews(isStill: boolean): boolean {
    return this.#unannounced.length > 0 || (isStill && !this.isAwaited);
  }

  /** The state goes first, so that a notification can say whether the mission has stopped. */
  async shareNews(isStill: () => boolean): Promise<void> {
    await this.#line.inTurn(async () => {
      if (!isStill() || this.isAwaited) return;
      this.isAwaited = true;
      await anyWorker('Wait for the human').rest(this.#caller);
    });
    for (const { id, channels } of this.#unannounced.splice(0)) await announce(this.#caller.mission, id, channels);
  }

  objectionToAnswer(sent: unknown): string | undefined {
    const reading = this.#read(sent);
    return reading.objection && refusalOf(reading, this.#progress.totals.costUsd);
  }

  objectionToSteer(sent: unknown): string | undefined {
    const { error } = Steer.safeParse(sent);
    if (error)
      return `A malformed steer was ignored: ${explain(error)}. Send a string, such as "Leave the admin pages out."`;
    const more = `To ask for more: bishop continue ${this.#caller.mission} "your words"`;
    return this.#progress.ending && `A steer was ignored, because the mission has ended. ${more}`;
  }

  /** Gives the reason, if the answer was not taken. */
  onAnswer(sent: unknown): Promise<string | undefined> {
    return this.#hear(async (job) => {
      const reading = this.#read(sent);
      if (reading.objection !== undefined)
        return this.#ignore(refusalOf(reading, this.#progress.totals.costUsd), reading.answer?.text);

      const { answer, question } = reading;
      const { closed } = await anyWorker('The human answers').answered({ ...job, id: question.id, answer });
      if (!closed.length) return UNCONFIRMED;
      for (const id of closed) this.answers.set(id, answer);
      this.#close(closed);
      return undefined;
    });
  }

  /** Gives the reason, if the new direction was not taken. */
  onSteer(sent: unknown): Promise<string | undefined> {
    return this.#hear(async (job) => {
      const objection = this.objectionToSteer(sent);
      if (objection) return this.#ignore(objection, Steer.safeParse(sent).data);

      const { taken } = await anyWorker('The human steers').steered({ ...job, text: Steer.parse(sent) });
      if (!taken) return UNCONFIRMED;
      Object.assign(this.#progress, { planWanted: true, steered: true });
      this.#close(this.#progress.questions.map(({ id }) => id));
      return undefined;
    });
  }

  #read(sent: unknown): Reading {
    return readAnswer(sent, { questions: this.#progress.questions, costUsd: this.#progress.totals.costUsd });
  }

  #close(ids: string[]): void {
    this.#progress.questions = this.#progress.questions.filter(({ id }) => !ids.includes(id));
    this.isAwaited = false;
  }

  /** What the human has said is recorded even if the mission is being cancelled. */
  async #hear(record: (job: Caller & { key: string }) => Promise<string | undefined>): Promise<string | undefined> {
    const inTurn = (): Promise<string | undefined> =>
      this.#line.inTurn(() => record({ ...this.#caller, key: uuid4() }));
    this.refusal = await CancellationScope.nonCancellable(inTurn);
    return this.refusal;
  }

  async #ignore(why: string, said?: string): Promise<string> {
    const text = said ? `${why} It said: ${said.slice(0, 500)}` : why;
    await anyWorker(why.slice(0, 150)).ignored({ ...this.#caller, key: uuid4(), text });
    return why;
  }
}
