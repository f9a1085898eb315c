/** Measures a mission's working time. Steps that work at the same time share a clock, so an hour counts once. */
export class WorkClock {
  static readonly #running: Map<string, WorkClock> = new Map();
  readonly #mission: string;
  #users: number = 0;
  #countedUpTo: number = performance.now();

  private constructor(mission: string) {
    this.#mission = mission;
  }

  static start(mission: string): WorkClock {
    const clock = WorkClock.#running.getOrInsertComputed(mission, () => new WorkClock(mission));
    clock.#users += 1;
    return clock;
  }

  /** The milliseconds since anyone last asked. */
  lap(): number {
    const from = this.#countedUpTo;
    this.#countedUpTo = performance.now();
    return this.#countedUpTo - from;
  }

  stop(): void {
    this.#users -= 1;
    if (!this.#users) WorkClock.#running.delete(this.#mission);
  }
}
