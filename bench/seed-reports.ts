import { createHash } from 'node:crypto';

/** Every field but the two ids and the times repeats after this many items. */
export const KINDS = 1000;
export const SOURCE = 'shop';
export const BODY_BYTES = 1024;

const TYPES = ['invoice.paid', 'order.created', 'order.shipped', 'refund.issued', 'plan.changed'];
const SERVICES = ['ledger', 'inventory', 'tax', 'mailer', 'pricing', 'warehouse'];
const CITIES = ['Lisbon', 'Leeds', 'Utrecht', 'Gdansk', 'Lyon', 'Turin', 'Malmo'];
const GOODS = ['kettle', 'lamp', 'notebook', 'blanket', 'teapot', 'satchel', 'candle', 'rug'];
const CAUSES: [status: number, message: string][] = [
  [503, 'is unavailable after 3000 ms'],
  [500, 'ran out of connections'],
  [429, 'is over its quota'],
  [422, 'refused a missing postcode'],
  [401, 'rejected the credential'],
  [404, 'has no such route'],
];

/** In the body of every item but one in ten. */
export const COMMON_VALUE = 'express';

function hexOf(text: string): string {
  return createHash('md5').update(text).digest('hex').slice(0, 16);
}

export function eventIdOf(n: number): string {
  return `evt_${hexOf(`event ${n}`)}`;
}

/** In the body of item `n` alone, counting from 0. */
export function orderOf(n: number): string {
  return `ord_${hexOf(`order ${n}`)}`;
}

/** In the body of one item in a thousand. */
export function customerOf(n: number): string {
  return `cus_${hexOf(`customer ${n % KINDS}`)}`;
}

function pick<Value>(values: Value[], n: number): Value {
  return values[n % values.length] as Value;
}

function bodyOf(n: number): string {
  const kind = n % KINDS;
  const body = {
    id: eventIdOf(n),
    order: orderOf(n),
    customer: { id: customerOf(n), email: `sample${kind}@example.com`, city: pick(CITIES, kind) },
    shipping: kind % 10 === 0 ? 'economy' : COMMON_VALUE,
    currency: 'EUR',
    total: 1000 + kind * 7,
    lines: [0, 1, 2, 3, 4].map((line) => ({
      sku: `sku_${(kind * 5 + line) % 400}`,
      description: pick(GOODS, kind + line),
      quantity: 1 + (line % 3),
      unitPriceInCents: 250 + ((kind + line) % 40) * 50,
      taxable: true,
    })),
    note: '',
  };
  const room = BODY_BYTES - JSON.stringify(body).length;
  return JSON.stringify({ ...body, note: ''.padEnd(room, 'Leave it with a neighbour. ') });
}

/** One cause has two items in five, as in a real incident. The other 35 share the rest. */
function failureOf(kind: number): { status: number; message: string; attempts: number } {
  const cause = kind % 5 < 2 ? 0 : 1 + (Math.floor(kind / 5) % 35);
  const [status, words] = pick(CAUSES, cause);
  const service = pick(SERVICES, Math.floor(cause / CAUSES.length));
  return { status, message: `The ${service} service ${words}`, attempts: status < 429 ? 1 : 8 };
}

export interface Times {
  firstAt: Date;
  at: Date;
}

export function reportOf(destination: string, n: number, { firstAt, at }: Times): object {
  const kind = n % KINDS;
  return {
    destination,
    event: {
      source: SOURCE,
      id: eventIdOf(n),
      type: pick(TYPES, Math.floor(kind / 7)),
      time: firstAt,
      headers: { 'content-type': 'application/json' },
      body: bodyOf(n),
    },
    failure: { ...failureOf(kind), firstAttemptAt: firstAt, lastAttemptAt: at },
  };
}
