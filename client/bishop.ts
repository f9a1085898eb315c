// The typed client. It reads the record directly, and goes to Temporal only to make something happen.
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../activities/base/errors.ts';
import { hostId, userName } from '../activities/base/settings/home.ts';
import { lines } from '../activities/base/text/prose.ts';
import { openRecord } from '../activities/record/database.ts';
import { type MissionEvent, readEvents, readHumanWords } from '../activities/record/events.ts';
import { getMission, type MissionStatus } from '../activities/record/missions.ts';
import type { Db } from '../activities/record/tables.ts';
import { stash } from '../activities/record/texts.ts';
import type { Need } from '../workers/background.ts';
import type { Dialogue } from '../workers/programs.ts';
import type { Answer } from '../workflows/contract.ts';
import { hasEnded, isAtRest } from '../workflows/status.ts';
import type { Link } from './connection.ts';
import type { More } from './continue.ts';
import type { Evaluations } from './eval/evaluations.ts';
import type { RunInput } from './launch.ts';
import { Records } from './records.ts';

const POLL_MS = 50;
/** A mission may be followed all night. */
const WATCH_MS = 100;
/** How long a command waits for a worker to take what it sent. */
const PATIENCE_MS = 30_000;

/** Loading zod would be a sixth of the time of `bishop status`. */
const contract = () => import('../workflows/contract.ts');

const isNotFound = (error: Error): boolean => error.name === 'WorkflowNotFoundError';

export interface WatchOptions {
  /** Called on each look at the record, with the events since the last. */
  onProgress?(status: MissionStatus, events: MissionEvent[]): void;
  signal?: AbortSignal;
}

export class Bishop extends Records {
  readonly #dialogue: Dialogue;
  #link: Promise<Link> | undefined;

  private constructor(db: Db, dialogue: Dialogue) {
    super(db);
    this.#dialogue = dialogue;
  }

  /** Opens the record that the environment names. `dialogue` hears what the command line would print at launch. */
  static async open(dialogue: Dialogue = { say() {} }): Promise<Bishop> {
    return new Bishop(await openRecord(), dialogue);
  }

  /** Starts whatever is not running, submits a mission, and returns without waiting for it. */
  async run(input: RunInput): Promise<MissionStatus> {
    const { launch } = await import('./launch.ts');
    return this.status(await launch(this.db, input, () => this.link('worker'), this.#dialogue));
  }

  /** Takes up a mission that has ended, on the same branch, and returns without waiting for it. A string is `text`. */
  async continue(id: string, more: More | string = {}): Promise<MissionStatus> {
    const mission = await getMission(this.db, await this.resolve(id));
    const { takeUp } = await import('./continue.ts');
    await takeUp(
      this.db,
      mission,
      typeof more === 'string' ? { text: more } : more,
      () => this.link('worker'),
      this.#dialogue,
    );
    return this.status(mission.id);
  }

  /** Waits until the mission is blocked or over. */
  async watch(named: string, { onProgress, signal }: WatchOptions = {}): Promise<MissionStatus> {
    const id = await this.resolve(named);
    if (!isAtRest((await this.statusOf(id)).state)) await this.link('worker');
    for (let seen = 0; ; await sleep(WATCH_MS, undefined, { signal })) {
      const status = await this.statusOf(id);
      const events = onProgress ? await readEvents(this.db, id, seen) : [];
      seen = events.at(-1)?.id ?? seen;
      onProgress?.(status, events);
      if (isAtRest(status.state)) return status;
    }
  }

  /** Answers the first open question, or the one that the answer names, and returns once the mission has taken the answer. */
  async answer(named: string, given: Answer | string): Promise<MissionStatus> {
    const { readAnswer } = await import('../workflows/answering.ts');
    const { id, state, ...asking } = await this.status(named);
    const reading = readAnswer(given, asking);
    if (reading.answer && !reading.question) throw new InputError(`${id} has no open question: it is ${state}.`);
    if (reading.objection !== undefined) {
      const { commandsToAnswer } = await import('./terminal/mission.ts');
      const ways = reading.question ? commandsToAnswer(reading.question, { id, ...asking }) : [];
      throw new InputError(`Cannot answer: ${reading.objection}.${ways.length ? ` Try: ${ways.join(', or ')}` : ''}`);
    }
    const { question } = reading;
    const answer = { by: userName(), ...reading.answer, questionId: question.id };

    if (question.reason === 'after' && !answer.accept) await this.#requireGoing(id, asking.waitingFor);
    if (question.reason === 'workspace') await (await import('./toolchains.ts')).lendToolchains(this.db, id);
    await this.#signal(id, 'answer', { ...answer, text: answer.text && (await stash(this.db, answer.text)) });
    const status = await this.#until(id, 'answer', (now) => now.questions.every((open) => open.id !== question.id));
    const taken = (await readHumanWords(this.db, id)).find((word) => word.question?.id === question.id);
    if (taken && taken.text === answer.text && taken.accept === answer.accept) return status;
    throw new InputError(
      `The answer came too late: ${taken ? `${taken.by} answered first` : `${id} is ${status.state}`}.`,
    );
  }

  /** Has the orchestrator revise the plan, as soon as no step is working. Open questions are withdrawn. */
  async steer(named: string, text: string): Promise<MissionStatus> {
    const { Steer, explain } = await contract();
    const parsed = Steer.safeParse(text);
    if (!parsed.success) throw new InputError(`Cannot steer: ${explain(parsed.error)}.`);
    const id = await this.#unfinished(named);
    const heard = (await readHumanWords(this.db, id)).length;
    await this.#signal(id, 'steer', await stash(this.db, parsed.data));
    const isRecorded = async (): Promise<boolean> =>
      (await readHumanWords(this.db, id)).slice(heard).some((word) => word.text === parsed.data);
    const status = await this.#until(id, 'new direction', async ({ state }) => hasEnded(state) || isRecorded());
    if (await isRecorded()) return status;
    throw new InputError(`The new direction came too late: ${id} is ${status.state}.`);
  }

  /** Stops the mission. Its accepted steps stay on the branch. */
  async cancel(named: string): Promise<MissionStatus> {
    const id = await this.#unfinished(named);
    const { temporal, embedded, peers } = await this.link('either');
    const close = async (cause?: string): Promise<void> =>
      (await import('../activities/missions/ending.ts')).conclude(this.db, { mission: id, ending: 'cancelled', cause });
    await temporal.workflow
      .getHandle(await this.workflowId(id))
      .cancel()
      .catch((error) =>
        isNotFound(error) ? close('Temporal had no running workflow for it.') : Promise.reject(error),
      );
    // No worker could start, for want of a key or of usable settings. The next one tidies up.
    if (embedded && !peers.length) await close();
    return this.#until(id, 'cancellation', ({ state }) => hasEnded(state));
  }

  /** Measures crews on a repository's own history. */
  async evaluations(): Promise<Evaluations> {
    const { Evaluations } = await import('./eval/evaluations.ts');
    return new Evaluations(this.db, (need) => this.link(need), this.#dialogue);
  }

  /** The connection to Temporal, with the background processes started if they were not running. */
  link(need: Need = 'either'): Promise<Link> {
    const last = this.#link?.catch(() => undefined);
    this.#link = import('./connection.ts').then(async ({ relink }) =>
      relink(await last, this.db, need, this.#dialogue),
    );
    return this.#link;
  }

  /** Closes this client's connections. Missions go on. */
  async close(): Promise<void> {
    const link = await this.#link?.catch(() => undefined);
    await Promise.all([link?.temporal.connection.close(), this.db.destroy()]);
  }

  async #unfinished(named: string): Promise<string> {
    const { id, state } = await this.status(named);
    if (hasEnded(state)) throw new InputError(`${id} is already ${state}. \`bishop continue\` takes it up again.`);
    return id;
  }

  /** Any answer but an acceptance means "wait again", which would only ask again while the earlier mission is stopped. */
  async #requireGoing(id: string, earlier: string | null): Promise<void> {
    const state = earlier && (await this.statusOf(earlier)).state;
    if (state !== 'failed' && state !== 'cancelled') return;
    throw new InputError(
      lines(
        `Cannot answer: ${earlier} ${state === 'failed' ? 'has failed' : 'is cancelled'}, so there is nothing to wait for.`,
        `To start from what it has: bishop answer ${id} --accept`,
        `To take it up and wait:    bishop continue ${earlier} --detach && bishop answer ${id}`,
      ),
    );
  }

  async #signal(id: string, name: 'answer' | 'steer', value: Answer | string): Promise<void> {
    const { temporal, cluster } = await this.link('worker');
    await (await import('../activities/record/vouchers.ts')).vouchFor(this.db, id, value);
    const workflowId = await this.workflowId(id);
    const send = (): Promise<void> => temporal.workflow.getHandle(workflowId).signal(name, value);
    await send().catch(async (error) => {
      if (!isNotFound(error)) throw error;
      // No worker may have noticed yet that the workflow is lost, or was terminated.
      const { reconcile } = await import('../workers/reconcile.ts');
      await reconcile({ db: this.db, temporal, host: hostId() }, await getMission(this.db, id));
      await this.#unfinished(id);
      await send().catch((again) => {
        if (!isNotFound(again)) throw again;
        const where = `Temporal at ${cluster.connectionOptions.address}`;
        throw new InputError(`${where} is not running ${id}. Use the cluster that it was started on, or cancel it.`);
      });
    });
  }

  async #until(
    id: string,
    what: string,
    isTaken: (status: MissionStatus) => boolean | Promise<boolean>,
  ): Promise<MissionStatus> {
    const { peers } = await this.link();
    for (const deadline = Date.now() + (peers.length ? PATIENCE_MS : 0); ; await sleep(POLL_MS)) {
      const status = await this.statusOf(id);
      if (await isTaken(status)) return status;
      if (Date.now() > deadline)
        throw new Error(
          `Temporal has the ${what}, but no worker has taken it yet. One will as soon as it listens: see \`bishop doctor\`.`,
        );
    }
  }
}
