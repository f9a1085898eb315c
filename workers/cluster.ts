// A Temporal cluster of the user's own, named by Temporal's conventions.
import type { ClientConnectConfig } from '@temporalio/envconfig';
import { InputError, messageOf } from '../activities/errors.ts';

export interface Cluster {
  connectionOptions: ClientConnectConfig['connectionOptions'] & { address: string };
  namespace: string;
}

export const embeddedAt = (address: string): Cluster => ({ connectionOptions: { address }, namespace: 'default' });

/** The cluster that `TEMPORAL_ADDRESS` or a profile names. With neither, Bishop runs its own server. */
export async function configuredCluster(): Promise<Cluster | undefined> {
  const { loadClientConnectConfig } = await import('@temporalio/envconfig');
  try {
    const { connectionOptions, namespace = 'default' } = loadClientConnectConfig();
    const { address } = connectionOptions;
    return address ? { connectionOptions: { ...connectionOptions, address }, namespace } : undefined;
  } catch (error) {
    throw new InputError(`Temporal's configuration cannot be read: ${messageOf(error)}`);
  }
}
