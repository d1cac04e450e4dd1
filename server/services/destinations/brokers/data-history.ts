import { sql, type SQL } from 'drizzle-orm';
import { decideData, type DataHistory } from '@/domain/brokers/bullmq/job-data';
import { BrokerError } from '@/server/connectors/broker';
import type { Outgoing } from '@/server/connectors/connector';
import type { Context } from '../../platform/context';
import { sha256 } from '../../platform/hash';
import type { ItemName } from './withheld';

/** The first time that the broker took the latest revision that it has taken. */
const TAKEN = sql`
  select a.revision, a.at from attempts a
  where a.event_key = d.event_key and a.destination = d.destination
    and a.origin = 'replay' and a.count > 0 and a.category is null
  order by a.revision desc, a.at limit 1`;

/** Null for an event that is no dead letter. */
async function loadDataHistory(
  { db }: Context,
  { destination, event }: ItemName,
  data: Uint8Array | null,
  isOwn: boolean,
): Promise<DataHistory | null> {
  const hash = data && sha256(data);
  const isIn = (table: 'revisions' | 'conflicts'): SQL =>
    sql`exists (select from ${sql.identifier(table)} where dead_letter_id = d.id and sha256 = ${hash})`;
  const [history] = await db
    .execute<Pick<DataHistory, keyof DataHistory>>(
      sql`
      select case when e.sha256 = ${hash} or ${isIn('revisions')} then 'revision'
          when ${isIn('conflicts')} then 'report' end as "knownAs",
        coalesce((select body from revisions where (dead_letter_id, revision) = (d.id, taken.revision)), e.body) as base,
        (select body from conflicts where dead_letter_id = d.id and pruned_bytes is null
          and (created_at >= taken.at or (${isOwn} and coalesce(taken.revision, 0) = 0))
          order by id desc limit 1) as progress
      from dead_letters d join events e on e.key = d.event_key left join lateral (${TAKEN}) taken on true
      where d.event_id = ${event.id} and d.source = ${event.source} and d.destination = ${destination.slug}`,
    )
    .catch(() => {
      throw new BrokerError('downstream_unavailable', 'Nixie could not read the item’s history.');
    });
  return history ?? null;
}

export function createDataJudge(ctx: Context, outgoing: Outgoing): Outgoing['judgeData'] {
  return async (data, isOwn) => {
    if (data && Buffer.compare(data, outgoing.body) === 0) return 'keep';
    const history = await loadDataHistory(ctx, outgoing, data, isOwn);
    return history ? decideData(data, outgoing.body, history) : 'write';
  };
}
