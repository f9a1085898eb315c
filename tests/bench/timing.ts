// Samples, and the harness's share of the time between requests.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';

export const range = (length) => Array.from({ length }, (_, i) => i);

export function median(values) {
  assert(values.length && values.every(Number.isFinite), `Bad samples: [${values}]`);
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** One after another, so that no sample competes with the next. */
export async function sample(count, take) {
  const samples = [];
  for (const i of range(count)) samples.push(await take(i));
  return samples;
}

/** The model's time over a request. It runs from the arrival, so the API's own work is part of it. */
export const thinking =
  (turnMs) =>
  ({ arrived }) =>
    sleep(Math.max(0, arrived + turnMs - performance.now()));

export async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/**
 * From each answer to the next request's arrival. The API reads, checks and bills a request between those two stamps
 * of its own, so none of that is in a gap.
 */
export const gaps = (requests) => requests.slice(1).map(({ arrived }, i) => arrived - requests[i].answered);
