// The right to work on one step, or on the mission as a whole. One attempt of one activity holds it at a time, and
// every write checks that it still does.
import { setTimeout as sleep } from 'node:timers/promises';
import { ApplicationFailure, CancelledFailure, type Context } from '@temporalio/activity';
import type { Caller } from '../../workflows/activities.ts';
import { hasEnded } from '../../workflows/status.ts';
import { tryAgainIn } from '../base/retry.ts';
import { settingsFor } from '../base/settings/repositories.ts';
import type { Settings } from '../base/settings/schema.ts';
import {
  type Doing,
  getMission,
  type LeaseState,
  leasesOf,
  lockMission,
  type Mission,
  type MissionChange,
  updateMission,
  WORKING,
} from '../record/missions.ts';
import type { Db } from '../record/tables.ts';
import type { SandboxOwner } from '../sandbox/sandbox.ts';
import { checkCaller } from './caller.ts';
import { WorkClock } from './limits/work-clock.ts';
import type { Services } from './services.ts';
import { takeRoom } from './starting/room.ts';

const replaced = (): ApplicationFailure => tryAgainIn(100, 'Another attempt has taken over');

/** The lease on what belongs to no step: preparing, planning and the debrief. */
const WHOLE_MISSION = 0;

/** Other steps change the mission's row too, so a change that builds on it is given the row as it now is. */
export type Change = MissionChange | ((mission: Mission) => MissionChange);

export class Lease implements SandboxOwner {
  readonly db: Db;
  readonly settings: Settings;
  readonly fence: number;
  /** The mission's row, as of this lease's last write. */
  mission: Mission;
  readonly #step: number;
  #state: LeaseState;
  readonly #services: Services;
  readonly #context: Context;
  readonly #abort: AbortController = new AbortController();
  readonly #clock: WorkClock;

  private constructor(services: Services, context: Context, mission: Mission, step: number, state: LeaseState) {
    this.db = services.db;
    this.settings = settingsFor(services.settings, mission);
    this.fence = state.fence;
    this.mission = mission;
    this.#step = step;
    this.#state = state;
    this.#services = services;
    this.#context = context;
    this.#clock = WorkClock.start(mission.id);
    context.cancelled.catch(() => this.#onCancelled());
  }

  /**
   * Reads the fence, has Temporal confirm that this attempt is the live one, then moves the fence if nobody else has.
   * An attempt that froze at any point of that fails at one of the last two.
   */
  static async take(
    services: Services,
    context: Context,
    { step = WHOLE_MISSION, ...caller }: Caller & { step?: number },
    needsRoom: boolean,
  ): Promise<Lease> {
    const { db, temporal } = services;
    const { namespace, taskToken, base64TaskToken } = context.info;
    const seen = await getMission(db, caller.mission);
    const { cancelRequested } = await temporal.workflowService.recordActivityTaskHeartbeat({ namespace, taskToken });
    if (cancelRequested) throw new CancelledFailure('The mission was cancelled');

    const { mission, state } = await db.transaction().execute(async (tx) => {
      const before = await lockMission(tx, caller.mission);
      checkCaller(before, caller);
      // A mission that was cancelled while there was no worker still has its workspace to release.
      if (needsRoom && hasEnded(before.state))
        throw ApplicationFailure.nonRetryable(`The record says that ${before.id} has ended.`);
      const held = leasesOf(before)[step];
      if (held?.fence !== leasesOf(seen)[step]?.fence || before.host !== seen.host) throw replaced();
      if (needsRoom && !WORKING.includes(before.state)) await takeRoom(tx, services, before);
      const holder = { pid: process.pid, taskToken: base64TaskToken };
      const state = {
        ...held,
        fence: before.last_fence + 1,
        crashes: (held?.crashes ?? 0) + 1,
        holder,
        reserved: undefined,
      };
      const change = { last_fence: state.fence, leases: JSON.stringify({ ...leasesOf(before), [step]: state }) };
      await updateMission(tx, before.id, change);
      return { mission: { ...before, ...change }, state };
    });
    return new Lease(services, context, mission, step, state);
  }

  /** Aborts the request or command in flight. */
  get signal(): AbortSignal {
    return this.#abort.signal;
  }

  get crashes(): number {
    return this.#state.crashes;
  }

  /** Says what the holder is doing, or that it has got somewhere, with the next write. */
  note(news: Partial<Pick<LeaseState, 'doing' | 'crashes' | 'reserved' | 'renewing'>>): void {
    this.#state = { ...this.#state, ...news };
  }

  /** Changes the mission's row, and whatever `more` changes, in one transaction. Throws if the lease is lost. */
  async write<Result = void>(change: Change, more?: (tx: Db) => Promise<Result>): Promise<Result> {
    const { mission, result } = await this.db.transaction().execute(async (tx) => {
      const before = await lockMission(tx, this.mission.id);
      if (!this.#isHeldIn(before)) throw replaced();
      const changed = {
        ...(typeof change === 'function' ? change(before) : change),
        leases: JSON.stringify({ ...leasesOf(before), [this.#step]: this.#state }),
        worked_ms: before.worked_ms + this.#clock.lap(),
      };
      await updateMission(tx, before.id, changed);
      return { mission: { ...before, ...changed }, result: await more?.(tx) };
    });
    this.mission = mission;
    if (more) this.#services.refreshFolder(mission.id);
    return result as Result;
  }

  /** Throws if the lease is lost. It comes before a change to the workspace, which no transaction guards. */
  confirm(): Promise<void> {
    return this.write({});
  }

  announce(doing: Doing, change: Change = {}): Promise<void> {
    this.note({ doing });
    return this.write(change);
  }

  /** Called before paying for a turn: an attempt that Temporal has given up on leaves the next turn to its successor. */
  yieldIfReplaced(): void {
    if (this.#context.cancellationSignal.aborted) throw replaced();
  }

  async release(): Promise<void> {
    this.#abort.abort(replaced());
    this.#state = { ...this.#state, holder: undefined, reserved: undefined };
    await this.write({}).finally(() => this.#clock.stop());
  }

  #isHeldIn(mission: Mission): boolean {
    return leasesOf(mission)[this.#step]?.fence === this.fence;
  }

  /** A cancel or a shutdown stops the work at once, whichever attempt hears of it. */
  abortIfTold({ cancellationDetails: told }: Context): void {
    if (told?.cancelRequested) this.#abort.abort(new CancelledFailure('The mission was cancelled'));
    else if (told?.workerShutdown) this.#abort.abort(tryAgainIn(100, 'The worker is stopping'));
  }

  /**
   * A missed heartbeat (a sleeping laptop, a restarted server) does not stop it: the request or command in flight is
   * paid for, so it may finish, for as long as nobody else has taken the lease.
   */
  async #onCancelled(): Promise<void> {
    this.abortIfTold(this.#context);
    while (!this.signal.aborted) {
      const now = await getMission(this.db, this.mission.id).catch(() => this.mission);
      if (!this.#isHeldIn(now)) this.#abort.abort(replaced());
      await sleep(250);
    }
  }
}
