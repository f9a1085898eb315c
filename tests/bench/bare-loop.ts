// The least that a harness can do: the SDK alone, sending a recorded conversation one turn longer each time.
import { json } from 'node:stream/consumers';
import Anthropic from '@anthropic-ai/sdk';

const { messages, stream: _, ...params } = await json(process.stdin);
const api = new Anthropic({ maxRetries: 0 });
for (let length = 1; length <= messages.length; length += 2) {
  await api.messages.stream({ ...params, messages: messages.slice(0, length) }).finalMessage();
}
