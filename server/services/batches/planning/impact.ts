import { setImmediate } from 'node:timers/promises';
import { eq, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { impacts, type BatchRow, type DestinationRow, type ImpactRow } from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import { higherSensitivity, type Sensitivity } from '@/domain/destinations/delivery-policy';
import { hidesAmount, ImpactTally, type AmountSetting } from '@/domain/destinations/impact';
import { countItems } from '@/domain/destinations/impact-words';
import type { Impact } from '@/domain/destinations/replies';
import type { Header } from '@/domain/payloads/header';
import { bodyAt } from '../../destinations/payloads/packed';
import { isUndecided } from '../../lifecycle/holders/batch-row';
import { countPlanned, isPlanned } from '../../lifecycle/holders/items';
import { maskPolicyAt, maskPolicyOf, type Masked } from '../../lifecycle/masks/payload';
import { sha256 } from '../../platform/hash';
import { readAmount } from './tasks';

const ITEMS_PER_PAGE = 1000;
/** A page ends with the item that takes it past this. */
const BYTES_PER_PAGE = 2 * 1024 * 1024;
/** Other requests get their turn this often. */
const SLICE_MS = 15;

type Planned = Masked & { id: number; headers: string; body: Buffer };

/** The planned items after `afterId`, each with the body of its planned revision. */
async function readPage(db: Queryable, batch: BatchRow, afterId: number): Promise<Planned[]> {
  return db.execute<Planned>(sql`
    select id, sensitivity, "eventType", "eventMask", headers, body from (
      select i.dead_letter_id::float8 as id, d.sensitivity, d.event_type as "eventType", d.event_mask::json as "eventMask", p.headers, p.body,
        sum(length(p.body) + octet_length(p.headers)) over (
          order by i.dead_letter_id rows between unbounded preceding and 1 preceding) as bytes_before
      from (
        select * from batch_items where ${isPlanned(batch)} and dead_letter_id > ${afterId}
        order by dead_letter_id limit ${ITEMS_PER_PAGE}
      ) i
      -- The limits keep each of these a lookup by key, whatever the planner believes of a new batch.
      cross join lateral (select * from dead_letters where id = i.dead_letter_id limit 1) d
      cross join lateral (
        -- Bytes that only another destination keeps are gone for this one.
        select headers, case when d.body_gone is null then body else '' end as body
        from events where key = d.event_key and i.revision = 0
        union all select headers, body from revisions where dead_letter_id = d.id and revision = i.revision
        limit 1
      ) p
    ) page where coalesce(bytes_before, 0) < ${BYTES_PER_PAGE} order by id`);
}

/** Takes no lock and opens no transaction: the items are frozen, and a revision never changes. */
async function addUp(
  db: Queryable,
  batch: BatchRow,
  destination: DestinationRow,
  setting: AmountSetting,
): Promise<Pick<ImpactRow, 'impact' | 'sensitivity'>> {
  const tally = new ImpactTally();
  let sensitivity: Sensitivity = 'standard';
  let page = await readPage(db, batch, 0);
  for (let last = page.at(-1); last; last = page.at(-1)) {
    let sliceBegan = performance.now();
    for (const item of page) {
      if (hidesAmount(setting, maskPolicyOf(destination, item))) {
        tally.addHidden();
        continue;
      }
      const payload = { body: item.body, headers: JSON.parse(item.headers) as Header[] };
      tally.add(await readAmount(bodyAt(destination, item.eventType, payload), setting));
      sensitivity = higherSensitivity(sensitivity, item.sensitivity);
      if (performance.now() - sliceBegan < SLICE_MS) continue;
      await setImmediate();
      sliceBegan = performance.now();
    }
    page = await readPage(db, batch, last.id);
  }
  return { impact: tally.toImpact(), sensitivity };
}

function basisOf(destination: DestinationRow): string {
  const { amount, sensitivity, sensitivityRules, maskPaths, visiblePaths } = destination;
  const settings = [amount, sensitivity, sensitivityRules, maskPaths, visiblePaths];
  return sha256(JSON.stringify(settings) + (destination.bodyFormatHash ?? '')).toString('hex');
}

/** For a batch that has not started. Undefined where the destination names no amount. */
export async function tallyImpact(
  db: Queryable,
  batch: BatchRow,
  destination: DestinationRow,
): Promise<ImpactRow | undefined> {
  const setting = destination.amount;
  if (!setting) return undefined;
  const sums = await addUp(db, batch, destination, setting);
  return { ...sums, batchId: batch.id, setting, basis: basisOf(destination), final: false };
}

/** Follows the plan and the settings until the batch starts. Items only ever leave, so a count tells. */
async function loadImpact(
  db: Queryable,
  batch: BatchRow,
  destination: DestinationRow,
): Promise<ImpactRow | undefined> {
  const [stored] = await db.select().from(impacts).where(eq(impacts.batchId, batch.id));
  const final = batch.startedAt !== null;
  if (!isUndecided(batch) && (!final || !stored || stored.final)) return stored;
  const setting = final ? stored?.setting : destination.amount;
  if (!setting) return undefined;

  const basis = basisOf(destination);
  // It has no open item to add up yet.
  if (batch.status === 'draft' && batch.sendsAgain)
    return stored?.basis === basis ? stored : undefined;
  const isCurrent =
    stored &&
    (final || stored.basis === basis) &&
    countItems(stored.impact) === (await countPlanned(db, batch));
  if (isCurrent && !final) return stored;
  const sums = isCurrent ? stored : await addUp(db, batch, destination, setting);
  const row = { ...sums, batchId: batch.id, setting, basis, final };
  await db
    .insert(impacts)
    .values(row)
    .onConflictDoUpdate({ target: impacts.batchId, set: row, setWhere: eq(impacts.final, false) });
  return row;
}

/** A sum is payload: it is for roles that read payloads, under today's masks, and no reveal reaches it. */
export async function describeImpact(
  db: Queryable,
  actor: Actor,
  batch: BatchRow,
  destination: DestinationRow,
): Promise<Impact | null> {
  if (batch.action === 'correct' || !can(actor, 'operate', batch.owner)) return null;
  const row = await loadImpact(db, batch, destination);
  if (!row) return null;
  if (!hidesAmount(row.setting, maskPolicyAt(destination, row.sensitivity))) return row.impact;
  return { sums: [], unreadableCount: 0, hiddenCount: countItems(row.impact) };
}
