// Puts a registry configuration where a sandbox's package managers find it: lent with its tokens, or given without.

import { createHash } from 'node:crypto';
import { rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { privateFolder } from '../../base/settings/home.ts';
import type { Layout } from '../../sandbox/layout.ts';
import type { Grant } from '../../sandbox/policy.ts';
import { vacate } from '../../sandbox/vacate.ts';
import { pointersInto } from './config-places.ts';
import { clientCertificatesOf, constraintsOf, isFile, publicFilesOf, type RegistryConfig } from './registries.ts';
import { withoutSecrets } from './tokens.ts';
import { wheelhousesOf } from './wheelhouses.ts';

/**
 * Lends a configuration, tokens included, while `work` runs. The home gets links into Bishop's own folder, which lead
 * nowhere in any other sandbox, so even a kill leaves no token where a role can read it.
 */
export async function lending<Value>(
  config: RegistryConfig,
  { own, home }: Layout,
  work: (grant: Grant) => Promise<Value>,
): Promise<Value> {
  const folder = privateFolder(join(own, `lent-${createHash('sha256').update(home).digest('hex').slice(0, 12)}`));
  try {
    const copies = config.files.map(({ name, text }, i) => {
      const copy = join(folder, `${i}`);
      writeFileSync(copy, text, { mode: 0o600 });
      symlinkSync(copy, vacate(home, name));
      return copy;
    });
    const named = [
      ...publicFilesOf(config),
      ...constraintsOf(config),
      ...wheelhousesOf(config),
      ...clientCertificatesOf(config),
      ...Object.values(config.env).filter(isFile),
    ];
    return await work({
      access: 'setup',
      env: { ...config.env, ...pointersInto(home) },
      readable: [...copies, ...named],
    });
  } finally {
    rmSync(folder, { recursive: true, force: true });
    giveCleanCopies(config, home);
  }
}

export function giveCleanCopies(config: RegistryConfig, home: string): void {
  for (const { name } of config.files) vacate(home, name);
  for (const { name, text } of withoutSecrets(config).files) writeFileSync(vacate(home, name), text, { flag: 'wx' });
}
