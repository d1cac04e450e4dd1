import { parseInstant } from '@/domain/common/instant';
import { Problem } from '@/domain/common/problem';
import type { JsonCursor } from '@/domain/json/cursor';
import { UNDECODED_TEXT } from '@/domain/payloads/packing';
import type { EndpointScheme, FieldSource } from '@/domain/setup/endpoint';
import type { Endpoint } from '@/domain/setup/replies';
import { readCloudEvents } from './cloudevents';
import { listEventHeaders } from './headers';
import { readJson } from './read-json';
import {
  badEnvelope,
  readFormField,
  readHeader,
  requireReference,
  toLabel,
  type ArrivedEvent,
  type Opened,
  type Webhook,
} from './webhook';

type Reader = Pick<Endpoint, 'slug' | 'scheme' | 'idFrom' | 'typeFrom'>;

/** What an authentic request holds: events to store, or Slack's check of the address. */
export type Contents = { events: ArrivedEvent[] } | { challenge: string };

type Envelope = { id: string; type?: string; time?: string } | { challenge: string };

const DEFAULT_ID_FROM = [
  { header: 'webhook-id' },
  { header: 'idempotency-key' },
  { pointer: '/id' },
];
const DEFAULT_TYPE_FROM = [{ pointer: '/type' }, { pointer: '/event_type' }];
const MAX_PROBE_BYTES = 1024;

function requireObject({ payload }: Opened): JsonCursor {
  const json = readJson(payload);
  if (json?.kind !== 'object') throw badEnvelope('body', 'Must be a JSON object');
  return json;
}

function readSlack(webhook: Opened): Envelope {
  const json = requireObject(webhook);
  const body = json.pick('type', 'challenge', 'event_id', 'event_time', 'event');
  const type = body.type?.string;
  if (type === 'url_verification') {
    return { challenge: requireReference('challenge', body.challenge?.string) };
  }
  if (type === 'app_rate_limited') {
    // It has no id, and comes once for each workspace, app and minute.
    const [team, app, minute] = ['/team_id', '/api_app_id', '/minute_rate_limited'].map(
      (pointer) => json.at(pointer)?.stringOrNumber,
    );
    return {
      id: requireReference('team_id', [type, team, app, minute].join(':')),
      type,
      time: minute,
    };
  }
  return {
    id: requireReference('event_id', body.event_id?.string),
    type: body.event?.at('/type')?.string ?? type,
    time: body.event_time?.stringOrNumber,
  };
}

function readGitHub(webhook: Opened): Envelope {
  const id = requireReference('X-GitHub-Delivery', readHeader(webhook, 'x-github-delivery'));
  const event = readHeader(webhook, 'x-github-event');
  const inForm = readFormField(webhook, 'payload');
  const json = readJson(inForm === null ? webhook.payload : Buffer.from(inForm));
  const action = json?.at('/action')?.string;
  return { id, type: event && action ? `${event}.${action}` : event };
}

function readShopify(webhook: Opened): Envelope {
  const read = (name: string): string | undefined =>
    readHeader(webhook, `x-shopify-${name}`, `shopify-${name}`);
  // Not Event-Id, which every subscription to one merchant action shares.
  const id = requireReference('X-Shopify-Webhook-Id', read('webhook-id'));
  return { id, type: read('topic'), time: read('triggered-at') };
}

function readBearer(webhook: Opened, { idFrom, typeFrom }: Reader): Envelope {
  const json = readJson(webhook.payload);
  const find = (places: FieldSource[]): string | undefined =>
    places
      .map((at) =>
        'header' in at ? readHeader(webhook, at.header) : json?.at(at.pointer)?.stringOrNumber,
      )
      .find(Boolean);
  const idPlaces = idFrom ? [idFrom] : DEFAULT_ID_FROM;
  const field = idPlaces.flatMap((place) => Object.values(place) as string[]).join(' or ');
  return {
    id: requireReference(field, find(idPlaces)),
    type: find(typeFrom ? [typeFrom] : DEFAULT_TYPE_FROM),
  };
}

const ENVELOPES: Record<
  Exclude<EndpointScheme, 'cloudevents'>,
  (webhook: Opened, reader: Reader) => Envelope
> = {
  standard(webhook) {
    const id = requireReference('webhook-id', readHeader(webhook, 'webhook-id', 'svix-id'));
    const body = readJson(webhook.payload)?.pick('type', 'event_type', 'timestamp');
    return {
      id,
      type: body?.type?.string ?? body?.event_type?.string,
      time: body?.timestamp?.stringOrNumber,
    };
  },
  stripe(webhook) {
    const { id, type, created } = requireObject(webhook).pick('id', 'type', 'created');
    return {
      id: requireReference('id', id?.string),
      type: type?.string,
      time: created?.stringOrNumber,
    };
  },
  github: readGitHub,
  shopify: readShopify,
  slack: readSlack,
  bearer: readBearer,
};

/** From seconds since 1970, or RFC 3339. A time that is neither is left out. */
function readTime(time = ''): Date | null {
  return /^\d{1,10}$/.test(time) ? new Date(Number(time) * 1000) : parseInstant(time);
}

/** Slack's test of our certificate, which it does not sign. */
export function isCertificateProbe({ scheme }: Reader, webhook: Webhook): boolean {
  if (scheme !== 'slack' || webhook.body.length > MAX_PROBE_BYTES) return false;
  return readFormField({ ...webhook, payload: webhook.body }, 'ssl_check') === '1';
}

function readEvents(reader: Reader, webhook: Opened): Contents {
  if (reader.scheme === 'cloudevents') return { events: readCloudEvents(webhook) };
  const envelope = ENVELOPES[reader.scheme](webhook, reader);
  if ('challenge' in envelope) return envelope;
  const event = {
    source: reader.slug,
    id: envelope.id,
    type: toLabel(envelope.type),
    time: readTime(envelope.time),
    orderingKey: null,
    headers: listEventHeaders(webhook),
    body: webhook.body,
  };
  return { events: [event] };
}

/** A body that does not unpack is refused only where the event cannot be named without it. */
export function readContents(reader: Reader, webhook: Opened): Contents {
  try {
    return readEvents(reader, webhook);
  } catch (error) {
    const { undecoded } = webhook;
    throw undecoded && error instanceof Problem
      ? badEnvelope('body', UNDECODED_TEXT[undecoded])
      : error;
  }
}
