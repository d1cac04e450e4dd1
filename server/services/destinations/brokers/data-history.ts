import { sql, type SQL } from 'drizzle-orm';
import type { DataHistory } from '@/domain/brokers/bullmq/job-data';
import { BrokerError } from '@/server/connectors/broker';
import type { Context } from '../../platform/context';
import { sha256 } from '../../platform/hash';
import type { ItemName } from './withheld';

/** Null for an event that is no dead letter. */
export async function loadDataHistory(
  { db }: Context,
  { destination, event }: ItemName,
  data: Uint8Array,
): Promise<DataHistory | null> {
  const hash = sha256(data);
  const isIn = (table: 'revisions' | 'conflicts'): SQL =>
    sql`exists (select from ${sql.identifier(table)} where dead_letter_id = d.id and sha256 = ${hash})`;
  const [history] = await db
    .execute<Pick<DataHistory, keyof DataHistory>>(
      sql`
      select case when e.sha256 = ${hash} or ${isIn('revisions')} then 'revision'
          when ${isIn('conflicts')} then 'report' end as "knownAs",
        coalesce((select body from revisions where dead_letter_id = d.id and revision = (
          select max(a.revision) from attempts a where a.event_key = d.event_key and a.destination = d.destination
            and a.origin = 'replay' and a.count > 0 and a.category is null)), e.body) as base
      from dead_letters d join events e on e.key = d.event_key
      where d.event_id = ${event.id} and d.source = ${event.source} and d.destination = ${destination.slug}`,
    )
    .catch(() => {
      throw new BrokerError('downstream_unavailable', 'Nixie could not read the item’s history.');
    });
  return history ?? null;
}
