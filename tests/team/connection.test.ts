import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { configuredCluster } from '../../workers/cluster.ts';
import { scratchFolder, writeFiles } from '../support/site.ts';

test('a cluster is named by Temporal’s own profiles and variables, and with neither there is none', async () => {
  const folder = scratchFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFiles(folder, {
    'temporal.toml': '[profile.cloud]\naddress = "team.example.com:7233"\nnamespace = "team"\napi_key = "a-key"\n',
  });
  for (const name of Object.keys(process.env)) if (name.startsWith('TEMPORAL_')) vi.stubEnv(name, undefined);
  vi.stubEnv('BISHOP_HOME', folder);
  vi.stubEnv('TEMPORAL_CONFIG_FILE', join(folder, 'temporal.toml'));
  expect(await configuredCluster()).toBeUndefined();

  vi.stubEnv('TEMPORAL_PROFILE', 'cloud');
  vi.stubEnv('TEMPORAL_NAMESPACE', 'other');
  const { connectionOptions, namespace } = await configuredCluster();
  expect([namespace, connectionOptions.address, connectionOptions.apiKey]).toEqual([
    'other',
    'team.example.com:7233',
    'a-key',
  ]);
  expect(connectionOptions.tls).toBeTruthy();

  vi.stubEnv('TEMPORAL_PROFILE', 'missing');
  await expect(configuredCluster()).rejects.toThrow(/configuration cannot be read.*missing/);
});
