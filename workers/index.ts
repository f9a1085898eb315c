// The package's `worker` entry.

import { MISSING_KEY, modelKey } from '../activities/conversation/key.ts';
import { InputError } from '../activities/errors.ts';
import { loadSettings } from '../activities/settings/load.ts';
import { ensureBackground } from './background.ts';
import { type Dialogue, ensurePrograms, SANDBOX_PROGRAMS } from './programs.ts';
import { createWorker, type RunningWorker } from './worker.ts';

export type { RunningWorker };

/** Starts a worker in this process, on the configured cluster or else on the embedded server. */
export async function startWorker(dialogue: Dialogue = { say() {} }): Promise<RunningWorker> {
  if (!modelKey()) throw new InputError(MISSING_KEY);
  if (loadSettings().sandbox.enabled) await ensurePrograms(SANDBOX_PROGRAMS, dialogue);
  const { cluster, embedded } = await ensureBackground('server', dialogue);
  return createWorker(cluster, embedded);
}
