// Runs a program to its end.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { buffer, text } from 'node:stream/consumers';
import { kill } from './processes.ts';

export interface Run {
  argv: string[];
  cwd?: string;
  env: NodeJS.ProcessEnv;
  input?: string | Buffer;
  timeout?: number;
  /** Takes the terminal away, so that ssh or a signer fails where it would wait for a passphrase. */
  unattended?: boolean;
}

export interface Ran {
  /** Null if it was stopped. */
  code: number | null;
  output: Buffer;
  complaint: string;
}

export async function runHere({ argv, input, unattended, ...options }: Run, signal?: AbortSignal): Promise<Ran> {
  const [program = '', ...args] = argv;
  const child = spawn(program, args, { ...options, signal, detached: unattended });
  // Left running, its children would hold the pipes open after it has been stopped.
  if (unattended) child.once('exit', (code) => code === null && child.pid && kill(-child.pid));
  child.stdin.on('error', () => {}).end(input);
  const [[code], output, complaint] = await Promise.all([
    once(child, 'close'),
    buffer(child.stdout),
    text(child.stderr),
  ]);
  return { code, output, complaint };
}
