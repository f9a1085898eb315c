import type { Client } from '@temporalio/client';
import { messageOf } from '../activities/errors.ts';
import { type Background, ensureBackground, type Need } from '../workers/background.ts';
import type { Cluster } from '../workers/cluster.ts';
import type { Dialogue } from '../workers/programs.ts';

export interface Link extends Background {
  temporal: Client;
}

/** Starts whatever is not running, and connects to Temporal. */
export async function link(need: Need, dialogue: Dialogue): Promise<Link> {
  const background = await ensureBackground(need, dialogue);
  return { ...background, temporal: await connect(background.cluster) };
}

export async function connect({ connectionOptions, namespace }: Cluster): Promise<Client> {
  const { Client, Connection } = await import('@temporalio/client');
  const { address, tls, apiKey, metadata } = connectionOptions;
  const connection = await Connection.connect({ address, tls, apiKey, metadata }).catch((error) => {
    throw new Error(
      `Cannot reach Temporal at ${address} (${messageOf(error)}). Check TEMPORAL_ADDRESS, and that the cluster is up.`,
    );
  });
  return new Client({ connection, namespace });
}

export const pageOf = ({ ui, cluster }: Background, mission: string): string | undefined =>
  ui ? `${ui.replace(/\/$/, '')}/namespaces/${cluster.namespace}/workflows/${mission}` : undefined;
