import { slugSchema } from '@/domain/common/input';
import { MAX_INTAKE_BYTES } from '@/domain/common/limits';
import { Problem } from '@/domain/common/problem';
import type { Receipt } from '@/domain/events/replies';
import type { RefusalCause } from '@/domain/setup/replies';
import { isCertificateProbe, readContents } from '@/server/connectors/webhooks/envelope';
import { listRetryHeaders } from '@/server/connectors/webhooks/headers';
import { verifyWebhook } from '@/server/connectors/webhooks/verify';
import { Refusal, type Webhook } from '@/server/connectors/webhooks/webhook';
import { perContext, type Context } from '../../platform/context';
import { endOfTurn } from '../../platform/end-of-turn';
import { describeOutage } from '../../platform/fault';
import { countRefusal } from '../endpoints/refusals';
import { noteDuplicates } from './duplicates';
import { findEndpoint, recallEndpoint, type OpenEndpoint } from './find-endpoint';
import { storeArrival, type Arrival } from './store';
import { openWebhook } from './unpack';

export interface Incoming extends Omit<Webhook, 'body'> {
  /** Tells `count` of each part as it arrives. */
  readBody(count: (bytes: number) => void): Promise<Buffer>;
}

/** What a request costs beside its body, so that small ones cannot pile up without bound either. */
const REQUEST_OVERHEAD_BYTES = 16_384;

/** A database that has gone silent gives no error, and the sender must still hear something. */
const STORE_DEADLINE_MS = 20_000;

const stateOf = perContext(() => ({
  bufferedBytes: 0,
  /** Refusals are counted only under these, so that made-up names take no memory. */
  seenSlugs: new Set<string>(),
}));

function busy(cause: RefusalCause, detail: string, retryAfterSeconds: number): Refusal {
  return new Refusal(cause, 'unavailable', detail, { retryAfterSeconds });
}

export async function requireEndpoint(ctx: Context, slug: string): Promise<OpenEndpoint> {
  const { seenSlugs } = stateOf(ctx);
  const isSlug = seenSlugs.has(slug) || slugSchema.safeParse(slug).success;
  const endpoint = isSlug ? await findEndpoint(ctx, slug) : undefined;
  if (!endpoint) {
    seenSlugs.delete(slug);
    throw new Problem('not_found', 'There is no such endpoint.');
  }
  seenSlugs.add(slug);
  if (endpoint.disabled) {
    const state = endpoint.archivedAt ? 'archived' : 'disabled';
    throw new Refusal('disabled', 'not_found', `This endpoint is ${state}.`);
  }
  return endpoint;
}

/** Gives what a request has to store, or else its answer. */
async function examine(
  endpoint: OpenEndpoint,
  webhook: Webhook,
): Promise<Arrival | Receipt | Problem> {
  try {
    if (isCertificateProbe(endpoint, webhook)) return { check: {} };
    // By this machine's clock, as outgoing signatures are: the time is compared with nothing stored.
    const secretId = verifyWebhook(endpoint, webhook, new Date());
    const contents = readContents(endpoint, await openWebhook(webhook));
    if ('challenge' in contents) return { check: contents };
    const { events } = contents;
    if (events.length === 0) return { items: [] };
    const retryHeaders = listRetryHeaders(webhook);
    const sizeBytes = events.reduce((sum, { body }) => sum + body.length, 0);
    return { endpoint, events, sizeBytes, secretId, retryHeaders };
  } catch (error) {
    if (error instanceof Problem) return error;
    throw error;
  }
}

/**
 * The endpoint may be as this process remembers it. Storing checks that it still is, and every other
 * answer waits for a fresh read, so a change made through any process binds each request after it.
 */
async function accept(
  ctx: Context,
  endpoint: OpenEndpoint,
  webhook: Webhook,
  count: (bytes: number) => void,
): Promise<Receipt> {
  const arrival = await examine(endpoint, webhook);
  if ('events' in arrival) {
    // The events of a compressed batch wait unpacked.
    count(Math.max(0, arrival.sizeBytes - webhook.body.length));
    // A crash before this commits leaves nothing; one after it makes the sender's retry a duplicate.
    const items = await storeArrival(ctx, arrival);
    if (Array.isArray(items)) {
      if (items.some(({ status }) => status === 'duplicate'))
        await noteDuplicates(ctx, arrival, items);
      return { items };
    }
  }
  const current = await requireEndpoint(ctx, endpoint.slug);
  if (current.version !== endpoint.version) return accept(ctx, current, webhook, count);
  if (arrival instanceof Problem) throw arrival;
  if (!('events' in arrival)) return arrival;
  throw busy('backlog', 'Too many events are waiting to be delivered. Try again later.', 30);
}

/** The work may yet commit, which makes the sender's retry a duplicate. */
function withDeadline<Result>(work: Promise<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(busy('unavailable', 'The database did not answer in time. Try again shortly.', 5));
    }, STORE_DEADLINE_MS);
    const stop = (): void => clearTimeout(timer);
    work.then(stop, stop);
    work.then(resolve, reject);
  });
}

function toRefusal(error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  if (error instanceof Problem) {
    const cause = error.code === 'too_large' ? 'too_large' : 'envelope';
    return new Refusal(cause, error.code, error.message, error.extras);
  }
  // Whatever the fault, the sender still has the event, and must be told to bring it again.
  const why = describeOutage(error) ?? 'The event could not be stored.';
  const refusal = busy('unavailable', `${why} Try again shortly.`, 5);
  return Object.assign(refusal, { cause: error });
}

/** Verifies a request and stores its events with their deliveries. Returns only after the commit. */
export async function receiveWebhook(
  ctx: Context,
  slug: string,
  { headers, accessToken, readBody }: Incoming,
): Promise<Receipt> {
  const state = stateOf(ctx);
  let bufferedBytes = 0;
  const count = (bytes: number): void => {
    if (state.bufferedBytes + bytes > MAX_INTAKE_BYTES) {
      throw busy(
        'unavailable',
        'What is waiting to be stored is over the limit of 256 MiB. Try again shortly.',
        5,
      );
    }
    state.bufferedBytes += bytes;
    bufferedBytes += bytes;
  };

  let latest: Promise<unknown> = Promise.resolve();
  const inTime = <Result>(step: Promise<Result>): Promise<Result> => {
    latest = step;
    return withDeadline(step);
  };

  try {
    count(REQUEST_OVERHEAD_BYTES);
    const known = recallEndpoint(ctx, slug);
    const endpoint = known?.disabled === false ? known : await inTime(requireEndpoint(ctx, slug));
    // By then a small body has been parsed too, and is read in one step.
    await endOfTurn();
    const body = await readBody(count).catch(async (error: unknown) => {
      // It may have been disabled since it was last read.
      await inTime(requireEndpoint(ctx, slug));
      throw error;
    });
    return await inTime(accept(ctx, endpoint, { headers, accessToken, body }, count));
  } catch (error) {
    const refusal = toRefusal(error);
    if (state.seenSlugs.has(slug)) countRefusal(ctx, slug, refusal.countedAs);
    throw refusal;
  } finally {
    // Past its deadline a request still waits in the queue, with its bytes.
    const release = (): void => void (state.bufferedBytes -= bufferedBytes);
    latest.then(release, release);
  }
}
