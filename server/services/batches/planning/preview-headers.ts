import { and, asc, eq, isNull, sql } from 'drizzle-orm';
import { alias } from 'drizzle-orm/pg-core';
import type { Transaction } from '@/db/database';
import { batchItems, deadLetters, events, revisions, type DestinationRow } from '@/db/schema';
import type { BatchPreview } from '@/domain/batches/replies';
import type { SortedHeaders } from '@/domain/brokers/kind';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import { toStorable } from '@/domain/common/input';
import { restoreWithheld } from '@/domain/masking/withhold';
import type { DropReason } from '@/domain/payloads/header';
import { sortHttpHeaders } from '@/server/connectors/http/request-headers';
import { loadStandIns } from '../../destinations/brokers/withheld';
import { WEBHOOK_REVISION } from '../../sending/webhook-identity';

const i = alias(batchItems, 'i');
const d = alias(deadLetters, 'd');

export const HEADER_SAMPLE = 200;
const MAX_HEADER_NAMES = 100;

/** Each name once, from what would become of each sampled item's headers. */
export function summariseHeaders(
  all: SortedHeaders[],
  isCaseless = false,
): BatchPreview['headers'] {
  const shown = (name: string): string => toStorable(isCaseless ? name.toLowerCase() : name, 100);
  const kept = new Set<string>();
  const dropped = new Map<string, DropReason>();
  const altered = new Map<string, string>();
  for (const sorted of all) {
    for (const [name] of sorted.kept) kept.add(shown(name));
    for (const { name, reason } of sorted.dropped) dropped.set(shown(name), reason);
    for (const { name, note } of sorted.altered) altered.set(shown(name), note);
  }
  return {
    kept: [...kept].slice(0, MAX_HEADER_NAMES),
    dropped: [...dropped].slice(0, MAX_HEADER_NAMES).map(([name, reason]) => ({ name, reason })),
    altered: [...altered].slice(0, MAX_HEADER_NAMES).map(([name, note]) => ({ name, note })),
    sampled: all.length,
  };
}

/** What a replay would do with the stored headers of its first waiting items. */
export async function previewHeaders(
  tx: Transaction,
  batchId: number,
  destination: DestinationRow,
): Promise<BatchPreview['headers']> {
  const { kind } = destination;
  const rows = await tx
    .select({
      id: d.id,
      event: {
        source: events.source,
        id: events.id,
        type: events.type,
        webhookId: events.webhookId,
        webhookRevision: sql<number | null>`${WEBHOOK_REVISION}`,
      },
      revision: i.revision,
      original: events.headers,
      corrected: revisions.headers,
    })
    .from(i)
    .innerJoin(d, eq(d.id, i.deadLetterId))
    .innerJoin(events, eq(events.key, d.eventKey))
    .leftJoin(revisions, and(eq(revisions.deadLetterId, d.id), eq(revisions.revision, i.revision)))
    .where(and(eq(i.batchId, batchId), eq(i.outcome, 'waiting'), isNull(d.bodyGone)))
    .orderBy(asc(i.deadLetterId))
    .limit(HEADER_SAMPLE);

  const ids = rows.map(({ id }) => id);
  const standIns = await loadStandIns(tx, destination.collector, ids);
  const broker = kind === 'http' ? null : BROKER_KINDS[kind].replay;
  const sorted = rows.map(({ id, event, revision, original, corrected }) => {
    const headers = corrected ?? original;
    return broker
      ? broker.sortHeaders(
          restoreWithheld(headers, standIns.get(id) ?? []),
          destination.queue ?? '',
        )
      : sortHttpHeaders({ destination, event, revision, headers }, destination.headerNames);
  });
  return summariseHeaders(sorted, kind === 'http');
}
