// The worker as the supervisor runs it. It is told of the embedded server once that is up, and reports once a second that it lives.

import { once } from 'node:events';
import { flushCompileCache } from 'node:module';
import { createInterface } from 'node:readline';
import { InputError, messageOf } from '../activities/base/errors.ts';
import type { WorkerReport } from './background-state.ts';
import { configuredCluster, type Server } from './cluster.ts';
import { keepHeapsSmall } from './v8-tuning.ts';
import { createWorker } from './worker.ts';

const report = (news: WorkerReport): boolean => process.stdout.write(`${JSON.stringify(news)}\n`);
setInterval(() => report({}), 1000).unref();

async function embeddedServer(): Promise<Server> {
  const [line] = await once(createInterface({ input: process.stdin }), 'line');
  return JSON.parse(line);
}

try {
  const configured = process.argv[2] === 'embedded' ? undefined : await configuredCluster();
  const worker = await createWorker(
    configured ? { cluster: configured, embedded: false, exposed: false } : embeddedServer(),
  );
  keepHeapsSmall();
  process.on('SIGTERM', () => void worker.stop());
  report({ ready: true });
  // Node would write it only at a clean exit, and it is after a kill that a quick start matters.
  flushCompileCache();
  await worker.stopped;
  process.exit(0);
} catch (error) {
  console.error(error);
  report({ failure: { message: messageOf(error), badInput: error instanceof InputError } });
  process.exit(1);
}
