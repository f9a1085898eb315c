import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { SlowFirst } from './tests/support/order.ts';
import { WORKER_FLAGS } from './workers/v8-tuning.ts';

/** These change the process that runs them for good. Any other file leaves it to the next, with its common site. */
const APART = ['tests/{model,workflows}/*.test.ts', 'tests/sandbox/macos.test.ts'];

const everywhere = {
  // Generous, because no test waits for them: they only end one that has hung.
  testTimeout: 300_000,
  hookTimeout: 300_000,
  unstubEnvs: true,
  // A test's process is much like a worker: it mostly waits, and forks often.
  execArgv: WORKER_FLAGS,
};

export default defineConfig({
  test: {
    globalSetup: 'tests/support/global-setup.ts',
    // Much of a test's time is spent waiting on other processes. As a percentage, this could not pass 100.
    maxWorkers: 2 * availableParallelism(),
    sequence: { sequencer: SlowFirst },
    projects: [
      { test: { ...everywhere, name: 'apart', include: APART } },
      {
        test: {
          ...everywhere,
          name: 'in turn',
          include: ['tests/**/*.test.ts'],
          exclude: APART,
          isolate: false,
          setupFiles: 'tests/support/tidy.ts',
        },
      },
    ],
  },
});
