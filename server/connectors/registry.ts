import type { CollectorKind } from '@/domain/collector';
import type { Broker } from './broker';

/** Imported on first use, so that a server with no such collector never loads the client. */
const LOADERS: Partial<Record<CollectorKind, () => Promise<{ broker: Broker }>>> = {
  rabbitmq: () => import('./rabbitmq'),
};

export async function loadBroker(kind: CollectorKind): Promise<Broker> {
  const load = LOADERS[kind];
  if (!load) throw new Error(`This build has no connector for ${kind}.`);
  return (await load()).broker;
}
