// Starts a sandbox that may reach some hosts. The runtime keeps one allow-list a process, so each gets its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { SandboxManager, type SandboxRuntimeConfig } from '@anthropic-ai/sandbox-runtime';
import { pick } from './toolchains.ts';
import { wrappedRunner } from './wrap.ts';

const { config, anyHost }: { config: SandboxRuntimeConfig; anyHost: boolean } = JSON.parse(process.argv[2] ?? '');

await SandboxManager.initialize(config, async ({ host, port }) => {
  process.stderr.write(`unlisted host ${host}${port ? `:${port}` : ''}\n`);
  return anyHost;
});
const sockets = [SandboxManager.getLinuxHttpSocketPath(), SandboxManager.getLinuxSocksSocketPath()];
config.filesystem.allowRead?.push(...sockets.filter((path) => path !== undefined));

const [program = '', ...args] = await wrappedRunner(config);
// The proxy variables of this process may hold a password, so they stay out here.
const [code] = await once(spawn(program, args, { stdio: 'inherit', env: pick(['PATH']) }), 'exit');
await SandboxManager.reset();
process.exit(code ?? 1);
