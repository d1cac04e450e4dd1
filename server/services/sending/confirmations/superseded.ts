import { sql } from 'drizzle-orm';
import type { Finding } from '@/domain/batches/confirmation';
import { Problem } from '@/domain/common/problem';
import { namedRevision } from '@/server/connectors/http/request-headers';
import type { Locked } from '../../destinations/lock';
import { SENT_REVISION } from '../../lifecycle/lineage';
import { sentWebhookRevision } from '../webhook-identity';
import type { Target } from './apply-finding';

/** The revision that a confirmation names: by a replay's stamp, or by the suffix of a `webhook-id`. */
interface Named {
  revision?: number;
  by: 'stamp' | 'webhookId';
}

/**
 * Whether it is about an earlier send than that of a correction, and adds nothing. A failure of what was
 * corrected says nothing of the correction. That it was processed after all is news, but only once.
 */
export async function isSuperseded(
  { tx, destination }: Locked,
  { item }: Target,
  { revision, by }: Named,
  { outcome }: Finding,
): Promise<boolean> {
  if (revision === undefined || (revision === 0 && !item?.revision)) return false;
  const [row] = await tx.execute<{
    sent: number;
    webhookRevision: number | null;
    wasProcessed: boolean;
  }>(sql`
    select sent, ${sentWebhookRevision(sql`d.id`, sql`sent`)} as "webhookRevision", exists (select from attempts a
      where a.event_key = d.event_key and a.destination = d.destination
        and a.origin = 'confirmation' and a.category is null) as "wasProcessed"
    from dead_letters d, lateral (select ${SENT_REVISION} as sent) latest where d.id = ${item?.id ?? null}`);
  const { sent = 0, webhookRevision, wasProcessed = false } = row ?? {};
  if (revision > sent)
    throw new Problem('not_found', `Revision ${revision} of this event has not been sent.`);
  const latest = by === 'stamp' ? sent : namedRevision(destination, sent, webhookRevision);
  return revision < latest && (outcome === 'failed' || wasProcessed);
}
