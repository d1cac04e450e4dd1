import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isStorable } from '@/domain/common/input';
import { SIGNING_SCHEMES } from '@/domain/destinations/delivery-policy';
import { ENDPOINT_SCHEMES } from '@/domain/setup/endpoint';
import { sign } from '@/server/connectors/http/signing';
import { readContents } from '@/server/connectors/webhooks/envelope';
import { readJson } from '@/server/connectors/webhooks/read-json';
import { verifyWebhook } from '@/server/connectors/webhooks/verify';
import {
  awkwardText,
  damaged,
  instants,
  listPaths,
  toPointer,
  unlessRefused,
  valueAt,
  writtenJson,
} from '../../support/arbitraries';
import { holds } from '../../support/property';
import { makeWebhook, SAMPLE_SECRET } from '../../support/senders';

function toWebhook({ headers, body }) {
  const bytes = Buffer.from(body);
  return { headers: Object.entries(headers), accessToken: undefined, body: bytes, payload: bytes };
}

function isAuthentic(scheme, sent, now) {
  const verifier = { scheme, secrets: [{ id: 'a', value: SAMPLE_SECRET }], toleranceMs: 300_000 };
  return unlessRefused(() => verifyWebhook(verifier, toWebhook(sent), now)) !== null;
}

function read(scheme, sent) {
  return readContents({ slug: 'shop', scheme, idFrom: null, typeFrom: null }, toWebhook(sent));
}

const signed = fc
  .record({ scheme: fc.constantFrom(...SIGNING_SCHEMES), body: awkwardText, at: instants })
  .map((one) => ({ ...one, headers: makeWebhook(one.scheme, 'a', one).headers }));

test('Nixie signs as each sender does, and takes a signature for no other body', () =>
  holds(
    fc.property(signed, awkwardText, ({ scheme, body, at, headers }, other) => {
      const message = { webhookId: 'a', body: Buffer.from(body), now: at };
      for (const [name, value] of sign({ scheme, secret: SAMPLE_SECRET }, message)) {
        expect(value).toBe(headers[name.toLowerCase()]);
      }
      expect(isAuthentic(scheme, { headers, body }, at)).toBe(true);
      expect(isAuthentic(scheme, { headers, body: other }, at)).toBe(other === body);
    }),
  ));

test('a damaged signature header passes only while it holds the whole signature and time', () => {
  const cases = signed.chain((sent) => {
    const name = Object.keys(sent.headers).find((one) => /signature|hmac/.test(one));
    return damaged(fc.constant(sent.headers[name])).map((value) => ({ sent, name, value }));
  });
  holds(
    fc.property(cases, ({ sent: { scheme, body, at, headers }, name, value }) => {
      if (!isAuthentic(scheme, { headers: { ...headers, [name]: value }, body }, at)) return;
      for (const part of headers[name].split(',')) expect(value).toContain(part);
    }),
    500,
  );
});

test('a pointer into a webhook finds what JSON.parse has there', () =>
  holds(
    fc.property(writtenJson, (text) => {
      const [document, json] = [JSON.parse(text), readJson(Buffer.from(text))];
      for (const path of listPaths(document)) {
        expect(JSON.parse(json.at(toPointer(path)).written)).toEqual(valueAt(document, path));
      }
    }),
  ));

test('a CloudEvent is the same in binary, structured and batch mode', () => {
  const attributes = fc.record({
    source: awkwardText,
    id: awkwardText,
    type: awkwardText,
    time: instants.map((time) => time.toISOString()),
    partitionkey: awkwardText,
  });
  holds(
    fc.property(attributes, writtenJson, (given, data) => {
      const all = { specversion: '1.0', ...given };
      const structured = `{"data":${data}, ${JSON.stringify(all).slice(1)}`;
      const binary = Object.entries(all).map(([key, one]) => [
        `ce-${key}`,
        encodeURIComponent(one),
      ]);
      const as = (format) => ({ 'content-type': `application/cloudevents${format}` });
      const { partitionkey, time, ...same } = given;
      const event = (body) => ({
        ...same,
        time: new Date(time),
        orderingKey: partitionkey,
        body: Buffer.from(body),
      });
      for (const [headers, body, events] of [
        [Object.fromEntries(binary), data, [event(data)]],
        [as('+json'), structured, [event(structured)]],
        [as('-batch+json'), `[ ${structured}\n,${structured}]`, Array(2).fill(event(structured))],
      ]) {
        expect(read('cloudevents', { headers, body })).toMatchObject({ events });
      }
    }),
    100,
  );
});

test('a damaged envelope is refused, or gives an event that can be stored with its bytes', () => {
  const cases = fc.constantFrom(...ENDPOINT_SCHEMES).chain((scheme) => {
    const data = { created: 1_700_000_000, event_time: 1_700_000_000, time: new Date(0) };
    const { headers, body } = makeWebhook(scheme, 'a', { data, at: new Date(0) });
    return damaged(fc.constant(body)).map((text) => ({ scheme, headers, body: text }));
  });
  holds(
    fc.property(cases, (sent) => {
      const events = unlessRefused(() => read(sent.scheme, sent))?.events ?? [];
      for (const { source, id, type, time, body } of events) {
        expect(id).not.toBe('');
        expect([source, id, type ?? ''].every(isStorable)).toBe(true);
        expect(Number(time)).not.toBeNaN();
        expect(body.toString()).toBe(sent.body);
      }
    }),
    500,
  );
});
