// The floor under any harness: a recorded call, sent again by the SDK alone.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { serveApi } from '../support/api.ts';
import { PROJECT } from '../support/site.ts';
import { turnOf } from './peers.ts';

const BARE_LOOP = fileURLToPath(new URL('bare-loop.ts', import.meta.url));

export const promptTokens = ({ usage }) =>
  usage.input_tokens + usage.cache_creation_input_tokens + usage.cache_read_input_tokens;

export async function bareCall(site, turns, recorded) {
  const api = await serveApi((request) => ({ blocks: [turns[turnOf(request)]] }));
  const options = { cwd: PROJECT, env: { ANTHROPIC_BASE_URL: api.url }, input: JSON.stringify(recorded.at(-1).body) };
  const { failed, stderr } = await site.exec(process.execPath, [BARE_LOOP], options);
  api.close();
  assert(!failed, stderr);
  assert.deepEqual(api.requests.map(promptTokens), recorded.map(promptTokens), 'The two conversations differ.');
  return api.requests;
}
