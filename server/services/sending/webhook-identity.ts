import { sql, type SQL } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { waitingItems } from '../lifecycle/holders/items';
import { originOf } from '../lifecycle/lineage';

/* How a receiver will know the planned revision `i.revision` of the dead letter `d`: as a repeat, or as new. */

const ATTEMPTS = sql`attempts a where a.event_key = d.event_key and a.destination = d.destination`;
const IS_SEND = sql`a.origin in ('live', 'replay') and a.count > 0`;
const ORIGIN = originOf(sql`i.revision`);

/** The receiver has taken the event in some form: Nixie saw it do so, or was told. */
const WAS_ACCEPTED = sql`exists (select from ${ATTEMPTS} and (
  (${IS_SEND} and a.category is null) or a.origin = 'confirmation' or (a.origin = 'reported'
    and coalesce(a.status between 200 and 299, a.category = 'processing_error'))))`;

/** The receiver may know these bytes by the id that they went with, which therefore stays. */
const MAY_HAVE_ARRIVED = sql`exists (select from ${ATTEMPTS} and ${IS_SEND}
  and (a.category is null or a.category = 'outcome_unknown') and ${originOf(sql`a.revision`)} = ${ORIGIN})`;

/**
 * The revision that its `webhook-id` is named after, or null for the event's own id. A receiver
 * drops the id of an event that it has accepted, even one that it failed to process.
 */
export const WEBHOOK_REVISION = sql`case when i.revision > 0 then (
  select r.revision from revisions r where r.dead_letter_id = d.id and r.revision = ${ORIGIN}
    and (r.has_own_webhook_id or (${WAS_ACCEPTED} and not ${MAY_HAVE_ARRIVED}))) end`;

/** Before they are sent, so that every try of a revision, in any batch, has the same id. */
export async function fixWebhookIds(
  tx: Transaction,
  batchId: number,
  ids: number[],
): Promise<void> {
  await tx.execute(sql`
    update revisions t set has_own_webhook_id = true
    from (select d.id, ${WEBHOOK_REVISION} as revision from ${waitingItems(batchId, ids)} where i.revision > 0 offset 0) named
    where (t.dead_letter_id, t.revision) = (named.id, named.revision) and not t.has_own_webhook_id`);
}

/** As it was fixed for this revision of a dead letter. `nixie_claim` reads the same. */
export function sentWebhookRevision(id: SQL, revision: SQL): SQL<number | null> {
  return sql`(
    select o.revision from revisions r
    join revisions o on (o.dead_letter_id, o.revision) = (r.dead_letter_id, coalesce(r.restores, r.revision))
    where r.dead_letter_id = ${id} and r.revision = ${revision} and o.has_own_webhook_id)`;
}

const KEY_WAS_SENT = sql`exists (select from ${ATTEMPTS} and ${IS_SEND} and a.revision = i.revision)`;

/** Each revision has its own `Idempotency-Key`, and this one's has not been sent. */
export const NEW_KEY_AFTER_UNKNOWN = sql`d.has_unknown_outcome and i.revision > 0 and not ${KEY_WAS_SENT}`;

export const UNKNOWN_UNDER_OTHER_KEY = sql`d.has_unknown_outcome and i.revision > 0 and ${KEY_WAS_SENT}
  and exists (select from ${ATTEMPTS} and a.category = 'outcome_unknown' and a.revision < i.revision)`;
