import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    globalSetup: 'tests/support/global-setup.ts',
    // Generous, because no test waits for them: they only end one that has hung.
    testTimeout: 180_000,
    hookTimeout: 120_000,
    // Much of a test's time is spent waiting on other processes.
    maxWorkers: '150%',
    unstubEnvs: true,
  },
});
