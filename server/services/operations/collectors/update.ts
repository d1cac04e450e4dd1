import { isDeepStrictEqual } from 'node:util';
import { eq } from 'drizzle-orm';
import type { PgUpdateSetSource } from 'drizzle-orm/pg-core';
import { collectorQueues, collectors, NOW, type CollectorRow } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { optionalReasonSchema } from '@/domain/batches/requests';
import { updateCollectorSchema } from '@/domain/brokers/collector';
import { isSameSource } from '@/domain/brokers/collector-address';
import { locateQueue } from '@/domain/brokers/place';
import { readsMany } from '@/domain/brokers/queue-choice';
import { BROKER_KINDS, readsMessages } from '@/domain/brokers/registry';
import type { Collector } from '@/domain/brokers/replies';
import { describeUnseen } from '@/domain/brokers/unseen';
import { requireExpected } from '@/domain/common/expected';
import { withExpected } from '@/domain/common/expected-input';
import { parseInput } from '@/domain/common/input';
import type { Json } from '@/domain/common/json-value';
import { Problem } from '@/domain/common/problem';
import { parseSettings } from '@/domain/common/settings-input';
import { higherSensitivity } from '@/domain/destinations/delivery-policy';
import { auditCollector, loadCollector } from '../../destinations/brokers/collector-row';
import { openCredentials } from '../../destinations/brokers/connection';
import { requireTeam } from '../../destinations/lay-over';
import { lockClaims } from '../../ingest/collectors/lock-claims';
import { countGivenBack, releaseGivenBack, retireMarks } from '../../ingest/collectors/marks';
import { maskAboutAnything } from '../../lifecycle/items/typed-text';
import type { Context } from '../../platform/context';
import { carryToDestinations, detachDestinations } from './carry-change';
import { carryCursors, refuseSecondCollector, writeQueueRows } from './choose-queues';
import { getCollector } from './get';
import { changeSettings, checkRest, settingsOf, type StoredSettings } from './settings';

const patchSchema = withExpected(updateCollectorSchema);

/** Without its token, whichever process is reading can store nothing more, and soon lets go. */
const STOPPED = { leaseToken: null, leaseUntil: null, failureCount: 0 };
const RESTARTED = { ...STOPPED, startedAt: NOW, lastError: null, notice: null };

/** Each changed field before and after, or null when nothing changed. */
function listChanges(
  ctx: Context,
  before: StoredSettings,
  after: StoredSettings,
): Record<string, Json> | null {
  const audited = (row: StoredSettings): Record<string, Json> => ({
    ...settingsOf(row),
    credentialNames: row.credentialNames,
  });
  const from = audited(before);
  const changes = Object.entries(audited(after))
    .filter(([field, to]) => !isDeepStrictEqual(from[field], to))
    .map(([field, to]): [string, Json] => [field, { from: from[field] ?? null, to }]);

  const old = openCredentials(ctx, before);
  const secretsReplaced = Object.entries(openCredentials(ctx, after) ?? {})
    .filter(([name, value]) => before.credentialNames.includes(name) && old?.[name] !== value)
    .map(([name]) => name);
  if (changes.length === 0 && secretsReplaced.length === 0) return null;
  return { changes: Object.fromEntries(changes), secretsReplaced };
}

export async function updateCollector(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<Collector> {
  requireAbilityAnywhere(actor, 'configure');
  const { expected, ...change } = await parseSettings(patchSchema, input, async (sound, refused) =>
    checkRest(ctx, actor, await loadCollector(ctx.db, actor, slug), sound, refused),
  );
  await ctx.db.transaction(async (tx) => {
    await lockClaims(tx);
    const before = await loadCollector(tx, actor, slug, 'update');
    requireExpected(settingsOf(before), expected, change);
    const settings = changeSettings(ctx, actor, before, change);
    requireAbility(actor, 'configure', settings.team);
    await requireTeam(tx, settings.team);
    const details = listChanges(ctx, before, settings);
    if (details === null) return;

    await refuseSecondCollector(ctx, tx, actor, { before, after: settings });
    const cursors = await carryCursors(tx, before, settings);
    await writeQueueRows(tx, settings, cursors);
    const cursor = readsMany(settings) ? null : (cursors.get(locateQueue(settings).queue) ?? null);
    const progress = { cursor, ...(!isSameSource(before, settings) && { backlog: null }) };
    // Those that wait in the placeholder of an exchange or the like follow a new origin queue too.
    const { originQueue } = settings.options;
    const isNewQueue = originQueue !== undefined && originQueue !== before.options.originQueue;
    const rerouting = isNewQueue && {
      reread: { mapping: before.reread?.mapping ?? {}, afterId: 0 },
    };
    await tx
      .update(collectors)
      .set({
        ...settings,
        ...RESTARTED,
        ...progress,
        ...rerouting,
        reroutedThrough: 0,
        delaysCheckedThrough: 0,
      })
      .where(eq(collectors.slug, slug));
    const after = { ...before, ...settings };
    await carryToDestinations(ctx, tx, actor, { before, after });

    const sensitivity = higherSensitivity(before.sensitivity, after.sensitivity);
    const reason = await maskAboutAnything(tx, actor, change.reason);
    // Each team's auditors read only their own records.
    for (const subject of before.team === after.team ? [after] : [before, after]) {
      const entry = { reason, details, sensitivity };
      await auditCollector(tx, actor, subject, { action: 'collector.updated', ...entry });
    }
  });
  return getCollector(ctx, actor, slug);
}

function readReason(ctx: Context, actor: Actor, input: unknown): Promise<string | undefined> {
  return maskAboutAnything(ctx.db, actor, parseInput(optionalReasonSchema, input).reason);
}

interface Command {
  set: PgUpdateSetSource<typeof collectors>;
  setQueues?: PgUpdateSetSource<typeof collectorQueues>;
  record: Omit<Parameters<typeof auditCollector>[3], 'reason'>;
}

/** Carries out and audits what `decide` makes of the locked collector. Null means that there is nothing to do. */
async function commandCollector(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
  decide: (row: CollectorRow) => Command | null,
): Promise<Collector> {
  requireAbilityAnywhere(actor, 'configure');
  const reason = await readReason(ctx, actor, input);
  await ctx.db.transaction(async (tx) => {
    const row = await loadCollector(tx, actor, slug, 'update');
    const command = decide(row);
    if (command === null) return;
    await tx.update(collectors).set(command.set).where(eq(collectors.slug, slug));
    if (command.setQueues)
      await tx
        .update(collectorQueues)
        .set(command.setQueues)
        .where(eq(collectorQueues.collector, slug));
    await auditCollector(tx, actor, row, { ...command.record, reason });
  });
  return getCollector(ctx, actor, slug);
}

/** A pause stops collecting only. Replays go on over the collector's connection. */
export function pauseCollector(
  ctx: Context,
  actor: Actor,
  { slug, paused }: { slug: string; paused: boolean },
  input: unknown,
): Promise<Collector> {
  return commandCollector(ctx, actor, slug, input, ({ pausedAt }) => {
    if ((pausedAt !== null) === paused) return null;
    return paused
      ? { set: { ...STOPPED, pausedAt: NOW }, record: { action: 'collector.paused' } }
      : {
          set: { ...RESTARTED, pausedAt: null },
          setQueues: { lastError: null },
          record: { action: 'collector.resumed' },
        };
  });
}

/** Accepts that what the collector could not see is not in Nixie. Anything further is told anew. */
export function acknowledgeUnseen(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<Collector> {
  return commandCollector(ctx, actor, slug, input, (row) => {
    const unseen = describeUnseen(row);
    if (unseen === null) return null;
    return {
      set: { missedCount: 0, hasMissedMore: false, acknowledgedNotice: row.notice },
      setQueues: { missedCount: 0, hasMissedMore: false },
      record: { action: 'collector.acknowledged', details: { ...unseen } },
    };
  });
}

/** Has a worker read the stored messages again, in steps, with the mapping as it is now. */
export function rereadCollector(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<Collector> {
  return commandCollector(ctx, actor, slug, input, ({ kind, mapping }) => {
    const { label } = BROKER_KINDS[kind];
    if (!readsMessages(kind))
      throw new Problem('conflict', `A ${label} collector has no mapping to apply.`);
    return {
      set: { reread: { mapping, afterId: 0 } },
      record: { action: 'collector.reread', details: { mapping } },
    };
  });
}

/** Has a collector take the messages that were given back to its queues. Their items open again as it does. */
export async function takeBack(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<Collector> {
  requireAbilityAnywhere(actor, 'configure');
  const reason = await readReason(ctx, actor, input);
  await ctx.db.transaction(async (tx) => {
    const row = await loadCollector(tx, actor, slug, 'update');
    const count = (await countGivenBack(tx, [slug])).get(slug);
    if (count === undefined) return;
    await releaseGivenBack(tx, slug);
    await tx.update(collectors).set(RESTARTED).where(eq(collectors.slug, slug));
    await auditCollector(tx, actor, row, {
      action: 'collector.took_back',
      reason,
      details: { count },
    });
  });
  return getCollector(ctx, actor, slug);
}

/** What it collected stays. Its destinations lose their address, and wait as placeholders. */
export async function removeCollector(ctx: Context, actor: Actor, slug: string): Promise<void> {
  requireAbilityAnywhere(actor, 'configure');
  await ctx.db.transaction(async (tx) => {
    const row = await loadCollector(tx, actor, slug, 'update');
    await detachDestinations(ctx, tx, actor, row);
    await retireMarks(tx, slug);
    await tx.delete(collectors).where(eq(collectors.slug, slug));
    const { kind, url, queue, queues, pattern } = row;
    await auditCollector(tx, actor, row, {
      action: 'collector.removed',
      details: { kind, url, queue, ...(readsMany(row) && { queues, pattern }) },
    });
  });
}
