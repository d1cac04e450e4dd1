import { setTimeout as delay } from 'node:timers/promises';
import { Agent, request } from 'undici';
import { SENDER_SECRET } from '@/test/support/ledger';
import { makeWebhook, type Sent } from '@/test/support/senders';
import type { Fleet, Member } from './fleet';
import { digestOf, EVENT_HEADER, makeBody, planEvent, type Draw, type PlannedEvent } from './plan';

/** A line of the sender's ledger. */
export interface SentEvent extends PlannedEvent {
  digest: string;
}

export interface Wave {
  /** Resolves in the thick of it: when the given share of its webhooks has been acknowledged. */
  underWay: Promise<void>;
  done: Promise<void>;
}

export interface Sender {
  acknowledged: SentEvent[];
  /** Sends the next events, each until it is acknowledged. */
  sendWave(count: number, share: number): Wave;
  /** Requests that got no reply or a 5xx, and went again. */
  countSetbacks(): number;
  countWaitingOn(web: Member): number;
  close(): Promise<void>;
}

interface SenderOptions {
  draw: Draw;
  fleet: Fleet;
  token: string;
  planned: Map<string, PlannedEvent>;
}

/** A wave takes this many turns of its connections, so that a fault finds it under way. */
const TURNS_PER_WAVE = 5;
const MOST_CONNECTIONS = 160;
const REPORT_CONNECTIONS = 2;
const REPORTS_PER_CALL = 20;
const REPLY_WAIT_MS = 10_000;
const RESEND_WAIT_MS = 100;
const GIVE_UP_MS = 180_000;
/** Sent again although acknowledged, as real senders do. */
const DUPLICATE_SHARE = 0.02;

async function inParallel<Job>(
  jobs: Job[],
  width: number,
  run: (job: Job) => Promise<void>,
): Promise<void> {
  const queue = jobs.values();
  await Promise.all(
    Array.from({ length: width }, async () => {
      for (const job of queue) await run(job);
    }),
  );
}

export function createSender({ draw, fleet, token, planned }: SenderOptions): Sender {
  const dispatcher = new Agent({ headersTimeout: REPLY_WAIT_MS, bodyTimeout: REPLY_WAIT_MS });
  const acknowledged: SentEvent[] = [];
  const webs = fleet.members('web');
  const waiting = new Set<{ web: Member }>();
  const anHourAgo = Date.now() - 3_600_000;
  let requestCount = 0;
  let setbacks = 0;

  async function postOnce(path: string, sent: Sent): Promise<{ status?: number; text: string }> {
    const call = { web: webs[requestCount++ % webs.length] };
    waiting.add(call);
    try {
      const url = call.web.running.url + path;
      const { statusCode, body } = await request(url, { method: 'POST', dispatcher, ...sent });
      return { status: statusCode, text: await body.text() };
    } catch (error) {
      return { text: String(error) };
    } finally {
      waiting.delete(call);
    }
  }

  async function post(path: string, sent: Sent): Promise<void> {
    const deadline = Date.now() + GIVE_UP_MS;
    for (;;) {
      const { status = 500, text } = await postOnce(path, sent);
      if (status < 300) return;
      if (status < 500 || Date.now() > deadline || dispatcher.destroyed) {
        throw new Error(`POST ${path} was not acknowledged: ${text}`);
      }
      setbacks += 1;
      await delay(RESEND_WAIT_MS);
    }
  }

  async function deliver(path: string, sent: Sent, events: SentEvent[]): Promise<void> {
    await post(path, sent);
    acknowledged.push(...events);
    if (draw('duplicate', events[0].index) < DUPLICATE_SHARE) await post(path, sent);
  }

  function sendWebhook(event: PlannedEvent): Promise<void> {
    const body = makeBody(draw, event);
    const sent = makeWebhook('standard', event.id, { secret: SENDER_SECRET, body: String(body) });
    sent.headers[EVENT_HEADER] = event.id;
    return deliver(`/in/to-${event.destination}`, sent, [{ ...event, digest: digestOf(body) }]);
  }

  function sendReports(events: PlannedEvent[]): Promise<void> {
    const bodies = events.map((event) => makeBody(draw, event));
    const reports = events.map(({ id, index, destination, orderingKey }, n) => {
      const time = new Date(anHourAgo + index).toISOString();
      const bodyBase64 = bodies[n].toString('base64');
      const headers = { [EVENT_HEADER]: id };
      return {
        destination,
        event: { source: 'shop', id, type: 'order.paid', time, orderingKey, headers, bodyBase64 },
        failure: { status: 503, attempts: 1 + (index % 3), lastAttemptAt: time },
      };
    });
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    return deliver(
      '/api/v1/dead-letters',
      { headers, body: JSON.stringify(reports) },
      events.map((event, n) => ({ ...event, digest: digestOf(bodies[n]) })),
    );
  }

  function sendWave(count: number, share: number): Wave {
    const events = Array.from({ length: count }, (_, n) => planEvent(draw, planned.size + n));
    for (const event of events) planned.set(event.id, event);
    const webhooks = events.filter(({ via }) => via === 'webhook');
    // Newest first, so that the order of arrival is not the order to be kept.
    const reports = events.filter(({ via }) => via === 'report').reverse();
    const calls = [];
    while (reports.length > 0) calls.push(reports.splice(0, REPORTS_PER_CALL));

    const connections = Math.min(MOST_CONNECTIONS, Math.ceil(webhooks.length / TURNS_PER_WAVE));
    let left = Math.ceil(webhooks.length * share);
    let announce: () => void;
    const announced = new Promise<void>((resolve) => (announce = resolve));
    const done = Promise.all([
      inParallel(webhooks, connections, async (event) => {
        await sendWebhook(event);
        left -= 1;
        if (left === 0) announce();
      }),
      inParallel(calls, REPORT_CONNECTIONS, sendReports),
    ]).then(() => {});
    return { underWay: Promise.race([announced, done]), done };
  }

  return {
    acknowledged,
    sendWave,
    countSetbacks: () => setbacks,
    countWaitingOn: (web) => [...waiting].filter((call) => call.web === web).length,
    close: () => dispatcher.destroy(),
  };
}
