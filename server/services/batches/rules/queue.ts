import { sql, type SQL } from 'drizzle-orm';
import type { Locked } from '../../destinations/lock';
import { toUserActor } from '../../identity/people/select';
import { eventOrder, replayOfKey } from '../../lifecycle/holders/items';
import { setRule } from '../../lifecycle/rules/decide';
import {
  dueAt,
  followsEvent,
  followsLeftEvent,
  isInUse,
  isTakeable,
  someDeadLetters,
  TRIES,
} from '../../lifecycle/rules/left';
import type { Standing } from '../../lifecycle/rules/standing';
import { buildFilter } from '../../lifecycle/search/filter';
import { idsOf, isAnyOf } from '../../platform/bulk';
import { after } from '../../platform/clock';
import { countReturns } from './runs';

/* A rule looks at each item once when it is stored, and once at each change. So it never searches the store. */

const SORTED_PER_STEP = 500;
/** Less than a step of a batch's job, so that each of its batches is submitted or stopped in one transaction. */
export const ITEMS_PER_BATCH = 400;
const FOLLOWERS_PER_KEY = 100;
const PUT_OFF_MS = 15_000;

/** Puts those of these items that the rule would take in its queue, with their times, and takes the others out. */
async function sortItems(locked: Locked, { rule, author }: Standing, ids: number[]): Promise<void> {
  if (ids.length === 0) return;
  const { tx, destination, now } = locked;
  await countReturns(locked, ids);
  const filter = await buildFilter(tx, toUserActor(author), rule.q);
  await tx.execute(sql`
    with taken as (
      insert into rule_items (rule, dead_letter_id, due_at)
      select ${rule.slug}, dead_letters.id, ${dueAt(rule)}
      from (select dead_letters.* from ${someDeadLetters(ids)} where dead_letters.state = 'open' and ${filter.items} offset 0) dead_letters
      ${TRIES} where ${isTakeable(rule, destination, now)}
      on conflict (rule, dead_letter_id) do update set due_at = excluded.due_at returning dead_letter_id
    )
    delete from rule_items where rule = ${rule.slug} and dead_letter_id = any(array(
      select unnest(${`{${ids.join()}}`}::bigint[]) except select dead_letter_id from taken))`);
}

/** The open events that come next after these in their ordering keys, which the rule may have left for their sake. */
async function listFollowers({ tx }: Locked, { rule }: Standing, ids: number[]): Promise<number[]> {
  if (ids.length === 0 || rule.action !== 'replay') return [];
  const rows = await tx.execute<{ id: number }>(sql`
    select d.id::float8 from (
      select distinct on (dead_letters.ordering_key) dead_letters.* from ${someDeadLetters(ids)}
      where dead_letters.ordering_key is not null and dead_letters.state = 'open'
      order by dead_letters.ordering_key, ${eventOrder('dead_letters')}, dead_letters.id) earlier
    cross join lateral (
      select d.id, d.state from dead_letters d
      where (d.destination, d.ordering_key) = (earlier.destination, earlier.ordering_key)
        and (${eventOrder('d')}, d.id) > (${eventOrder('earlier')}, earlier.id)
      order by ${eventOrder('d')}, d.id limit ${FOLLOWERS_PER_KEY}) d
    where d.state = 'open' and d.id <= ${rule.seenThrough} limit ${SORTED_PER_STEP}`);
  return idsOf(rows);
}

/** Looks at the next of the items that are new or have changed. True when there may be more. */
export async function sortChanges(locked: Locked, standing: Standing): Promise<boolean> {
  const { tx, destination } = locked;
  const { rule } = standing;
  const changed = await tx.execute<{ id: number }>(sql`
    select dead_letter_id::float8 as id from rule_items where rule = ${rule.slug} and due_at is null
    order by rule, due_at, dead_letter_id limit ${SORTED_PER_STEP}`);
  const followers = await listFollowers(locked, standing, idsOf(changed));
  await sortItems(locked, standing, [...new Set([...idsOf(changed), ...followers])]);

  const [queue] = await tx.execute<{ size: number }>(
    sql`select count(*)::int as size from rule_items where rule = ${rule.slug}`,
  );
  const isFull = (queue?.size ?? 0) > rule.maxPerDay;
  // A destination's items get their ids under its lock, so none can still commit behind the last one seen.
  const fresh = isFull
    ? []
    : await tx.execute<{ id: number; isOpen: boolean }>(sql`
        select d.id::float8, state = 'open' as "isOpen" from dead_letters d
        where (destination, d.id) > (${destination.slug}, ${rule.seenThrough}) and destination <= ${destination.slug}
        order by destination, d.id limit ${SORTED_PER_STEP}`);
  await sortItems(locked, standing, idsOf(fresh.filter(({ isOpen }) => isOpen)));
  const seenThrough = fresh.at(-1)?.id ?? rule.seenThrough;
  if (isFull !== rule.isFull || fresh.length > 0)
    await setRule(locked, rule, { isFull, seenThrough });
  return changed.length === SORTED_PER_STEP || fresh.length === SORTED_PER_STEP;
}

export interface Choice {
  ids: number[];
  /** They need the rule's correction first. */
  corrects: boolean;
}

type Due = { id: number } & Record<'isUncorrected' | 'isInUse' | 'isBehind', boolean>;

async function listDue({ tx, now }: Locked, { rule }: Standing): Promise<Due[]> {
  return tx.execute<Due>(sql`
    select dead_letters.id::float8, ${rule.patch !== null} and dead_letters.revision = 0 as "isUncorrected",
      ${isInUse(rule, now)} as "isInUse", ${followsLeftEvent(rule)} as "isBehind"
    from (
      select * from rule_items where rule = ${rule.slug} and due_at <= ${now.toISOString()}
      order by due_at, dead_letter_id limit ${ITEMS_PER_BATCH}) q
    cross join lateral (select * from dead_letters where id = q.dead_letter_id limit 1) dead_letters
    order by q.due_at, q.dead_letter_id`);
}

/** The items of the rule's next batch, judged afresh. With no allowance it gives one, to show that some are due. */
export async function chooseItems(locked: Locked, standing: Standing): Promise<Choice> {
  const { tx, now } = locked;
  const { rule, allowance } = standing;
  const looked = new Set(idsOf(await listDue(locked, standing)));
  if (looked.size === 0) return { ids: [], corrects: false };
  await sortItems(locked, standing, [...looked]);
  const due = (await listDue(locked, standing)).filter(({ id }) => looked.has(id));
  const free = due.filter((item) => !item.isInUse && !item.isBehind);
  // What is corrected goes first, so that no more is corrected than will be sent.
  const corrects = free.every(({ isUncorrected }) => isUncorrected);
  const ids = idsOf(free.filter(({ isUncorrected }) => isUncorrected === corrects)).slice(
    0,
    Math.max(1, allowance),
  );
  const overtakes = followsEvent(rule, sql`not ${isAnyOf(sql`earlier.id`, ids)}`);
  const races = sql`(${rule.action === 'replay'} and dead_letters.ordering_key is not null
    and ${replayOfKey(rule.destination, sql`dead_letters.ordering_key`)} is not null)`;
  const early = corrects
    ? []
    : idsOf(
        await tx.execute<{ id: number }>(
          sql`select dead_letters.id::float8 from ${someDeadLetters(ids)} where ${overtakes} or ${races}`,
        ),
      );

  const among = (some: number[]): SQL =>
    sql`rule = ${rule.slug} and ${isAnyOf(sql`dead_letter_id`, some)}`;
  const putOff = [...early, ...idsOf(due.filter((item) => item.isInUse))];
  await tx.execute(
    sql`update rule_items set due_at = ${after(now, PUT_OFF_MS).toISOString()} where ${among(putOff)}`,
  );
  await tx.execute(
    sql`delete from rule_items where ${among(idsOf(due.filter(({ isBehind }) => isBehind)))}`,
  );
  return { ids: ids.filter((id) => !early.includes(id)), corrects };
}
