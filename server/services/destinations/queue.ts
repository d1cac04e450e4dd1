import { eq } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { collectors, destinations, type CollectorRow, type DestinationRow } from '@/db/schema';
import { requireAbility, type Actor } from '@/domain/access/abilities';
import { addressOfQueue } from '@/domain/brokers/collector-address';
import {
  borrowsCredentials,
  BROKER_KINDS,
  isQueueKind,
  listCompletions,
  readsMessages,
} from '@/domain/brokers/registry';
import { invalidField } from '@/domain/common/problem';
import { refuseArn } from '@/domain/destinations/arn';
import type { DestinationChange } from '@/domain/setup/destination-input';

/** Makes a placeholder of a broker's destination. */
export const NO_ADDRESS_COLUMNS = {
  kind: 'http',
  url: null,
  collector: null,
  queue: null,
  completion: 'handoff',
} satisfies Partial<DestinationRow>;

/** The destination as one that is reached over a collector's connection, with nothing left of HTTP. */
export function pointAtQueue(
  row: DestinationRow,
  collector: CollectorRow,
  queue: string,
): DestinationRow {
  const { kind } = collector;
  if (!isQueueKind(kind))
    throw invalidField('collector', `Nothing can be sent to a ${BROKER_KINDS[kind].label}`);
  const completions = listCompletions(kind);
  return {
    ...row,
    kind,
    collector: collector.slug,
    queue,
    url: addressOfQueue(collector, queue),
    completion: completions.includes(row.completion)
      ? row.completion
      : (completions[0] ?? 'handoff'),
    probeUrl: null,
    secrets: null,
    headerNames: [],
    signingScheme: null,
  };
}

/**
 * The collector that a change of `collector` or `queue` needs. Its row is held from before the
 * destination's lock, so that a change of its address cannot pass this destination by.
 */
export async function lockCollector(
  tx: Transaction,
  actor: Actor,
  slug: string,
  change: DestinationChange,
): Promise<CollectorRow | null> {
  const [stored] = await tx
    .select({ collector: destinations.collector, queue: destinations.queue })
    .from(destinations)
    .where(eq(destinations.slug, slug));
  const name = change.collector ?? stored?.collector ?? null;
  const queue = change.queue ?? stored?.queue ?? null;
  if (name === (stored?.collector ?? null) && queue === (stored?.queue ?? null)) return null;
  if (name === null) throw invalidField('collector', 'Required with queue');
  const [row] = await tx.select().from(collectors).where(eq(collectors.slug, name)).for('share');
  if (!row) throw invalidField('collector', `There is no collector ${name}`);
  requireAbility(actor, 'configure', borrowsCredentials(row) ? null : row.team);
  return row;
}

function refuseHttpSettings({ headers, signing, probeUrl }: DestinationChange): void {
  const given = { headers: Object.values(headers ?? {}).find(Boolean), signing, probeUrl };
  const [field] = Object.entries(given).find(([, value]) => value) ?? [];
  if (field) throw invalidField(field, 'Only an HTTP destination has this');
}

/** Lays `kind`, `url`, `collector` and `queue` over a row that has the rest of the change. */
export function layAddress(
  row: DestinationRow,
  change: DestinationChange,
  held: CollectorRow | null,
): DestinationRow {
  const { url, completion } = change;
  const isNewUrl = url !== undefined && url !== row.url;
  let after = row;
  if (held) {
    const queue = change.queue ?? row.queue;
    if (queue === null) throw invalidField('queue', 'Required with collector');
    const refusal = refuseArn(queue);
    if (refusal) throw invalidField('queue', refusal);
    if (isNewUrl) throw invalidField('url', 'Give url, or collector and queue, not both');
    if ([held.queue, ...held.queues].includes(queue) && readsMessages(held.kind)) {
      throw invalidField('queue', 'A replay would come straight back from this queue');
    }
    after = pointAtQueue(row, held, queue);
  } else if (isNewUrl && row.collector !== null) {
    after = { ...row, ...NO_ADDRESS_COLUMNS, url, completion: completion ?? 'handoff' };
  } else if (isNewUrl) {
    after = { ...row, url };
  }

  if ((change.kind ?? after.kind) !== after.kind) {
    throw invalidField('kind', 'It is http with a url, and otherwise that of the collector');
  }
  if (after.kind === 'http') return after;
  refuseHttpSettings(change);
  const completions = listCompletions(after.kind);
  if (completion !== undefined && !completions.includes(completion)) {
    throw invalidField('completion', `For this queue it must be ${completions.join(' or ')}`);
  }
  return after;
}
