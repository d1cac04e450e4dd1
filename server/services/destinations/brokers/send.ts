import { eq } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { collectors, unstampedReplays, type DestinationRow } from '@/db/schema';
import type { Child } from '@/domain/brokers/bullmq/flow';
import { fitMessage } from '@/domain/events/report';
import { listCredentials, restoreWithheld } from '@/domain/masking/withhold';
import type { Header } from '@/domain/payloads/header';
import {
  BrokerError,
  type BrokerConnector,
  type Connection,
  type JobEvent,
  type Returning,
} from '@/server/connectors/broker';
import {
  describeBrokerFailure,
  withinMs,
  withoutCredentials,
} from '@/server/connectors/broker-failure';
import type { Outgoing, ProbeResult, SendResult } from '@/server/connectors/connector';
import { loadBroker } from '@/server/connectors/registry';
import { perContext, type Context } from '../../platform/context';
import { describeFault } from '../../platform/fault';
import { connectionOf, type Reachable } from './connection';
import { loadWithheld, UnopenedHeaders, type ItemName } from './withheld';

const CLOSE_AFTER_IDLE_MS = 60_000;
const PREVIEW_WAIT_MS = 5000;

/** Null for HTTP. Under the destination's lock, these are the settings that its `url` was made from. */
export async function loadBrokerOf(
  db: Queryable,
  { collector }: Pick<DestinationRow, 'collector'>,
): Promise<Reachable | null> {
  if (collector === null) return null;
  const { slug, kind, url, queue, options, secrets } = collectors;
  const [row] = await db
    .select({ slug, kind, url, queue, options, secrets })
    .from(collectors)
    .where(eq(slug, collector));
  return row ?? null;
}

interface Open {
  connection: Connection;
  connector: BrokerConnector;
}

async function connect(ctx: Context, collector: Reachable): Promise<Open> {
  const { createConnector } = await loadBroker(collector.kind);
  if (!createConnector) throw new BrokerError('configuration', 'This collector cannot send.');
  const connection = connectionOf(ctx, collector);
  return { connection, connector: createConnector(connection) };
}

interface Shared {
  opening: Promise<Open>;
  users: number;
  idle?: NodeJS.Timeout;
}

/** By settings, so that a change gets a new connection while the old one finishes its sends. */
const sharedOf = perContext(() => new Map<string, Shared>());

async function closeShared(ctx: Context, key: string): Promise<void> {
  const shared = sharedOf(ctx).get(key);
  sharedOf(ctx).delete(key);
  clearTimeout(shared?.idle);
  await shared?.opening.then(({ connector }) => connector.close()).catch(() => undefined);
}

export async function closeBrokerConnectors(ctx: Context): Promise<void> {
  await Promise.all([...sharedOf(ctx).keys()].map((key) => closeShared(ctx, key)));
}

/** Throws only when no connector can be made. */
async function withConnector<Value>(
  ctx: Context,
  collector: Reachable,
  use: (open: Open) => Promise<Value>,
): Promise<Value> {
  const key = JSON.stringify({ ...collector, secrets: collector.secrets?.toString('base64') });
  const shared = sharedOf(ctx).get(key) ?? { opening: connect(ctx, collector), users: 0 };
  sharedOf(ctx).set(key, shared);
  clearTimeout(shared.idle);
  shared.users += 1;
  try {
    return await use(await shared.opening);
  } finally {
    shared.users -= 1;
    if (shared.users === 0) {
      shared.idle = setTimeout(() => void closeShared(ctx, key), CLOSE_AFTER_IDLE_MS).unref();
    }
  }
}

/** Written at once, since the message can die and be collected before its send is settled. */
async function rememberUnstamped(
  ctx: Context,
  messageId: string,
  { event }: Outgoing,
): Promise<void> {
  try {
    await ctx.db
      .insert(unstampedReplays)
      .values({ messageId, source: event.source, eventId: event.id })
      .onConflictDoNothing();
  } catch (error) {
    ctx.log.error({ fault: describeFault(error) }, 'A replay that dies again will be a new item');
  }
}

const NO_CREDENTIALS = { credentials: {} };

/** Sends with the item's credential headers put back, and keeps every secret out of a failure's words. */
async function sendWhole(
  ctx: Context,
  collector: Reachable,
  item: ItemName & { headers: Header[] },
  send: (connector: BrokerConnector, headers: Header[]) => Promise<SendResult>,
): Promise<SendResult> {
  return withConnector(ctx, collector, async ({ connector, connection }) => {
    const withheld = await loadWithheld(ctx, collector.slug, item);
    const sent = await send(connector, restoreWithheld(item.headers, withheld));
    if (sent.kind !== 'failed') return sent;
    const message = fitMessage(sent.message, listCredentials(withheld)) ?? '';
    return { ...sent, message: withoutCredentials(message, connection) };
  });
}

function toUnsent(error: unknown): SendResult {
  return { kind: 'failed', durationMs: 0, ...describeBrokerFailure(error, NO_CREDENTIALS) };
}

const NOT_WHOLE = 'Its credential headers do not open with NIXIE_SECRET, so it would not be whole.';

/** A failure that is this message's alone is `invalid_contract`. Never throws. */
export function giveBackToBroker(
  ctx: Context,
  collector: Reachable,
  item: ItemName,
  message: Returning,
): Promise<SendResult> {
  return sendWhole(ctx, collector, { ...item, headers: message.headers }, (connector, headers) => {
    if (connector.giveBack) return connector.giveBack({ ...message, headers });
    throw new BrokerError('configuration', 'This collector cannot give back.');
  }).catch((error: unknown) =>
    toUnsent(
      error instanceof UnopenedHeaders ? new BrokerError('invalid_contract', NOT_WHOLE) : error,
    ),
  );
}

/** Never throws. */
export async function sendToBroker(
  ctx: Context,
  collector: Reachable,
  outgoing: Outgoing,
): Promise<SendResult> {
  const result = await sendWhole(ctx, collector, outgoing, (connector, headers) =>
    connector.send({ ...outgoing, headers }),
  ).catch(toUnsent);
  if (result.kind === 'accepted' && result.unstampedId !== undefined) {
    await rememberUnstamped(ctx, result.unstampedId, outgoing);
  }
  return result;
}

/** Null when the broker cannot be asked. Never throws. */
export function inquireOfBroker(
  ctx: Context,
  collector: Reachable,
  subject: Omit<Outgoing, 'body'>,
  sentAt: Date | null,
): Promise<ProbeResult | null> {
  return withConnector(ctx, collector, async ({ connector, connection }) => {
    const answer = (await connector.inquire?.(subject, sentAt)) ?? null;
    if (answer?.kind !== 'unanswered') return answer;
    return { ...answer, message: withoutCredentials(answer.message, connection) };
  }).catch((error: unknown) => ({
    kind: 'unanswered',
    durationMs: 0,
    retryAfterMs: null,
    ...describeBrokerFailure(error, NO_CREDENTIALS),
  }));
}

/** Null when the broker does not say in time. Never throws. */
export function listChildrenAt<One extends JobEvent>(
  ctx: Context,
  collector: Reachable,
  queue: string,
  events: One[],
): Promise<Map<One, Child[]> | null> {
  const asking = withConnector(
    ctx,
    collector,
    async ({ connector }) => (await connector.listChildren?.(queue, events)) ?? null,
  );
  return withinMs(PREVIEW_WAIT_MS, asking).catch(() => null);
}

/** Null when the broker does not say in time. Never throws. */
export function listSubscriptionsAt(
  ctx: Context,
  collector: Reachable,
  topic: string,
): Promise<string[] | null> {
  const asking = withConnector(
    ctx,
    collector,
    async ({ connector }) => (await connector.listSubscriptions?.(topic)) ?? null,
  );
  return withinMs(PREVIEW_WAIT_MS, asking).catch(() => null);
}

/** Why a queue cannot be reached, or null. It has a connection of its own, and sends nothing. */
export async function checkQueue(
  ctx: Context,
  collector: Reachable,
  { queue, timeoutMs }: { queue: string; timeoutMs: number },
): Promise<ReturnType<typeof describeBrokerFailure> | null> {
  let open: Open | undefined;
  try {
    open = await connect(ctx, collector);
    await withinMs(timeoutMs, open.connector.check(queue));
    return null;
  } catch (error) {
    return describeBrokerFailure(error, open?.connection ?? NO_CREDENTIALS);
  } finally {
    await open?.connector.close();
  }
}
