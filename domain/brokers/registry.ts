import { COMPLETIONS, type Completion } from '../destinations/delivery-policy';
import { BULLMQ } from './bullmq';
import { KAFKA } from './kafka';
import type { BrokerKind, BrokerReplay } from './kind';
import { POSTGRES } from './postgres';
import { PUBSUB } from './pubsub';
import { RABBITMQ } from './rabbitmq';
import { SIDEKIQ } from './sidekiq';
import { SQS } from './sqs';

/** A broker is a line here and one in `server/connectors/registry.ts`. All else follows from its descriptor. */
const DESCRIPTORS = {
  rabbitmq: RABBITMQ,
  kafka: KAFKA,
  sqs: SQS,
  pubsub: PUBSUB,
  bullmq: BULLMQ,
  sidekiq: SIDEKIQ,
  postgres: POSTGRES,
};

export type CollectorKind = keyof typeof DESCRIPTORS;
export const BROKER_KINDS: Record<CollectorKind, BrokerKind> = DESCRIPTORS;
export const COLLECTOR_KINDS = Object.keys(DESCRIPTORS) as CollectorKind[];

/** The brokers that a replay can go back to. */
type QueueKind = {
  [Kind in CollectorKind]: (typeof DESCRIPTORS)[Kind]['replay'] extends null ? never : Kind;
}[CollectorKind];

export function isQueueKind(kind: CollectorKind): kind is QueueKind {
  return BROKER_KINDS[kind].replay !== null;
}

export type DestinationKind = 'http' | QueueKind;
export const DESTINATION_KINDS: DestinationKind[] = [
  'http',
  ...COLLECTOR_KINDS.filter(isQueueKind),
];

/** Null for HTTP. */
export function replayOf(kind: DestinationKind): BrokerReplay | null {
  return kind === 'http' ? null : BROKER_KINDS[kind].replay;
}

/** What a success can mean at a destination of this kind. The first is the default. */
export function listCompletions(kind: DestinationKind): readonly Completion[] {
  return replayOf(kind)?.completions.map(({ value }) => value) ?? COMPLETIONS;
}

/** Whether it reads messages, which name their own origin and take a mapping, rather than jobs or rows. */
export function readsMessages(kind: CollectorKind): boolean {
  const { removes, isLog = false } = BROKER_KINDS[kind];
  return removes || isLog;
}

export function hasFlows({ kind }: { kind: DestinationKind }): boolean {
  return replayOf(kind)?.hasFlows ?? false;
}

/** Whether a collector signs with the server's key or identity, which may open any team's queues. */
export function borrowsCredentials({
  kind,
  credentialNames,
}: {
  kind: CollectorKind;
  credentialNames: string[];
}): boolean {
  return BROKER_KINDS[kind].borrowsCredentials === true && credentialNames.length === 0;
}
