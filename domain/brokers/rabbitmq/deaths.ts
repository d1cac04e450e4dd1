import { z } from 'zod';
import type { Header } from '../../payloads/header';

/** Any publisher can write this header, so nothing in it is taken on trust. */
const deathSchema = z.object({
  queue: z.string(),
  reason: z.string(),
  count: z
    .union([z.number(), z.string().transform(Number)])
    .pipe(z.int().positive())
    .catch(1),
  /** amqplib wraps a timestamp, and the management API does not. */
  time: z
    .union([
      z.number(),
      z.string().transform(Number),
      z.object({ value: z.number() }).transform(({ value }) => value),
    ])
    .nullable()
    .catch(null),
  exchange: z.string().catch(''),
  'routing-keys': z.array(z.string()).catch([]),
  'original-expiration': z.string().nullable().catch(null),
});
export type Death = z.infer<typeof deathSchema>;

/** Few queues that are read have such a name. Many have one of the others, as `flight.delay` does. */
const SURE_WORD = 'wait|waiting|backoff';
const WORD = `${SURE_WORD}|delay|delayed|retry|retries|later|deferred`;
const MARK = String.raw`(?:${WORD})(?:[._:-]?\d+[a-z]{0,3})?`;
const DELAY_SUFFIX = new RegExp(`^(.+?)[._:-]${MARK}$`, 'i');
const DELAY_PREFIX = new RegExp(`^${MARK}[._:-](.+)$`, 'i');
const HAS_WORD = new RegExp(`(^|[^a-z])(${WORD})($|[^a-z])`, 'i');
const HAS_SURE_WORD = new RegExp(`(^|[^a-z])(${SURE_WORD})($|[^a-z])|(${WORD})[._:-]?\\d`, 'i');
const ENDS_AS_DELAY = /[._:-](wait|waiting|backoff|delay)([._:-]?\d+[a-z]{0,3})?$/i;
const RETRY_COUNTER = /^(x-)?(retry|retries|retried|attempts?)([-_]?count)?$/i;

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

/** Newest first. A report gives each death as a header of its own. */
export function readDeaths(headers: readonly Header[]): Death[] {
  return headers
    .flatMap(([name, value]) =>
      name === 'x-death' && typeof value === 'object' && value ? parseJson(value.value) : [],
    )
    .flatMap((entry) => deathSchema.safeParse(entry).data ?? []);
}

export function isByConsumer({ reason }: Death): boolean {
  return reason === 'rejected' || reason === 'delivery_limit';
}

export function findText(headers: readonly Header[], name: string): string | null {
  const value = headers.find(([other]) => other === name)?.[1];
  return typeof value === 'string' ? value : null;
}

function wasRetried(headers: readonly Header[]): boolean {
  return headers.some(
    ([name, value]) =>
      RETRY_COUNTER.test(name) && Number(typeof value === 'string' ? value : value?.value) > 0,
  );
}

/** `ordersDelay` as `orders.Delay`. */
function splitWords(queue: string): string {
  return queue.replace(/(?<=[a-z\d])(?=[A-Z])/g, '.');
}

export function hasDelayWord(queue: string): boolean {
  return HAS_WORD.test(splitWords(queue));
}

/** Whether a message may have expired by design. A queue that has a consumer is no delay queue. */
export function looksLikeDelay(death: Death, headers: readonly Header[]): boolean {
  if (death.reason !== 'expired') return false;
  const wasPutOff = death['original-expiration'] !== null && wasRetried(headers);
  return wasPutOff || death.count > 1 || hasDelayWord(death.queue);
}

/** Whether more than a name says so. By that alone it may as well be a queue whose consumer is down. */
export function isSurelyDelay(death: Death, headers: readonly Header[]): boolean {
  const wasPutOff = death['original-expiration'] !== null || wasRetried(headers);
  return wasPutOff || death.count > 1 || HAS_SURE_WORD.test(splitWords(death.queue));
}

/** Whether a queue, if it has no consumer, is one where this message would only wait. */
export function mayBeDelayQueue(queue: string, headers: readonly Header[]): boolean {
  const there = readDeaths(headers).filter((death) => death.queue === queue);
  if (there.some(isByConsumer)) return false;
  return (
    ENDS_AS_DELAY.test(splitWords(queue)) || there.some((death) => looksLikeDelay(death, headers))
  );
}

/** The queue that a delay queue is named after: `orders`, for `orders.wait`, `ordersDelay` or `retry.5s.orders`. */
export function nameServedQueue(delayQueue: string): string | null {
  const parted = delayQueue.replace(/(?<=[a-z])(?=[A-Z][a-z\d]*$)/, '.');
  const named = [delayQueue, parted].map((name) => DELAY_SUFFIX.exec(name)?.[1]).find(Boolean);
  return named ?? DELAY_PREFIX.exec(delayQueue)?.[1] ?? null;
}

/** Null where the key is only the queue's name again. */
function keyOfDeath(
  { exchange, queue, 'routing-keys': [key] }: Death,
  isDelay = false,
): string | null {
  return key === undefined || (key === queue && (isDelay || exchange === '')) ? null : key;
}

/** The routing key with which the consumer of `queue` saw a message, where its headers tell. */
export function findRoutingKey(headers: readonly Header[], queue: string | null): string | null {
  const deaths = readDeaths(headers);
  const death =
    deaths.findLast((one) => one.queue === queue) ??
    deaths.find(isByConsumer) ??
    deaths.find((one) => !looksLikeDelay(one, headers));
  if (death) return keyOfDeath(death);
  // Spring AMQP writes these when it republishes a failure itself.
  if (findText(headers, 'x-original-exchange')) return findText(headers, 'x-original-routingKey');
  // A consumer that puts a message off through an exchange gives it the key that it came with.
  return deaths[0] ? keyOfDeath(deaths[0], true) : null;
}
