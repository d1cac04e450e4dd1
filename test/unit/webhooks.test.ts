import { readFileSync } from 'node:fs';
import { Webhook as StandardWebhook } from 'standardwebhooks';
import { describe, expect, test } from 'vitest';
import { ENDPOINT_SCHEMES, signsTime, type EndpointScheme } from '@/domain/setup/endpoint';
import { SENDERS } from '@/domain/setup/senders';
import { readContents } from '@/server/connectors/webhooks/envelope';
import { verifyWebhook } from '@/server/connectors/webhooks/verify';
import { makeWebhook, SAMPLE_SECRET, type Sent } from '../support/senders';
import { VECTOR_WEBHOOK_ID, VECTORS } from '../support/signature-vectors';

function toWebhook({ headers, body }: Sent) {
  const bytes = Buffer.from(body);
  return { headers: Object.entries(headers), accessToken: undefined, body: bytes, payload: bytes };
}

function verify(scheme: EndpointScheme, values: string[], sent: Sent, now = new Date()) {
  const secrets = values.map((value, index) => ({ id: `secret-${index}`, value }));
  return verifyWebhook({ scheme, secrets, toleranceMs: 300_000 }, toWebhook(sent), now);
}

function read(scheme: EndpointScheme, body: Sent['body'], headers = {}, settings = {}) {
  const reader = { slug: 'shop', scheme, idFrom: null, typeFrom: null, ...settings };
  const contents = readContents(reader, toWebhook({ headers, body }));
  return 'events' in contents ? contents.events : [];
}

const { github, shopify, slack, standard, stripe } = VECTORS;

function standardWith(signatures: string) {
  return { ...standard.headers, 'webhook-id': VECTOR_WEBHOOK_ID, 'webhook-signature': signatures };
}

/** The known signatures, also among others and under the other names that senders give them. */
const SIGNED = [
  { scheme: 'github', ...github },
  { scheme: 'shopify', ...shopify },
  {
    scheme: 'shopify',
    ...shopify,
    headers: { 'shopify-hmac-sha256': shopify.headers['X-Shopify-Hmac-Sha256'] },
  },
  { scheme: 'slack', ...slack },
  {
    scheme: 'standard',
    ...standard,
    headers: standardWith(`v2,unknown v1,AAAA ${standard.headers['webhook-signature']}`),
  },
  {
    scheme: 'standard',
    secret: 'whsec_plJ3nmyCDGBKInavdOK15jsl',
    seconds: 1731705121,
    body: '{"event_type":"ping","data":{"success":true}}',
    headers: {
      'svix-id': 'msg_loFOjxBNrRLzqYUf',
      'svix-timestamp': '1731705121',
      'svix-signature': 'v1,rAvfW3dJ/X/qxhsaXPOyyCGmRKsaKWcsNccKXlIktD0=',
    },
  },
  {
    scheme: 'standard',
    ...standard,
    secret: 'whpk_1SiA4o9hyqTCpIqC5V9HUakiiaeACeqfZTInDBbOir4=',
    headers: standardWith(
      'v1a,short v1a,hnO3f9T8Ytu9HwrXslvumlUpqtNVqkhqw/enGzPCXe5BdqzCInXqYXFymVJaA7AZdpXwVLPo3mNl8EM+m7TBAg==',
    ),
  },
  {
    scheme: 'stripe',
    ...stripe,
    headers: {
      'Stripe-Signature': `${stripe.headers['Stripe-Signature'].replace(',', ',v1=00,')},v0=00`,
    },
  },
] as const;

describe('verifying', () => {
  test.each(SIGNED)('$scheme, with $secret', ({ scheme, secret, seconds, body, headers }) => {
    const now = new Date(seconds * 1000);
    expect(verify(scheme, [secret], { headers, body }, now)).toBe('secret-0');
    expect(() => verify(scheme, [secret], { headers, body: `${body}\n` }, now)).toThrow(
      /matches none/,
    );
    expect(() => verify(scheme, [secret], { headers: {}, body }, now)).toThrow(/matches none/);
  });

  test.each(ENDPOINT_SCHEMES.filter(signsTime))('%s holds to the tolerance both ways', (scheme) => {
    const at = new Date('2026-03-01T10:00:00Z');
    const sent = makeWebhook(scheme, 'a', { at });
    const verifyAfter = (seconds: number) => () =>
      verify(scheme, [SAMPLE_SECRET], sent, new Date(at.getTime() + seconds * 1000));
    for (const seconds of [-300, 300]) expect(verifyAfter(seconds)).not.toThrow();
    for (const seconds of [-301, 301]) expect(verifyAfter(seconds)).toThrow(/within 300 seconds/);
  });

  test('Stripe’s test-only v0 signature proves nothing', () => {
    const sent = makeWebhook('stripe', 'a');
    sent.headers['stripe-signature'] = sent.headers['stripe-signature'].replace('v1=', 'v0=');
    expect(() => verify('stripe', [SAMPLE_SECRET], sent)).toThrow(/matches none/);
  });

  test('a public key is never used as an HMAC secret', () => {
    const key = 'whpk_1SiA4o9hyqTCpIqC5V9HUakiiaeACeqfZTInDBbOir4=';
    const sent = makeWebhook('standard', 'a');
    const signer = new StandardWebhook(Buffer.from(key, 'base64'), { format: 'raw' });
    const at = new Date(Number(sent.headers['webhook-timestamp']) * 1000);
    sent.headers['webhook-signature'] = signer.sign('a', at, sent.body);
    expect(() => verify('standard', [key], sent)).toThrow(/matches none/);
  });
});

describe('envelopes', () => {
  test('Stripe’s snapshot and thin events both have a time', () => {
    const time = new Date('2023-11-14T22:13:20Z');
    expect(read('stripe', '{"id":"a","created":1700000000}')[0].time).toEqual(time);
    expect(read('stripe', '{"id":"a","created":"2023-11-14T22:13:20.000Z"}')[0].time).toEqual(time);
  });

  test('GitHub’s action is found in a form, whose bytes are kept', () => {
    const body = `payload=${encodeURIComponent('{"action":"opened"}')}`;
    const headers = {
      'x-github-delivery': 'd',
      'x-github-event': 'issues',
      'content-type': 'application/x-www-form-urlencoded',
    };
    expect(read('github', body, headers)).toMatchObject([
      { id: 'd', type: 'issues.opened', body: Buffer.from(body) },
    ]);
  });

  test('Shopify is keyed on the webhook’s id, and never the event’s', () => {
    const headers = { 'shopify-event-id': 'e', 'shopify-topic': 'orders/paid' };
    expect(read('shopify', '{}', { ...headers, 'shopify-webhook-id': 'w' })).toMatchObject([
      { id: 'w', type: 'orders/paid' },
    ]);
    expect(() => read('shopify', '{}', headers)).toThrow('X-Shopify-Webhook-Id: Required');
  });

  test('Slack’s notice of rate limiting is an event for each minute', () => {
    const notice = {
      type: 'app_rate_limited',
      team_id: 'T1',
      api_app_id: 'A1',
      minute_rate_limited: 1518467820,
    };
    expect(read('slack', JSON.stringify(notice))[0].id).toBe('app_rate_limited:T1:A1:1518467820');
  });

  test('a bearer sender’s id and type come from where the endpoint says', () => {
    const body = '{"id":"no","a/b":[{"n":9007199254740993}]}';
    const settings = { idFrom: { pointer: '/a~1b/0/n' }, typeFrom: { header: 'x-kind' } };
    expect(read('bearer', body, { 'X-Kind': 'k' }, settings)).toMatchObject([
      { id: '9007199254740993', type: 'k' },
    ]);
    expect(read('bearer', body, { 'Idempotency-Key': 'key' })[0].id).toBe('key');
    expect(() => read('bearer', '{}')).toThrow('webhook-id or idempotency-key or /id: Required');
    expect(() => read('bearer', '{}', {}, { idFrom: { pointer: '/constructor' } })).toThrow(
      /Required/,
    );
  });

  test.each([
    ['absent', '{}'],
    ['empty', '{"id":""}'],
    ['an object', '{"id":{}}'],
    ['with a NUL', String.raw`{"id":"a\u0000"}`],
    ['half a character', String.raw`{"id":"\ud800"}`],
    ['not UTF-8', Buffer.from('{"id":"\xff"}', 'latin1')],
    ['too long', `{"id":"${'é'.repeat(513)}"}`],
  ])('an id that is %s is refused', (_, body) => {
    expect(() => read('stripe', body)).toThrow(/^id: /);
  });

  test('binary CloudEvents attributes are unquoted and decoded once', () => {
    const headers = {
      'ce-specversion': '1.0',
      'ce-source': String.raw`"a \"b\""`,
      'ce-id': 'Euro%20%e2%82%AC%2541',
      'ce-type': 't',
      'ce-partitionkey': 'k',
    };
    expect(read('cloudevents', '', headers)).toMatchObject([
      { source: 'a "b"', id: 'Euro €%41', orderingKey: 'k' },
    ]);
    expect(() => read('cloudevents', '', { ...headers, 'ce-id': '%C0%A0' })).toThrow(/^ce-id/);
    expect(() => read('cloudevents', '', { ...headers, 'ce-specversion': '0.3' })).toThrow(
      /^ce-specversion/,
    );
  });
});

test('the docs say of each sender what its page says', () => {
  const docs = readFileSync('docs/webhooks.md', 'utf8');
  for (const fact of Object.values(SENDERS).flatMap(Object.values)) expect(docs).toContain(fact);
});
