import { createHash } from 'node:crypto';

export type Draw = (...labels: (string | number)[]) => number;

/** A number in [0, 1) for each label, so that no choice depends on the order in which it is made. */
export function createDraw(seed: number): Draw {
  return (...labels) => {
    const digest = createHash('sha256').update([seed, ...labels].join(' '));
    return digest.digest().readUInt32BE() / 2 ** 32;
  };
}

export const TIMEOUT_MS = 1000;

export const DESTINATIONS = {
  orders: { idempotent: true, maxAttempts: 8 },
  payments: { idempotent: false, maxAttempts: 3 },
  partner: { idempotent: true, maxAttempts: 3 },
};
export type Slug = keyof typeof DESTINATIONS;
export const SLUGS = Object.keys(DESTINATIONS) as Slug[];
export const CAPPED: Slug = 'partner';

/** Low enough that a tenth of the events presses on it, and high enough that they get through. */
export function chooseCap(eventCount: number): number {
  return Math.min(100, Math.max(20, Math.round(eventCount / 250)));
}

/** What the receiver does with an event, and to how many of each 200. It takes the rest at once. */
const FATES = { hang: 1, drip: 1, endless: 2, drop: 3, refuse: 6, outage: 2, reject: 1 };
export type Fate = keyof typeof FATES | 'take';

const DECK_SIZE = 200;
const DECK = Object.entries(FATES).flatMap(([fate, count]) =>
  Array<Fate>(count).fill(fate as Fate),
);
/** Shares no factor with the deck's size, so each card is dealt once and the bad ones are spread. */
const STRIDE = 37;

export interface PlannedEvent {
  id: string;
  /** Also its place in event time. */
  index: number;
  destination: Slug;
  via: 'webhook' | 'report';
  orderingKey: string | null;
  fate: Fate;
}

/** Nixie passes this header on like any other, so the receiver knows an event without trusting its keys. */
export const EVENT_HEADER = 'x-sample-event';

function chooseDestination(share: number): Slug {
  if (share < 0.1) return CAPPED;
  return share < 0.35 ? 'payments' : 'orders';
}

export function planEvent(draw: Draw, index: number): PlannedEvent {
  const deck = Math.floor(index / DECK_SIZE);
  const cut = Math.floor(draw('cut', deck) * DECK_SIZE);
  const way = draw('way', index);
  return {
    id: `evt_${index}`,
    index,
    destination: chooseDestination(draw('destination', index)),
    via: way < 0.2 ? 'report' : 'webhook',
    orderingKey: way < 0.1 ? `key_${deck}_${index % 3}` : null,
    fate: DECK[(index * STRIDE + cut) % DECK_SIZE] ?? 'take',
  };
}

/** About 1 KB that would not survive being parsed and written again. Some reports are not even text. */
export function makeBody(draw: Draw, { id, index, via }: PlannedEvent): Buffer {
  const noise = createHash('shake256', { outputLength: 680 })
    .update(String(draw('body', index)))
    .digest();
  if (via === 'report' && index % 4 === 0) return noise;
  const odd = '"total":19.90,  "ledger":9007199254740993,"2":1,"1":2,\r\n"note":"Café ☕ \\u00e9"';
  const pad = noise.toString('base64');
  return Buffer.from(`{"id":"${id}","type":"order.paid",${odd},"pad":"${pad}"}\n`);
}

export function digestOf(bytes: Buffer): string {
  return createHash('sha256').update(bytes).digest('hex');
}
