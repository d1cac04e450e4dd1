import { expect, test } from 'vitest';
import { BROKER_KINDS, COLLECTOR_KINDS } from '@/domain/brokers/registry';
import { listRoutes } from '@/server/api/table';
import { bodyOf } from '../support/driver';
import { useIncident } from '../support/incident';

const t = useIncident({ worker: false });

function fieldsOf({ status, body }) {
  expect(status, JSON.stringify(body)).toBe(422);
  return body.errors.map(({ field }) => field).sort();
}

// The console's `sendUnlessWrong` relies on this, to have a form checked and not saved.
test('every route that changes settings or a password refuses a field that it does not know', () => {
  const routes = listRoutes({ demo: false }).filter(
    ({ path, body }) => body && /^\/(destinations|collector|endpoints|me|invites|setup)/.test(path),
  );
  const lenient = routes.filter(({ body }) => {
    const { error } = body.safeParse({ unfinished: true });
    return !error?.issues.some(({ code }) => code === 'unrecognized_keys');
  });
  expect(routes.map(({ line }) => line)).toContain('POST /me/password');
  expect(lenient.map(({ line }) => line)).toEqual([]);
});

test.each([
  ['/destinations', { slug: '', url: 'x', concurrency: 0 }, ['concurrency', 'slug', 'url']],
  [
    '/destinations',
    { slug: 'a', url: 'x', completion: 'probe', probeUrl: null, schema: { type: 'nothing' } },
    ['probeUrl', 'schema', 'url'],
  ],
  ['/collectors', { kind: 'rabbitmq' }, ['queue', 'slug', 'url']],
  [
    '/collectors',
    { kind: 'rabbitmq', slug: 'a', url: 'x', options: { remove: 'x' } },
    ['options.remove', 'queue', 'url'],
  ],
  ['/collectors', { kind: 'rabbitmq', slug: 'a', url: 'x', pattern: 'x' }, ['pattern', 'url']],
  ['/alert-channels', { kind: 'webhook', slug: '', url: 'x' }, ['secret', 'slug', 'url']],
  [
    '/alert-channels',
    { kind: 'email', slug: 'a', username: 'a' },
    ['from', 'host', 'password', 'to'],
  ],
  [
    '/rules',
    { slug: '', destination: 'a', q: 'catgory:x', action: 'replay', reason: '' },
    ['q', 'reason', 'slug'],
  ],
])('POST %s with %j names %j at once', async (path, body, fields) => {
  expect(fieldsOf(await t.nixie.admin.post(path, body))).toEqual(fields);
});

test.each(COLLECTOR_KINDS)('a blank %s collector is refused as one with a URL is', async (kind) => {
  const tryWith = async (url?: string) =>
    fieldsOf(await t.nixie.admin.post('/collectors', { kind, url }));
  const others = await tryWith(BROKER_KINDS[kind].url.example);
  expect(await tryWith(undefined)).toEqual([...others, 'url'].sort());
});

test('so does a change', async () => {
  const { admin } = t.nixie;
  const stored = { slug: t.slug, url: t.receiver.url };
  bodyOf(await admin.post('/alert-channels', { ...stored, kind: 'slack' }));
  const broker = { kind: 'rabbitmq', url: 'amqp://broker.invalid', queue: 'dead', paused: true };
  bodyOf(await admin.post('/collectors', { ...stored, ...broker }));
  for (const list of ['destinations', 'collectors', 'alert-channels']) {
    const reply = await admin.patch(`/${list}/${t.slug}`, { url: 'x', team: '' });
    expect(fieldsOf(reply), list).toEqual(['team', 'url']);
  }
});
