// Starts, follows and stops evaluations.
import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { InputError } from '../../activities/base/errors.ts';
import { hostId, privateFolder } from '../../activities/base/settings/home.ts';
import { oneLine } from '../../activities/base/text/prose.ts';
import {
  evaluationIds,
  hostOf,
  inEvaluation,
  type Plan,
  readPart,
  scratchOf,
  writePart,
} from '../../activities/eval/folder.ts';
import { describeWorkflow } from '../../activities/missions/starting/restart.ts';
import { openSqlite } from '../../activities/record/database.ts';
import type { Db } from '../../activities/record/tables.ts';
import { removeFolder } from '../../activities/sandbox/layout.ts';
import type { Need } from '../../workers/background.ts';
import type { Dialogue } from '../../workers/programs.ts';
import { hostQueue } from '../../workflows/activities.ts';
import type { Link } from '../connection.ts';
import { type EvalInput, planEvaluation } from './planning.ts';
import { type EvalReport, reportOf } from './report.ts';

const POLL_MS = 250;
const NO_CASES =
  'No commit could be proved to be a case: one that changes tests and code, and whose tests fail on its parent.';

const newId = (): string =>
  `eval-${new Date().toISOString().slice(0, 10).replaceAll('-', '')}-${randomBytes(3).toString('hex')}`;

async function closeWithNoWorker(id: string): Promise<void> {
  const { closeEvaluation } = await import('../../activities/eval/trials.ts');
  const plan = readPart(id, 'plan');
  if (!plan) return;
  const db = await openSqlite(inEvaluation(id, 'record.db'));
  await closeEvaluation(id, plan, db, { state: 'cancelled' }).finally(() => db.destroy());
}

export class Evaluations {
  readonly #db: Db;
  readonly #linkUp: (need: Need) => Promise<Link>;
  readonly #dialogue: Dialogue;

  constructor(db: Db, linkUp: (need: Need) => Promise<Link>, dialogue: Dialogue) {
    this.#db = db;
    this.#linkUp = linkUp;
    this.#dialogue = dialogue;
  }

  /** Finds and proves the cases. It needs no key, and keeps nothing. */
  async dryRun(input: EvalInput, signal?: AbortSignal): Promise<EvalReport> {
    const id = newId();
    const plan = await this.#plan(id, input, false, signal).finally(() => removeFolder(inEvaluation(id)));
    return reportOf(null, plan, []);
  }

  /** Finds the cases, starts the trials, and returns without waiting for them. */
  async start(input: EvalInput, signal?: AbortSignal): Promise<EvalReport> {
    const id = newId();
    try {
      const plan = await this.#plan(id, input, true, signal);
      if (!plan.cases.length) throw new InputError(NO_CASES);
      const { temporal } = await this.#linkUp('worker');
      signal?.throwIfAborted();
      await temporal.workflow.start('evaluation', {
        workflowId: id,
        taskQueue: hostQueue(hostOf(hostId(), id)),
        args: [{ cases: plan.cases.length, crews: plan.crews.length }],
      });
      // The worker takes an evaluation up once it sees this.
      await writePart(id, 'plan', plan);
    } catch (error) {
      await removeFolder(inEvaluation(id));
      throw error;
    }
    return this.report(id);
  }

  /** How it stands. Any part of an id that fits no other will do. */
  report(named: string): EvalReport & { id: string } {
    const ids = evaluationIds();
    const [id, another] = ids.filter((one) => one.includes(named));
    const plan = id && !another && readPart(id, 'plan');
    if (!plan) {
      const known = ids.length ? `The latest are ${ids.slice(-5).join(', ')}.` : 'None has been started.';
      throw new InputError(`"${oneLine(named)}" names ${id ? 'more than one' : 'no'} evaluation. ${known}`);
    }
    // The ending is written last, so it is read first.
    const ending = readPart(id, 'ending');
    return { ...reportOf(id, plan, readPart(id, 'results') ?? [], ending), id };
  }

  /** Waits until it is over. `onProgress` is called on each look. */
  async watch(named: string, onProgress?: (report: EvalReport) => void): Promise<EvalReport> {
    const { id, state } = this.report(named);
    if (state === 'running') await this.#linkUp('worker');
    for (; ; await sleep(POLL_MS)) {
      const report = this.report(id);
      onProgress?.(report);
      if (report.state !== 'running') return report;
    }
  }

  /** Stops the trial in flight. The cases that every crew has tried still count. */
  async cancel(named: string): Promise<EvalReport> {
    const { id, state } = this.report(named);
    if (state !== 'running') throw new InputError(`${id} is already ${state}.`);
    const { temporal, embedded, peers } = await this.#linkUp('either');
    const workflow = temporal.workflow.getHandle(id);
    const isRunning = (await describeWorkflow(temporal, id))?.status.name === 'RUNNING';
    if (embedded && !peers.length) {
      // No worker could start, for want of a key or of usable settings.
      if (isRunning) await workflow.terminate('It was cancelled.');
      await closeWithNoWorker(id);
    } else if (isRunning) await workflow.cancel();
    // The worker closes one whose workflow is gone.
    return this.watch(id);
  }

  #plan(
    id: string,
    input: EvalInput,
    toRun: boolean,
    signal: AbortSignal = new AbortController().signal,
  ): Promise<Plan> {
    const { say, confirm } = this.#dialogue;
    return planEvaluation(input, { say, confirm, db: this.#db, scratch: privateFolder(scratchOf(id)), signal, toRun });
  }
}
