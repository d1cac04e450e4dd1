import type { CollectorKind } from '@/domain/brokers/registry';
import type { Broker } from './broker';

/** Imported on first use, so that a server with no such collector never loads the client. */
const LOADERS: Record<CollectorKind, () => Promise<{ broker: Broker }>> = {
  rabbitmq: () => import('./rabbitmq'),
  sqs: () => import('./sqs'),
  pubsub: () => import('./pubsub'),
  bullmq: () => import('./bullmq'),
  sidekiq: () => import('./sidekiq'),
  postgres: () => import('./postgres'),
  kafka: () => import('./kafka'),
};

export async function loadBroker(kind: CollectorKind): Promise<Broker> {
  return (await LOADERS[kind]()).broker;
}
