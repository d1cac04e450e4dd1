import { isDeepStrictEqual } from 'node:util';
import { and, eq, not, sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { alertCauses, alertChannels, alerts, NOW, type AlertChannelRow } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { requireExpected } from '@/domain/common/expected';
import { withExpected } from '@/domain/common/expected-input';
import type { Json } from '@/domain/common/json-value';
import { invalidField } from '@/domain/common/problem';
import { parseSettings } from '@/domain/common/settings-input';
import {
  requireTaken,
  SECRET_FIELDS,
  updateAlertChannelSchema,
  type ChannelChange,
} from '@/domain/setup/alert-channel';
import type { ChannelTarget } from '@/domain/setup/channel-target';
import type { AlertChannel } from '@/domain/setup/replies';
import { requireTeam } from '../../destinations/lay-over';
import { isWanted } from '../../lifecycle/raise-alerts';
import type { Context } from '../../platform/context';
import { unlessUnopened } from '../../platform/secrets';
import { auditChannel, auditedSettings, findChannel } from '../alerts/channel-row';
import { changeTarget, openTarget, rebuildTarget, sealTarget } from '../alerts/channel-target';
import { retryNow } from '../alerts/send';
import { noteConditions } from '../alerts/watch';
import { getAlertChannel } from './get';

const patchSchema = withExpected(updateAlertChannelSchema);

const UNTRIED = { lastSuccessAt: null, failingSince: null, error: null };

function comparableSettings({ team, alerts, disabled, address, email }: AlertChannelRow): object {
  return { team, alerts, disabled, address, ...email };
}

function listChanges(before: AlertChannelRow, after: AlertChannelRow): Record<string, Json> {
  const [from, to] = [auditedSettings(before), auditedSettings(after)];
  const changed = Object.keys(to).filter((field) => !isDeepStrictEqual(from[field], to[field]));
  return Object.fromEntries(
    changed.map((field) => [field, { from: from[field] ?? null, to: to[field] ?? null }]),
  );
}

function listReplacedSecrets(before: ChannelTarget | null, after: ChannelTarget | null): string[] {
  const [from, to]: Record<string, unknown>[] = [{ ...before }, { ...after }];
  return SECRET_FIELDS.filter((field) => from?.[field] !== to?.[field]);
}

/** What waits for a team or of a kind that the channel no longer takes must not reach it. */
async function dropUnwanted(tx: Transaction, id: number): Promise<void> {
  await tx
    .delete(alertCauses)
    .where(and(eq(alertCauses.channelId, id), not(isWanted(alertCauses))));
  await tx
    .update(alerts)
    .set({
      state: 'cancelled',
      endedAt: NOW,
      claimToken: null,
      error: 'The channel stopped taking it',
    })
    .where(sql`channel_id = ${id} and state = 'waiting' and not ${isWanted(alerts)}`);
}

function nextTarget(
  ctx: Context,
  channel: AlertChannelRow,
  change: ChannelChange,
): Record<'stored' | 'target', ChannelTarget | null> {
  const stored = unlessUnopened(() => openTarget(ctx, channel));
  const target = stored
    ? changeTarget(ctx, channel.kind, stored, change)
    : rebuildTarget(ctx, channel, change);
  return { stored, target };
}

/** Changes only the fields named. */
export async function updateAlertChannel(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<AlertChannel> {
  requireAbilityAnywhere(actor, 'configure');
  const { expected, ...change } = await parseSettings(patchSchema, input, async (sound) =>
    nextTarget(ctx, await findChannel(ctx.db, actor, slug), sound),
  );
  await ctx.db.transaction(async (tx) => {
    // First, so that what is already overdue or silent is not news to a channel that now wants it.
    await noteConditions(tx);
    const before = await findChannel(tx, actor, slug);
    requireExpected(comparableSettings(before), expected, change);
    for (const field of ['slug', 'kind'] as const) {
      if (change[field] !== undefined && change[field] !== before[field])
        throw invalidField(field, 'It cannot be changed');
    }
    const { team = before.team, alerts = before.alerts, disabled = before.disabled } = change;
    requireAbility(actor, 'configure', team);
    requireTaken(before.kind, alerts);
    if (team !== null) await requireTeam(tx, team);

    const { stored, target } = nextTarget(ctx, before, change);
    const moved = target !== null && !isDeepStrictEqual(stored, target);
    const columns = { team, alerts, disabled, ...(moved && sealTarget(ctx, slug, target)) };
    const after = { ...before, ...columns };
    const changes = listChanges(before, after);
    if (!moved && Object.keys(changes).length === 0) return;

    await tx
      .update(alertChannels)
      .set({ ...columns, ...(moved && UNTRIED) })
      .where(eq(alertChannels.id, before.id));
    await dropUnwanted(tx, before.id);
    if (moved) await retryNow(tx, before.id);

    const replaced = listReplacedSecrets(stored, target);
    const details = { changes, secretsReplaced: replaced.filter((field) => !(field in changes)) };
    // A team's auditors read only its own records, so a move leaves one with each team.
    for (const channel of team === before.team ? [after] : [after, before])
      await auditChannel(tx, actor, channel, { action: 'alert_channel.updated', details });
  });
  return getAlertChannel(ctx, actor, slug);
}
