// Loading the command takes far longer than most of what it does, so its processes are kept, and serve every site.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

const LOOP = fileURLToPath(new URL('command-loop.mjs', import.meta.url));
const withoutLastNewline = (text) => text.replace(/\n$/, '');

/** The processes that are between commands. They end when this one does. */
const idle = new Set();

function start(command) {
  const stdio = ['ignore', 'ignore', 'inherit', 'ipc'];
  const env = { NODE_COMPILE_CACHE: process.env.NODE_COMPILE_CACHE };
  const child = fork(LOOP, [command], { cwd: '/', env, execArgv: ['--no-opt', '--max-semi-space-size=2'], stdio });
  child.unref();
  return { child, command, ended: once(child, 'exit').then(() => []) };
}

/** Gives `exitCode`, `stdout` and `stderr` as `Site.exec` does. A process runs one command at a time. */
export async function runPooled(command, args, { cwd, env }) {
  const taken = [...idle].find((one) => one.command === command) ?? start(command);
  const { child, ended } = taken;
  idle.delete(taken);
  child.channel.ref();
  child.send({ args, cwd, env });
  const [result] = await Promise.race([once(child, 'message'), ended]);
  if (!result) throw new Error(`The process ended in: bishop ${args.join(' ')}`);
  child.channel.unref();
  idle.add(taken);
  return { ...result, stdout: withoutLastNewline(result.stdout), stderr: withoutLastNewline(result.stderr) };
}
