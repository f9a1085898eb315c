import { execa } from 'execa';
import { expect, test } from 'vitest';
import { ECOSYSTEMS } from '../../activities/toolchains/ecosystems/table.ts';
import { hostsIn } from '../../activities/toolchains/registries/registries.ts';
import { enterFolder } from '../tools/folder.ts';

test('Yarn’s own registry is learned on a machine that has no Yarn', async () => {
  const folder = enterFolder({
    'programs/npm': '#!/bin/sh\ncase $1 in config) echo https://npm.invalid;; install) /bin/mv fetched bin;; esac',
    'fetched/yarn': '#!/bin/sh\necho https://yarn.invalid',
  });
  const { probe } = ECOSYSTEMS.find(({ name }) => name === 'yarn').registry;
  const { stdout } = await execa('/bin/sh', ['-c', probe], { env: { PATH: `${folder}/programs` } });
  expect([...new Set(hostsIn(stdout))]).toEqual(['npm.invalid:443', 'yarn.invalid:443']);
});
