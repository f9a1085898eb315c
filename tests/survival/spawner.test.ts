// Programs give the same results whichever process starts them.
import { expect, onTestFinished, test } from 'vitest';
import { outputOf, runProgram, startSpawner } from '../../activities/base/spawning.ts';

const shell = (script, more) => runProgram({ argv: ['sh', '-c', script], env: { PATH: process.env.PATH }, ...more });
const parent = async () => Number((await shell('echo $PPID')).output);

test('bytes, complaints and exit codes come back whole from the spawner, and so does a failure to start', async () => {
  onTestFinished(startSpawner());
  expect(await parent()).not.toBe(process.pid);
  const input = Buffer.from(Array.from({ length: 300_000 }, (_, i) => i % 256));
  const { code, output, complaint } = await shell('cat; pwd >&2; exit 3', { input, cwd: '/' });
  expect([code, output.equals(input), complaint]).toEqual([3, true, '/\n']);
  expect((await shell('exec sleep 600', { timeout: 1 })).code).toBe(null);
  await expect(outputOf(['no-such-program'])).rejects.toThrow('ENOENT');
  await expect(outputOf(['sh', '-c', 'echo why >&2; false'])).rejects.toThrow('sh failed: why');
});

test('if the spawner is killed, what it was running fails, and later programs run without it', async () => {
  onTestFinished(startSpawner());
  await expect(shell('kill -9 $PPID')).rejects.toThrow('has ended');
  expect(await parent()).toBe(process.pid);
});
