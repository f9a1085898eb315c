// As much of the Messages API as the demo needs, on loopback, with the story in place of a model.
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../activities/base/errors.ts';
import { tokensInBytes } from '../../activities/model/tokens.ts';
import { NAMES, ROLES } from '../../workflows/crew.ts';
import { STORY, type ToolCall } from './story.ts';

type Blocks = { text?: string }[];

interface Request {
  model: string;
  system: Blocks;
  messages: { role: string; content: Blocks }[];
}

const textOf = (blocks: Blocks = []): string => blocks.map(({ text = '' }) => text).join('\n');

function nextTurn({ system, messages }: Request): ToolCall[] {
  const role = ROLES.find((role) => textOf(system).startsWith(`You are ${NAMES[role]}`));
  const brief = textOf(messages[0]?.content);
  const task = brief.slice(brief.lastIndexOf('## Your task'));
  const [step, round = 1] = [/step (\d+)/i, /round (\d+)/].map((word) => Number(word.exec(task)?.[1]) || undefined);
  const turn = role && STORY[role]({ brief, step, round })[messages.filter(({ role }) => role === 'assistant').length];
  if (!turn) throw new Error("The demo's model is scripted, and has no line for this.");
  return turn;
}

async function replyTo(incoming: IncomingMessage, turnMs: number): Promise<object> {
  // Launch looks each model up, and any answer means that it exists.
  if (incoming.method === 'GET') return {};
  if (incoming.url?.includes('/batches')) throw new Error("The demo's model takes no batches.");
  const request = (await json(incoming)) as Request;
  const content = nextTurn(request).map((call, i) => ({
    type: 'tool_use',
    id: `toolu_${request.messages.length}_${i}`,
    ...call,
  }));
  const [input_tokens, output_tokens] = [request, content].map((part) => tokensInBytes(JSON.stringify(part).length));
  await sleep(turnMs);
  return { model: request.model, content, stop_reason: 'tool_use', usage: { input_tokens, output_tokens } };
}

/** Each reply takes `turnMs`, so that someone who is watching can follow. */
export async function serveModel(turnMs: number): Promise<{ url: string; close(): void }> {
  const server = createServer(async (incoming, outgoing) => {
    const [status, body] = await replyTo(incoming, turnMs).then(
      (reply) => [200, reply] as const,
      (error) => [400, { type: 'error', error: { type: 'invalid_request_error', message: messageOf(error) } }] as const,
    );
    outgoing.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  };
}
