import type { ServerResponse } from 'node:http';
import { startReceiver, type ReceivedRequest, type Reply } from '@/test/support/receiver';
import { DESTINATIONS, digestOf, EVENT_HEADER, type Fate, type PlannedEvent } from './plan';

/** A line of the receiver's ledger. */
export interface Arrival {
  /** Its place in the ledger. The reply starts with it, so the attempt that stores the reply names it. */
  receipt: number;
  at: number;
  eventId: string;
  destination: string;
  digest: string;
  /** `Idempotency-Key` and `webhook-id`. */
  keys: [string, string];
  senderPid: number;
  conduct: Fate;
  /** Null when none was sent. */
  status: number | null;
  isCommitted: boolean;
}

export interface FaultyReceiver {
  url: string;
  ledger: Arrival[];
  committed: Set<string>;
  /** Called with each request before it is answered. */
  watchers: Set<(arrival: Arrival) => void>;
  /** Requests for these events hang, whatever their fate. */
  stalled: Set<string>;
  close(): Promise<void>;
}

const DRIP_EVERY_MS = 100;
const FLOOD = Buffer.alloc(16_384, '.');

function drip(response: ServerResponse): void {
  const timer = setInterval(() => response.write('.'), DRIP_EVERY_MS);
  response.once('close', () => clearInterval(timer));
}

function flood(response: ServerResponse): void {
  response.write(FLOOD, (error) => error || setImmediate(flood, response));
}

function replyTo({ conduct, status, receipt }: Arrival): Reply {
  if (status === null) return conduct === 'drop' ? 'drop' : 'hang';
  const body = `receipt ${receipt} `;
  if (conduct !== 'drip' && conduct !== 'endless') return { status, body };
  return (response) => {
    response.writeHead(status).write(body);
    (conduct === 'drip' ? drip : flood)(response);
  };
}

/** Passing faults pass. An outage outlasts a delivery's attempts, so that only a replay gets through. */
function chooseConduct({ fate, destination }: PlannedEvent, earlierRequests: number): Fate {
  const outage = DESTINATIONS[destination].maxAttempts + 1;
  const lasts: Partial<Record<Fate, number>> = { hang: 1, drop: 1, refuse: 2, outage };
  return earlierRequests < (lasts[fate] ?? Infinity) ? fate : 'take';
}

function chooseStatus(conduct: Fate, index: number): number | null {
  if (conduct === 'hang' || conduct === 'drop') return null;
  if (conduct === 'refuse') return index % 2 === 0 ? 429 : 500;
  if (conduct === 'outage') return 503;
  return conduct === 'reject' ? 422 : 200;
}

/** A receiver that treats each event as the plan says, and writes down all that it gets. */
export async function startFaultyReceiver(
  planned: Map<string, PlannedEvent>,
): Promise<FaultyReceiver> {
  const server = await startReceiver();
  const requestCounts = new Map<string, number>();
  const receiver: FaultyReceiver = {
    url: server.url,
    ledger: [],
    committed: new Set(),
    watchers: new Set(),
    stalled: new Set(),
    close: server.close,
  };

  function record({ at, path, headers, body }: ReceivedRequest): Arrival {
    const eventId = String(headers[EVENT_HEADER]);
    const event = planned.get(eventId);
    const earlier = requestCounts.get(eventId) ?? 0;
    requestCounts.set(eventId, earlier + 1);
    const conduct =
      !event || receiver.stalled.has(eventId) ? 'hang' : chooseConduct(event, earlier);
    const index = event?.index ?? 0;
    const status = chooseStatus(conduct, index);
    return {
      receipt: receiver.ledger.length,
      at,
      eventId,
      destination: path.slice(1),
      digest: digestOf(body),
      keys: [String(headers['idempotency-key']), String(headers['webhook-id'])],
      senderPid: Number(headers['x-sample-sender']),
      conduct,
      status,
      isCommitted: status === 200 || conduct === 'drop' || (conduct === 'hang' && index % 2 === 0),
    };
  }

  server.respond((request) => {
    // The ledger has digests, and the bodies of a long run would fill the memory.
    server.requests.length = 0;
    const arrival = record(request);
    receiver.ledger.push(arrival);
    if (arrival.isCommitted) receiver.committed.add(arrival.eventId);
    for (const watch of receiver.watchers) watch(arrival);
    return replyTo(arrival);
  });
  return receiver;
}
