import { sql } from 'drizzle-orm';
import type { Finding } from '@/domain/batches/confirmation';
import { Problem } from '@/domain/common/problem';
import { namedRevision } from '@/server/connectors/http/request-headers';
import type { Locked } from '../../destinations/lock';
import { sentWebhookRevision } from '../webhook-identity';
import type { Target } from './apply-finding';

/** The revision that a confirmation names: by a replay's stamp, or by the suffix of a `webhook-id`. */
export interface Named {
  revision: number;
  by: 'stamp' | 'webhookId';
}

/**
 * Whether it is about an earlier send than that of a correction, and adds nothing. A failure of what was
 * corrected says nothing of the correction. That it was processed after all is news, but only once.
 */
export async function isSuperseded(
  { tx, destination }: Locked,
  { eventKey, item, delivery }: Target,
  { revision, by }: Named,
  { outcome }: Finding,
): Promise<boolean> {
  const history = sql`attempts where event_key = ${eventKey} and destination = ${destination.slug}`;
  const [row] = await tx.execute<{
    sent: number;
    webhookRevision: number | null;
    wasProcessed: boolean;
  }>(sql`
    select sent, ${sentWebhookRevision(item?.id ?? 0, sql`sent`)} as "webhookRevision",
      exists (select from ${history} and origin = 'confirmation' and category is null) as "wasProcessed"
    from (select greatest(max(revision), ${delivery?.sentAt ? delivery.revision : 0}::int) as sent
      from ${history} and origin = 'replay') latest`);
  if (!row) return false;
  const { sent, webhookRevision, wasProcessed } = row;
  if (revision > sent)
    throw new Problem('not_found', `Revision ${revision} of this event has not been sent.`);
  const latest = by === 'stamp' ? sent : namedRevision(destination, sent, webhookRevision);
  return revision < latest && (outcome === 'failed' || wasProcessed);
}
