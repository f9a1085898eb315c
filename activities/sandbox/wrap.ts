import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { packaged } from '../settings/home.ts';
import { shellWord } from '../text/prose.ts';

/** The runner does little and lives briefly, so it is spared the optimising compiler's threads and memory. */
export const runnerArgv = (): string[] => [process.execPath, '--single-threaded', packaged('#dist/runner.mjs')];

/** The command line that starts the runner inside the sandbox that `config` describes. */
export async function wrappedRunner(config: SandboxRuntimeConfig): Promise<string[]> {
  const wrapped = await SandboxManager.wrapWithSandbox(
    `exec ${runnerArgv().map(shellWord).join(' ')}`,
    undefined,
    config,
  );
  return ['/bin/sh', '-c', `exec ${wrapped}`];
}
