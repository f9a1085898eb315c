// The worker as the supervisor runs it. It is told of the embedded server once that is up, and reports once a second that it lives.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setFlagsFromString } from 'node:v8';
import { InputError, messageOf } from '../activities/base/errors.ts';
import type { WorkerReport } from './background-state.ts';
import { configuredCluster, type Server } from './cluster.ts';
import { createWorker } from './worker.ts';

// V8 would let each heap grow to four times what is in use before it collects, and keep that while missions wait.
setFlagsFromString('--heap-growing-percent=30');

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
  process.on('SIGTERM', () => void worker.stop());
  report({ ready: true });
  await worker.stopped;
  process.exit(0);
} catch (error) {
  console.error(error);
  report({ failure: { message: messageOf(error), badInput: error instanceof InputError } });
  process.exit(1);
}
