/** Keeps answers that cannot change. When it has `most` of them it starts afresh, so a worker's memory does not grow. */
export class Memo<Value> {
  readonly #known: Map<string, Value> = new Map();
  readonly #most: number;

  constructor(most: number) {
    this.#most = most;
  }

  async recall(key: string, find: () => Promise<Value>): Promise<Value> {
    const value = this.#known.get(key) ?? (await find());
    if (this.#known.size >= this.#most) this.#known.clear();
    this.#known.set(key, value);
    return value;
  }
}
