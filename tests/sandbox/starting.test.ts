import { expect, test } from 'vitest';
import { machine } from './machine.ts';

test('a runner that keeps dying before it takes a call is a block, not a result', async () => {
  const { run } = machine();
  await expect(run('true', { env: { PATH: '\0' } })).rejects.toMatchObject({
    block: { reason: 'workspace', text: expect.stringMatching(/did not start[\s\S]*null bytes/) },
  });
});
