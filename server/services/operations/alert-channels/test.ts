import { randomUUID } from 'node:crypto';
import type { AlertChannelRow } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { parseInput } from '@/domain/common/input';
import { testAlertChannelSchema } from '@/domain/setup/alert-channel';
import type { ChannelTestResult } from '@/domain/setup/replies';
import type { AlertMessage } from '@/domain/triage/replies';
import type { AlertOutcome } from '@/server/connectors/alerts/outcome';
import { readClock } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { auditChannel, findChannel } from '../alerts/channel-row';
import { insertClaimed, recordHealth, retryNow, sendClaimed, sendToChannel } from '../alerts/send';

/** The resolve is stored before the trigger leaves, so that neither a failure nor a crash leaves the incident open. */
async function openAndResolve(
  ctx: Context,
  channel: AlertChannelRow,
  message: AlertMessage,
): Promise<AlertOutcome> {
  const incidentKey = randomUUID();
  const resolve = await insertClaimed(ctx, channel, {
    kind: 'incident.closed',
    team: channel.team ?? '',
    content: { title: `Closed: ${message.title}`, lines: [], path: '/', subjects: [] },
    incidentKey,
  });
  const opened = await sendToChannel(ctx, channel, { ...message, incidentKey });
  const closed = await sendClaimed(ctx, resolve);
  if (!opened.ok || closed.ok) return opened;
  return { ...closed, error: `The test incident opened, and is not resolved yet: ${closed.error}` };
}

/** Sends one marked message at once, even to a disabled channel. */
export async function testAlertChannel(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<ChannelTestResult> {
  const channel = await findChannel(ctx.db, actor, slug);
  parseInput(testAlertChannelSchema, input);
  const send = channel.kind === 'pagerduty' ? openAndResolve : sendToChannel;
  const outcome = await send(ctx, channel, {
    id: randomUUID(),
    kind: 'test',
    team: channel.team,
    title: `A test of the alert channel ${slug}`,
    lines: ['Nothing is wrong, and there is nothing to do.'],
    incidentKey: null,
    url: `${ctx.url}/`,
    subjects: [],
    createdAt: (await readClock(ctx.db)).toISOString(),
  });

  const { ok } = outcome;
  await ctx.db.transaction(async (tx) => {
    await recordHealth(tx, channel, outcome);
    if (ok) await retryNow(tx, channel.id);
    await auditChannel(tx, actor, channel, { action: 'alert_channel.tested', details: { ok } });
  });
  return { ok, error: ok ? null : outcome.error };
}
