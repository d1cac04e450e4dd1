import { sql, type SQL } from 'drizzle-orm';
import type { DestinationRow, RuleRow } from '@/db/schema';
import { UNSUBMITTED_STATUSES } from '@/domain/batches/batch';
import { DAY_MS, LEAST_RETRY_MS, REACH_DAYS } from '@/domain/rules/timing';
import { DOES_NOT_FIT } from '@/domain/rules/words';
import { after } from '../../platform/clock';
import { eventOrder } from '../holders/items';

/* Which items a rule leaves to people, and when it takes the others. All of it is of a `dead_letters` row. */

export type Terms = Pick<RuleRow, 'action' | 'owner' | 'patch' | 'afterMs' | 'maxPerItem'>;

/** A reporter's clock may run a little ahead. */
const AHEAD_MS = 5 * 60_000;

export function isInReach(now: Date): SQL {
  const [from, to] = [-REACH_DAYS * DAY_MS, AHEAD_MS].map((ms) => after(now, ms).toISOString());
  return sql`dead_letters.last_attempt_at between ${from} and ${to}`;
}

/** Each as a lookup by key: the planner would otherwise start from all batches of that kind. */
function wasInBatch(condition: SQL): SQL {
  return sql`((select i.batch_id from batch_items i cross join lateral (select * from batches where id = i.batch_id limit 1) b
    where i.dead_letter_id = dead_letters.id and ${condition} limit 1) is not null)`;
}

/**
 * Joins, as `tries`, what rules have spent on it. A collected message that has the bytes of one that
 * a rule had just sent is taken to be that one, since a consumer may drop all that would name it.
 */
export const TRIES = sql`left join lateral (
  select count, at, false as was_corrected from rule_tries where dead_letter_id = dead_letters.id
  union all (
    select count, at, is_corrected from rule_tries t
    where dead_letters.stop_reason = 'collected' and t.destination = dead_letters.destination
      and t.sha256 = (select sha256 from events where key = dead_letters.event_key)
      and t.at between dead_letters.created_at - interval '12 hours' and dead_letters.created_at
    order by t.at desc, t.count desc limit 1)
  limit 1) tries on true`;

/** Why the rule does not touch it, in words, or null. */
export function whyLeft({ action, patch }: Terms, destination: DestinationRow): SQL {
  const replays = action === 'replay';
  const isOwnCorrection = sql`b.rule is not null and exists (
    select from corrections c where c.batch_id = b.id and c.patch = ${patch && JSON.stringify(patch)})`;
  const isUnknown = sql`(dead_letters.has_unknown_outcome or dead_letters.stop_reason = 'not_confirmed')`;
  const isUncorrected = sql`${patch !== null} and dead_letters.revision = 0`;
  return sql`case
    when dead_letters.legal_hold is not null then 'It is under a legal hold'
    when dead_letters.sensitivity > ${destination.sensitivity}::sensitivity then 'It is more sensitive than its destination'
    when dead_letters.conflict then 'It was also reported with a different body'
    when ${replays} and dead_letters.body_gone is not null and dead_letters.closed_at is null then 'Its body is gone'
    when ${replays && !destination.idempotent} and ${isUnknown}
      then 'It may have been processed, and the destination is not idempotent'
    when ${isUncorrected} and ${isUnknown}
      then 'It may have been processed, and a correction would give it a new Idempotency-Key'
    when dead_letters.revision > 0 and (
      select v.revision from revisions v where v.dead_letter_id = dead_letters.id
        and not exists (select from batches b where b.id = v.batch_id and ${isOwnCorrection}) limit 1) is not null
      then 'A person, or a rule with other steps, has corrected it'
    when ${wasInBatch(sql`b.action = 'restore' and i.outcome = 'applied'`)} then 'A person has restored it'
    when ${wasInBatch(sql`i.outcome = 'skipped' and (b.status = 'rejected' or (b.rule is not null and b.status in ('cancelled', 'expired')))`)}
      then 'A batch with it was rejected, cancelled or left to expire'
    when ${isUncorrected} and ${wasInBatch(sql`b.status = 'finished' and ${isOwnCorrection}`)}
      then ${DOES_NOT_FIT}
    end`;
}

/** With `TRIES`: the rule would take it, sooner or later. */
export function isTakeable(terms: Terms, destination: DestinationRow, now: Date): SQL {
  // A message that comes back has its correction already, and a step such as a scaling must not be taken twice.
  return sql`((dead_letters.destination, dead_letters.owner, dead_letters.state) = (${destination.slug}, ${terms.owner}, 'open')
    and ${isInReach(now)} and coalesce(tries.count, 0) < ${terms.maxPerItem}
    and not (${terms.patch !== null} and tries.was_corrected is true)
    and (${whyLeft(terms, destination)}) is null)`;
}

/** With `TRIES`: as `waitBeforeTry`. A sender that goes on reporting an unsent item does not put it off. */
export function dueAt({ afterMs }: Terms): SQL {
  const failedAgain = sql`case when dead_letters.last_send_at is not null then dead_letters.last_attempt_at end`;
  const waitMs = sql`case when coalesce(tries.count, 0) = 0 then ${afterMs}::float8
    else least(${DAY_MS}::float8, ${Math.max(afterMs, LEAST_RETRY_MS)}::float8 * 2 ^ tries.count) end`;
  return sql`(greatest(dead_letters.created_at, ${failedAgain}, tries.at) + ${waitMs} * interval '1 ms')`;
}

/** A person or another rule has it in a draft, or someone has revealed it and may be writing a correction. */
export function isInUse({ slug }: RuleRow, now: Date): SQL {
  return sql`(${wasInBatch(sql`b.rule::json ->> 'slug' is distinct from ${slug} and b.status in ${UNSUBMITTED_STATUSES}`)} or (
    select user_id from reveals where dead_letter_id = dead_letters.id and expires_at > ${now.toISOString()} limit 1) is not null)`;
}

/** An unfinished event of its ordering key comes before it, and meets this condition on `earlier`. */
export function followsEvent({ action }: Terms, condition: SQL): SQL {
  return sql`(${action === 'replay'} and dead_letters.ordering_key is not null and (
    select earlier.id from dead_letters earlier
    where (earlier.destination, earlier.ordering_key) = (dead_letters.destination, dead_letters.ordering_key)
      and (${eventOrder('earlier')}, earlier.id) < (${eventOrder('dead_letters')}, dead_letters.id)
      and (earlier.closed_at is null) is true and ${condition} limit 1) is not null)`;
}

/** The rule would have to overtake an event that it leaves to people. */
export function followsLeftEvent(rule: RuleRow): SQL {
  return followsEvent(
    rule,
    sql`earlier.batch_id is null and earlier.id <= ${rule.seenThrough}
      and (select rule from rule_items where (rule, dead_letter_id) = (${rule.slug}, earlier.id)) is null`,
  );
}

/** The ids of those of these open items that a rule would leave, since it takes no others and one of those comes first. */
export function selectFollowers(slug: string, ids: number[]): SQL {
  return sql`
    with taken as (select dead_letters.* from ${someDeadLetters(ids)} where dead_letters.ordering_key is not null)
    select dead_letters.id::float8 from (select distinct ordering_key from taken) keys
    cross join lateral (
      select ${eventOrder('earlier')} as at, earlier.id from dead_letters earlier
      where (earlier.destination, earlier.ordering_key) = (${slug}, keys.ordering_key)
        and (earlier.state = 'open') is true and earlier.id not in (select id from taken)
      order by 1, 2 limit 1) first_left
    join taken dead_letters using (ordering_key)
    where (first_left.at, first_left.id) < (${eventOrder('dead_letters')}, dead_letters.id)`;
}

/** These dead letters, as `dead_letters`, each found by its key. */
export function someDeadLetters(ids: number[]): SQL {
  return sql`unnest(${`{${ids.join()}}`}::bigint[]) wanted (id)
    cross join lateral (select * from dead_letters where id = wanted.id limit 1) dead_letters`;
}
