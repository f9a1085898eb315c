// The program inside the sandbox. It executes every tool, so permissions are mounts and not checks in code.
import { readFileSync, writeSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { messageOf } from '../base/errors.ts';
import type { RunnerConfig, ToolCall } from './protocol.ts';
import { Shell } from './shell.ts';
import { SANDBOX_TOOLS } from './table.ts';
import type { ToolContext, ToolResult } from './tool.ts';

// Not "node", so that a coder's `pkill node` ends its server and not this.
process.title = 'bishop-runner';
// Standard output is for the protocol, and the PDF library logs there.
globalThis.console = new console.Console(process.stderr);

const input = createInterface({ input: process.stdin });

function openShell(config: RunnerConfig): Shell {
  const shell = new Shell({ ...process.env, ...config.env }, config.mark);
  process.on('exit', () => shell.killAll()).on('SIGTERM', () => process.exit(1));
  // A command that is cut short still reports what it had printed, unless something holds its output open.
  input.on('close', () => {
    shell.killAll();
    setTimeout(() => process.exit(0), 200);
  });
  if (config.shell) shell.warmUp();
  return shell;
}

function stopIfReplaced({ fenceFile, fence }: RunnerConfig): void {
  if (Number(readFileSync(fenceFile, 'utf8')) > fence) process.exit(1);
}

async function run({ name, input }: ToolCall, context: ToolContext): Promise<ToolResult> {
  return SANDBOX_TOOLS[name].run(input, context);
}

async function serve(): Promise<void> {
  const lines = input[Symbol.asyncIterator]();
  const config: RunnerConfig = JSON.parse((await lines.next()).value ?? '');
  process.chdir(config.root);
  const context = { ...config, shell: openShell(config) };
  // The file tools know these two folders by name.
  Object.assign(process.env, { HOME: config.env.HOME, TMPDIR: config.env.TMPDIR });

  setInterval(stopIfReplaced, 250, config);
  for await (const line of lines) {
    stopIfReplaced(config);
    writeSync(1, 'begun\n');
    const result = await run(JSON.parse(line), context).catch((error) => ({ text: messageOf(error), error: true }));
    process.stdout.write(`${JSON.stringify(result)}\n`);
  }
  process.exit(0);
}

void serve();
