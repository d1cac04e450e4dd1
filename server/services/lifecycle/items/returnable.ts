import { sql, type SQL } from 'drizzle-orm';
import { BROKER_KINDS, COLLECTOR_KINDS } from '@/domain/brokers/registry';
import { GONE_IN_WORDS } from '../masks/gone';

const TAKING_BACK = COLLECTOR_KINDS.filter((kind) => BROKER_KINDS[kind].giveBack);
const NOT_REMOVED = 'No collector removed it from a queue';

/** Why the dead letter with this alias cannot be given back, whatever its state, or null. */
export function whyNotGiveBack(alias: 'd' | 'dead_letters'): SQL<string | null> {
  const item = sql.raw(alias);
  return sql`(select case
      when f.url is null or not f.is_removed then ${NOT_REMOVED}
      when exists (select from left_messages m where m.dead_letter_id = ${item}.id and m.is_sent and m.gone_at is null)
        then 'Its message is in the queue already'
      when ${item}.body_gone is not null or (select pruned_bytes from events where key = ${item}.event_key) is not null
        then ${GONE_IN_WORDS}
      when c.slug is null then 'Its collector has been removed'
      when c.url <> f.url then 'Its collector no longer has the address that it was read from'
      when c.kind not in ${TAKING_BACK} then 'Nothing can be given back to its kind of queue' end
    from (select) one
      left join collected_from f on f.dead_letter_id = ${item}.id left join collectors c on c.slug = f.collector)`;
}
