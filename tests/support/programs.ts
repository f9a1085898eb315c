import { ensurePrograms, SANDBOX_PROGRAMS } from '../../workers/programs.ts';

/** Puts what the tests run on PATH, by the same code that Bishop uses. */
export function provide(...more) {
  const confirm = process.stdin.isTTY
    ? async (question) => (await import('../../client/terminal/prompts.ts')).confirm(question)
    : undefined;
  return ensurePrograms(['temporal', ...SANDBOX_PROGRAMS, ...more], { say: console.error, confirm });
}
