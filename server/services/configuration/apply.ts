import { asc, gt, inArray, max, or, TransactionRollbackError } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import {
  auditRecords,
  collectorDestinations,
  collectors,
  endpoints,
  lanes,
  teams,
} from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access';
import {
  applyConfigurationSchema,
  SECTIONS,
  type AppliedConfiguration,
  type ConfigurationChange,
  type Section,
} from '@/domain/configuration';
import { parseInput } from '@/domain/input';
import { Problem } from '@/domain/problem';
import { lockAudit } from '../audit/record';
import { signalWork, type Context } from '../context';
import { sha256 } from '../hash';
import { describeChange } from './describe';
import { APPLY_ENTRY, type Entry } from './sections';

type Entries = Partial<Record<Section, Entry[] | null>>;

/** The first change keeps the audit lock until the end, and every other lock must come before it. */
async function lockAll(tx: Transaction, entries: Entries): Promise<void> {
  const slugs = (section: Section): string[] => (entries[section] ?? []).map(({ slug }) => slug);
  for (const [section, table] of [
    ['teams', teams],
    ['collectors', collectors],
    ['endpoints', endpoints],
  ] as const) {
    await tx
      .select({ slug: table.slug })
      .from(table)
      .where(inArray(table.slug, slugs(section)))
      .orderBy(table.slug)
      .for(section === 'teams' ? 'no key update' : 'update');
  }
  const ofCollectors = tx
    .select({ slug: collectorDestinations.destination })
    .from(collectorDestinations)
    .where(inArray(collectorDestinations.collector, slugs('collectors')));
  await tx
    .select({ slug: lanes.destination })
    .from(lanes)
    .where(
      or(
        inArray(lanes.destination, slugs('destinations')),
        inArray(lanes.destination, ofCollectors),
      ),
    )
    .orderBy(lanes.destination)
    .for('update');
  await lockAudit(tx);
}

function locate(error: unknown, place: string, slug: string): unknown {
  if (!(error instanceof Problem)) return error;
  const errors = error.extras.errors?.map(({ field, message }) => ({
    field: `${place}.${field}`,
    message,
  }));
  return new Problem(error.code, `${place} (${slug}): ${error.message}`, { errors });
}

async function applyEntries(
  ctx: Context,
  tx: Transaction,
  actor: Actor,
  entries: Entries,
  reason?: string,
): Promise<Omit<AppliedConfiguration, 'applied'>> {
  await lockAll(tx, entries);
  // The services' own transactions become savepoints inside this one.
  const inside = { ...ctx, db: tx };
  const [newest] = await tx.select({ seq: max(auditRecords.seq) }).from(auditRecords);
  let seq = newest?.seq ?? 0;
  const changes: ConfigurationChange[] = [];
  let unchanged = 0;

  for (const section of SECTIONS) {
    for (const [index, entry] of (entries[section] ?? []).entries()) {
      await APPLY_ENTRY[section](inside, actor, entry, reason).catch((error: unknown) => {
        throw locate(error, `${section}[${index}]`, entry.slug);
      });
      const records = await tx
        .select()
        .from(auditRecords)
        .where(gt(auditRecords.seq, seq))
        .orderBy(asc(auditRecords.seq));
      seq += records.length;
      if (records.length === 0) unchanged += 1;
      else changes.push(describeChange(section, entry.slug, records));
    }
  }
  return { changes, unchanged, planHash: sha256(JSON.stringify(changes)).toString('hex') };
}

/** Makes or changes all that is named, or none of it. A dry run does the same and rolls it back. */
export async function applyConfiguration(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<AppliedConfiguration> {
  requireAbilityAnywhere(actor, 'configure');
  const { dryRun, planHash, reason } = parseInput(applyConfigurationSchema, input);
  let result: AppliedConfiguration | undefined;
  try {
    await ctx.db.transaction(async (tx) => {
      result = {
        applied: !dryRun,
        ...(await applyEntries(ctx, tx, actor, input as Entries, reason)),
      };
      if (planHash !== undefined && planHash !== result.planHash) {
        throw new Problem(
          'conflict',
          'The settings changed after the preview. Nothing was applied.',
        );
      }
      if (dryRun) tx.rollback();
    });
  } catch (error) {
    if (!(error instanceof TransactionRollbackError)) throw error;
  }
  if (!result) throw new Error('A transaction gave no result.');
  signalWork(ctx);
  return result;
}
