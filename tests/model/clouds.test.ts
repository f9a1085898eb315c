import { execa } from 'execa';
import { expect } from 'vitest';
import { linuxTest } from '../support/platform.ts';
import { PROJECT } from '../support/site.ts';

linuxTest('each cloud’s client carries a whole mission, names missing credentials, and leaks none', async () => {
  const loopbackOnly = ['--dev-bind', '/', '/', '--unshare-net', '--die-with-parent'];
  const script = [process.execPath, 'tests/model/clouds.ts'];
  const { PATH, NODE_COMPILE_CACHE } = process.env;
  const options = { cwd: PROJECT, extendEnv: false, env: { PATH, NODE_COMPILE_CACHE } };
  const { stdout } = await execa('bwrap', [...loopbackOnly, ...script], options);
  expect(stdout.split('\n')).toEqual(['BEDROCK', 'VERTEX', 'FOUNDRY']);
});
