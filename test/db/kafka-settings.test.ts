import { afterAll, beforeAll, expect, test } from 'vitest';
import { bodyOf } from '../support/driver';
import { startNixie, type Nixie } from '../support/nixie';

/** No worker runs, so nothing connects. */
const BASE = { slug: 'shop', kind: 'kafka', url: 'kafka://a.example:9092', queue: 'orders.DLT' };
const USER = { username: 'sample', password: 'a sample password' };
const OAUTH = { saslMechanism: 'oauthbearer', tokenUrl: 'https://login.example/token' };

let nixie: Nixie;
beforeAll(async () => {
  nixie = await startNixie();
  nixie.ctx.allowHosts = ['*.example'];
});
afterAll(() => nixie.close());

test.for<[object, string]>([
  [{ url: 'kafka://a.example:9092/orders' }, 'url'],
  [{ queue: 'orders DLT' }, 'queue'],
  [{ options: { brokers: 'b.example' } }, 'options.brokers'],
  [{ options: { brokers: 'b.example:9092, elsewhere.test:9092' } }, 'options.brokers'],
  [{ options: { retryTopic: 'orders.DLT' } }, 'options.retryTopic'],
  [{ queue: '', pattern: 'a.*', options: { retryTopic: 'a.retry' } }, 'options.retryTopic'],
  [{ credentials: USER }, 'options.saslMechanism'],
  [{ options: { saslMechanism: 'GSSAPI' } }, 'options.saslMechanism'],
  [{ options: { saslMechanism: 'PLAIN' }, credentials: { username: 'a' } }, 'credentials.password'],
  [{ options: { saslMechanism: 'OAUTHBEARER' }, credentials: USER }, 'credentials.token'],
  [{ options: { ...OAUTH, tokenUrl: 'https://a.test' }, credentials: USER }, 'options.tokenUrl'],
  [{ options: { ...OAUTH, saslMechanism: 'PLAIN' }, credentials: USER }, 'options.tokenUrl'],
  [{ credentials: { clientKey: 'a key' } }, 'options.clientCertificate'],
])('%j is refused at %s', async ([change, field]) => {
  const { body } = await nixie.admin.post('/collectors', { ...BASE, ...change });
  expect(body.errors).toMatchObject([{ field }]);
});

test('credentials follow a new broker or token URL only on request', async () => {
  bodyOf(await nixie.admin.post('/collectors', { ...BASE, options: OAUTH, credentials: USER }));
  for (const options of [{ brokers: 'b.example:9092' }, { tokenUrl: 'https://b.example/token' }]) {
    const { body } = await nixie.admin.patch('/collectors/shop', { options });
    expect(body.errors).toMatchObject([{ field: 'keepSecrets' }]);
    bodyOf(await nixie.admin.patch('/collectors/shop', { options, keepSecrets: true }));
    bodyOf(await nixie.admin.patch('/collectors/shop', { options }));
  }
});
