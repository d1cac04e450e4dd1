import { expect } from 'vitest';
import type { Caller } from './client';
import { bodyOf, createDriver, until } from './driver';
import { inEverySpelling, SPELLINGS, type Markers } from './markers';
import type { Receiver } from './receiver';
import { makeWebhook, sendWebhook } from './senders';

export interface Scene {
  markers: Markers;
  receiver: Receiver;
  admin: Caller;
  operator: Caller;
  owner: Caller;
  /** Reveals. What they are answered may hold hidden values, and what others are may not. */
  revealer: Caller;
}

const whsec = (secret: string) => `whsec_${Buffer.from(secret).toString('base64')}`;

function listStrings(value: unknown): string[] {
  if (typeof value === 'string') return value.startsWith('Zq') ? [value] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap((entry) => entry.flatMap(listStrings));
}

/** Refuses everything but alerts, and repeats the request's values and credentials as it does. */
function echoEverything({ receiver }: Scene, known: string[]) {
  let replies = 0;
  receiver.respond(({ path, headers, body }) => {
    if (path.startsWith('/alerts')) return { status: 200 };
    const values = body[0] === 0x7b ? listStrings(JSON.parse(body.toString())) : [body.toString()];
    const spell = SPELLINGS[replies++ % SPELLINGS.length];
    const query = path.includes('?') ? [path.split('=')[1], ...known] : [];
    const credentials = [headers.authorization, headers['x-api-key'], ...query].filter(Boolean);
    const quoted = [...values, ...credentials].map((value) => spell(String(value)));
    return { status: 422, body: `refused ${quoted.join(' | ')}` };
  });
}

async function configure(scene: Scene) {
  const { markers, receiver, admin } = scene;
  const add = async (path: string, body: object) => bodyOf(await admin.post(path, body));
  const signing = whsec(markers.secret('signing'));
  const bearer = `Bearer ${markers.secret('bearer')}`;
  const basic = `Basic ${Buffer.from(`nixie:${markers.secret('basic')}`).toString('base64')}`;
  const shared = {
    url: `${receiver.url}/events?key=${markers.query('query')}`,
    signing: { scheme: 'standard', secret: signing },
    headers: { authorization: bearer, 'x-api-key': markers.secret('apikey') },
    maxRatePerSecond: null,
  };
  await add('/destinations', {
    ...shared,
    slug: 'ledger',
    sensitivity: 'financial',
    visiblePaths: ['/id', '/city'],
    amount: { path: '/total', unit: 'major', currency: 'EUR' },
  });
  await add('/destinations', {
    ...shared,
    slug: 'mailer',
    sensitivity: 'customer_facing',
    maskPaths: ['/to', '/cards'],
    schema: { properties: { to: { const: 1 }, cards: { additionalProperties: false } } },
  });
  await add('/destinations', {
    ...shared,
    slug: 'shop',
    sensitivityRules: [{ type: 'order.*', sensitivity: 'financial' }],
  });
  bodyOf(await admin.patch('/destinations/shop', { headers: { authorization: basic } }));
  echoEverything(scene, [signing]);

  const senders = { stripe: markers.secret('endpoint'), bearer: markers.secret('sender') };
  const endpoints = [];
  for (const [scheme, secret] of Object.entries(senders)) {
    const endpoint = { slug: scheme, scheme, secrets: [secret], destinations: ['shop', 'ledger'] };
    endpoints.push({ scheme, secret, url: (await add('/endpoints', endpoint)).url });
  }
  await add('/endpoints/stripe/secrets', { secret: markers.secret('rotated') });

  // Each of these is pointed at the receiver, which is no broker or mail server and says so.
  const { host, hostname, port } = new URL(receiver.url);
  const collectors = [
    { kind: 'rabbitmq', url: `amqp://nixie:${markers.secret('amqp')}@${host}` },
    { kind: 'bullmq', url: `redis://:${markers.secret('redis')}@${host}` },
    {
      kind: 'sqs',
      url: receiver.url,
      options: { region: 'eu-west-1' },
      credentials: { accessKeyId: markers.secret('keyid'), secretAccessKey: markers.secret('aws') },
    },
  ];
  for (const collector of collectors) {
    await add('/collectors', { ...collector, slug: collector.kind, queue: 'dead', paused: true });
  }
  const channels = [
    { kind: 'slack', url: `${receiver.url}/alerts/${markers.secret('slack')}` },
    { kind: 'webhook', url: `${receiver.url}/alerts`, secret: whsec(markers.secret('channel')) },
    {
      ...{ kind: 'email', host: hostname, port: Number(port), disabled: true },
      ...{ username: 'nixie', password: markers.secret('smtp') },
      ...{ from: 'nixie@example.com', to: ['team@example.com'] },
    },
  ];
  for (const channel of channels) await add('/alert-channels', { ...channel, slug: channel.kind });

  const tests = [
    '/destinations/ledger',
    '/destinations/shop',
    '/collectors/rabbitmq',
    '/collectors/sqs',
    '/alert-channels/slack',
  ];
  for (const path of tests) await add(`${path}/test`, {});
  return { endpoints, quotedSecrets: [bearer, signing] };
}

async function receive(scene: Scene, endpoints) {
  const { markers, admin } = scene;
  const data = { card: markers.hidden('received') };
  const cookie = `session=${markers.secret('cookie')}`;
  const forged = markers.secret('forged');
  for (const { scheme, secret, url } of endpoints) {
    const { headers, body } = makeWebhook(scheme, scheme, { secret, data });
    expect((await sendWebhook(url, { body, headers: { ...headers, cookie } })).status).toBe(202);
    const refused = makeWebhook(scheme, 'forged', { secret: forged, data });
    expect((await sendWebhook(`${url}?access_token=${forged}`, refused)).status).toBe(401);
  }
  await until(async () => expect(bodyOf(await admin.get('/dead-letters')).items).toHaveLength(4));
  return data.card;
}

/** Plants markers in every secret and hidden field, and takes the items through an operator's day. */
export async function workMarkedStore(scene: Scene) {
  const { markers, admin, operator, owner, revealer } = scene;
  const post = async (who: Caller, path: string, body?: unknown) =>
    bodyOf(await who.post(path, body));
  const { endpoints, quotedSecrets } = await configure(scene);
  const card = await receive(scene, endpoints);

  const token = `Bearer ${markers.secret('captured')}`;
  const report = (destination: string, id: string, body: unknown, values = listStrings(body)) => ({
    destination,
    event: {
      source: 'shop',
      id,
      body,
      headers: { authorization: token, 'x-reference': values[0] },
    },
    failure: {
      status: 422,
      message: inEverySpelling([
        ...values,
        token,
        ...(destination === 'nowhere' ? [] : quotedSecrets),
      ]),
    },
  });
  const iban = markers.hidden('iban');
  const total = '7351902468.13';
  markers.watch('hidden', 'total', '7351902468');
  markers.watch('hidden', 'sum', '7,351,902,468');
  const form = 'ZqformX4821';
  markers.watch('hidden', 'form', 'ZqformX');
  const mail = { to: markers.hidden('to'), cards: { [markers.hidden('key')]: true }, city: 'Lyon' };
  const driver = createDriver(operator, 'ledger');
  const [refund, letter] = await driver.report(
    report('ledger', 'refund', { id: 'refund', iban, total, city: 'Porto' }, [iban, total]),
    report('mailer', 'letter', mail),
    report('mailer', 'form', `pin=${form}`, [form]),
    report('nowhere', 'stray', { value: markers.hidden('stray') }),
    report('ledger', 'refund', { iban: markers.hidden('conflict') }),
  );
  const { id: importId } = await post(operator, '/imports', { fileName: 'sample.jsonl' });
  const imported = [report('ledger', 'imported', { iban: markers.hidden('imported') })];
  await post(operator, '/imports/preview', imported);
  await post(operator, `/imports/${importId}/reports`, imported);

  const reason = `The ticket names ${iban}`;
  const item = `/dead-letters/${refund}`;
  const corrected = markers.hidden('corrected');
  const patch = [{ op: 'add', path: '/payee', value: corrected }];
  await post(operator, `${item}/notes`, { text: reason });
  await post(operator, `/groups/${(await driver.item(refund)).groupId}/notes`, { text: reason });
  await post(operator, `${item}/check`, { baseRevision: 0, patch });
  await post(operator, `${item}/revisions`, {
    baseRevision: 0,
    patch,
    reason: `${reason}, not ${corrected}`,
  });
  await post(operator, `${item}/undo`, { baseRevision: 1, reason });
  for (const step of [
    { op: 'test', path: '/iban', value: iban },
    { op: 'move', from: '/iban', path: '/city' },
  ]) {
    const edit = { baseRevision: 2, patch: [step], reason };
    expect((await operator.post(`${item}/revisions`, edit)).status).toBe(403);
  }

  const steps = [
    { op: 'add', path: '/to', value: markers.hidden('bulk') },
    { op: 'add', path: '/city', value: 'Nice' },
  ];
  const correction = await driver.submit('correct', { q: 'destination:mailer', patch: steps });
  await driver.reaches(correction, { status: 'finished' });
  const { groupId } = await driver.item(letter);
  bodyOf(await operator.put(`/groups/${groupId}/correction`, { batchId: correction.id }));

  const rule = { slug: 'routine', destination: 'mailer', action: 'replay', enabled: false };
  await post(operator, '/rules', {
    ...rule,
    q: `group:${groupId}`,
    patchFrom: correction.id,
    reason: `For ${mail.to}`,
  });

  const [{ key }] = bodyOf(await admin.get('/events')).items;
  await post(operator, `/events/${key}/destinations/shop/redeliver`, { reason: `About ${card}` });
  for (const [slug, said] of [
    ['ledger', reason],
    ['mailer', `For ${mail.to}`],
    ['shop', card],
  ]) {
    const draft = await driver.draft('replay', { q: `destination:${slug}` });
    const { id, planHash } = await driver.command(draft, 'submit', { reason: said });
    await post(owner, `/batches/${id}/approve`, { planHash, reason: said });
    await driver.reaches(draft, { status: 'finished' });
  }
  await post(admin, '/confirmations', {
    destination: 'ledger',
    event: { source: 'shop', id: 'refund' },
    outcome: 'failed',
    message: inEverySpelling([iban, ...quotedSecrets]),
    reference: iban,
  });
  const rejected = await driver.submit('discard', { ids: [refund] });
  await post(owner, `/batches/${rejected.id}/reject`, { reason });
  await driver.submit('resolve', { ids: [refund] });
  await post(operator, '/dead-letters/export', { ids: [refund, letter], format: 'csv' });

  await post(admin, `${item}/legal-hold`, { reason });

  await post(revealer, `${item}/reveal`, { reason });
  await post(revealer, `${item}/notes`, { text: reason });
  await post(revealer, `/events/${key}/reveal`, { reason: `About ${card}` });
  return { refund, key };
}
