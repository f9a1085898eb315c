import { setTimeout as sleep } from 'node:timers/promises';

/** Waits for a condition and gives its value. The time limit only ends a test that has already failed. */
export async function eventually(look, what = `${look}`, seconds = 180) {
  const deadline = Date.now() + seconds * 1000;
  while (Date.now() < deadline) {
    const began = Date.now();
    const value = await look();
    if (value) return value;
    // A look that runs a program would otherwise keep a core busy for the whole wait.
    await sleep(50 + Math.min(2 * (Date.now() - began), 1000));
  }
  throw new Error(`Gave up waiting for ${what}`);
}
