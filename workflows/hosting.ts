// Finds a mission a host and has its workspace made: when it is first needed, and again whenever either is lost.
import { type Caller, type Halt, type Host, isHalt, type Progress, type Totals } from './activities.ts';
import { anyWorker, onHost, type Workplace } from './dispatch.ts';

export class Hosting {
  host: Host | undefined;
  /** The host's own setting. Until it is known, one step starts, and that finds the host. */
  stepsAtOnce: number = 1;
  isPreparing: boolean = false;
  /** The mission that has to be done first. */
  awaits: string | undefined;
  readonly #caller: Caller;
  readonly #totals: Totals;
  /** All steps share one, so that those which lose it together find the next together. */
  #workplace: Promise<Workplace | Halt> | undefined;

  constructor(caller: Caller, { totals, host, awaits }: Progress) {
    this.awaits = awaits;
    this.host = host;
    this.#caller = caller;
    this.#totals = totals;
  }

  async attempt<Result extends object>(work: (workplace: Workplace) => Promise<Result | Halt>): Promise<Result | Halt> {
    this.#workplace ??= this.#prepare();
    const used = this.#workplace;
    const workplace = await used;
    const outcome = isHalt(workplace) ? workplace : await work(workplace);
    const lost = isHalt(outcome) && outcome.reason === 'host';
    if (this.#workplace === used && (lost || isHalt(workplace))) {
      this.#workplace = undefined;
      if (lost) this.host = undefined;
    }
    return outcome;
  }

  /** A mission that is over does not wait for a host that is away, which therefore keeps its workspace. */
  async windUp(work: 'ship' | 'release', summary: string): Promise<void> {
    const host = this.host && { ...this.host, graceMs: 5000 };
    if (host) await onHost({ ...this.#caller, host, totals: this.#totals }, work, summary, {});
  }

  async #prepare(): Promise<Workplace | Halt> {
    const halt = this.awaits && (await anyWorker(`Wait for ${this.awaits}`).follow(this.#caller));
    if (halt && isHalt(halt)) return halt;
    this.awaits = undefined;
    this.host ??= await anyWorker('Find a host').place(this.#caller);
    const place = { ...this.#caller, host: this.host, totals: this.#totals };
    this.isPreparing = true;
    const prepared = await onHost(place, 'prepare', 'Clone, set up, and run the checks', {});
    this.isPreparing = false;
    if (isHalt(prepared)) return prepared;
    this.stepsAtOnce = prepared.stepsAtOnce;
    return place;
  }
}
