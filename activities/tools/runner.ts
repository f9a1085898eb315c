// The program inside the sandbox. It executes every tool, so permissions are mounts and not checks in code.
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { messageOf } from '../errors.ts';
import { Shell } from './bash.ts';
import { edit } from './edit.ts';
import type { Orders, ToolCall, ToolResult } from './protocol.ts';
import { read } from './read.ts';
import { glob, grep } from './search.ts';
import { write } from './write.ts';

// Not "node", so that a coder's `pkill node` ends its server and not this.
process.title = 'bishop-runner';

const input = createInterface({ input: process.stdin }).on('close', () => process.exit(0));
const lines = input[Symbol.asyncIterator]();
const orders: Orders = JSON.parse((await lines.next()).value);
process.chdir(orders.root);
const shell = new Shell({ ...process.env, ...orders.env });
process.on('exit', () => shell.killAll()).on('SIGTERM', () => process.exit(1));
process.stdout.write('ready\n');
if (orders.shell) shell.warmUp();

function stopIfReplaced(): void {
  if (Number(readFileSync(orders.fenceFile, 'utf8')) > orders.fence) process.exit(1);
}

async function run(call: ToolCall): Promise<ToolResult> {
  switch (call.name) {
    case 'read':
      return read(call.input);
    case 'glob':
      return glob(orders.ripgrep, call.input);
    case 'grep':
      return grep(orders.ripgrep, call.input);
    case 'edit':
      return edit(call.input, orders.writable);
    case 'write':
      return write(call.input, orders.writable);
    case 'bash':
      return shell.run(call.input);
  }
}

setInterval(stopIfReplaced, 250);
for await (const line of lines) {
  stopIfReplaced();
  const result = await run(JSON.parse(line)).catch((error) => ({ text: messageOf(error), error: true }));
  process.stdout.write(`${JSON.stringify(result)}\n`);
}
