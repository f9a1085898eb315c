// Starts a sandbox that may reach some hosts. The runtime keeps one allow-list a process, so each gets its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { messageOf } from '../base/errors.ts';
import type { Confinement } from './policy.ts';
import { pick } from './toolchains.ts';
import { onlineRunner, runtimeConfigOf } from './wrap.ts';

/** The worker's answer about a host that the policy does not list. */
export interface Ruling {
  host: string;
  allowed: boolean;
}

const rulings = new Map<string, Promise<boolean>>();
const waiting = new Map<string, (allowed: boolean) => void>();
process.on('message', ({ host, allowed }: Ruling) => waiting.get(host)?.(allowed));

function askWorker(host: string): Promise<boolean> {
  const ruling = rulings.getOrInsertComputed(host, () => new Promise((resolve) => waiting.set(host, resolve)));
  process.send?.(host);
  return ruling;
}

async function serve(confinement: Confinement): Promise<number> {
  await SandboxManager.initialize(runtimeConfigOf(confinement), ({ host, port }) =>
    askWorker(`${host.includes(':') && !host.startsWith('[') ? `[${host}]` : host}:${port}`),
  );
  const [program = '', ...args] = await onlineRunner(confinement);
  // The proxy variables of this process may hold a password, so they stay out here.
  const [code] = await once(spawn(program, args, { stdio: 'inherit', env: pick(['PATH']) }), 'exit');
  return code ?? 1;
}

// The tether ends whatever is left.
process.exit(
  await serve(JSON.parse(process.argv[2] ?? '')).catch((error) => {
    console.error(messageOf(error));
    return 1;
  }),
);
