import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { eq, isNotNull, sql } from 'drizzle-orm';
import { expect, test } from 'vitest';
import { loadSecrets } from '@/cli/secret';
import { secretFiles } from '@/cli/secret-file';
import { destinations } from '@/db/schema';
import { applyCorrections } from '@/server/services/corrections/apply';
import { followRotation, matchSecret, offerSecret } from '@/server/services/store/check-secret';
import { findUnopened, rotateSecret } from '@/server/services/store/rotate-secret';
import { listSealedColumns } from '@/server/services/store/sealed-columns';
import { addPerson, cookieOf, recordsOf } from '../support/access';
import { createCaller } from '../support/client';
import { addEndpoint } from '../support/endpoints';
import { bodyOf, useIncident } from '../support/incident';

const t = useIncident({ worker: false });

/** Gives the server both secrets, as a restart would. */
async function begin() {
  const { ctx } = t.nixie;
  await offerSecret(ctx.db, ctx.secret);
  const keys = { secret: randomUUID(), previous: ctx.secret, ranBy: 'root' };
  Object.assign(ctx, { secret: keys.secret, previous: { secret: keys.previous, retired: false } });
  return keys;
}

async function finish(keys) {
  const rotation = await rotateSecret(t.nixie.ctx.db, keys);
  t.nixie.ctx.previous = undefined;
  return rotation;
}

const unopenedWith = (secret) => findUnopened(t.nixie.ctx.db, { secret });

async function countSealed() {
  let count = 0;
  for (const { table, column } of listSealedColumns().filter(({ transient }) => !transient)) {
    count += await t.nixie.ctx.db.$count(table, isNotNull(column));
  }
  return count;
}

test('credentials and tokens outlast a rotation, and the old secret and its sessions do not', async () => {
  const { ctx, admin, url } = t.nixie;
  const cookie = await cookieOf(t.nixie, (await addPerson(t.nixie, 'signed-in')).email);
  const endpoint = await addEndpoint(t, 'standard');
  const channel = { slug: 'chat', kind: 'slack', url: t.receiver.url };
  const addChannel = () => admin.post('/alert-channels', channel, { 'idempotency-key': 'once' });
  bodyOf(await addChannel());
  const keys = await begin();
  await t.configure({ headers: { authorization: 'Bearer sample' } });
  expect(await unopenedWith(keys.previous), 'for a process not yet restarted').toEqual([]);

  const rotation = await rotateSecret(ctx.db, keys);
  expect(rotation).toEqual({ moved: true, resealed: await countSealed(), unopened: [] });
  expect(await followRotation(ctx.db, { secret: keys.previous })).toBe(false);
  expect(await followRotation(ctx.db, ctx)).toBe(true);
  await t.configure({ headers: { 'x-later': 'sample' } });
  expect(await unopenedWith(keys.previous)).toHaveLength(rotation.resealed);
  expect(await finish(keys)).toMatchObject({ moved: false, unopened: [] });

  bodyOf(await admin.post(`/destinations/${t.slug}/test`, {}));
  expect(t.receiver.requests[0].headers.authorization).toBe('Bearer sample');
  expect((await endpoint.send('evt_1')).status).toBe(202);
  expect((await addChannel()).headers.get('idempotent-replayed')).toBe('true');
  bodyOf(await admin.post('/alert-channels/chat/test', {}));
  expect(t.receiver.requests).toHaveLength(2);
  expect((await createCaller(url).get('/me', cookie)).status).toBe(401);
  expect(await recordsOf(t.nixie, 'secret.rotated')).toHaveLength(2);
});

test('a rotation that dies at its last step leaves the store wholly on the old secret', async () => {
  const { db } = t.nixie.ctx;
  await t.configure({ headers: { authorization: 'Bearer sample' } });
  const keys = await begin();
  await db.execute(sql`alter table audit_records add constraint dies check (false) not valid`);
  await expect(rotateSecret(db, keys)).rejects.toThrow();
  await db.execute(sql`alter table audit_records drop constraint dies`);
  expect(await matchSecret(db, { secret: keys.previous })).toBe('current');
  expect(await unopenedWith(keys.previous)).toEqual([]);

  await expect(rotateSecret(db, { ...keys, previous: 'a guess' })).rejects.toThrow('Neither');
  await finish(keys);
  expect(await unopenedWith(keys.secret)).toEqual([]);
});

test('a start finds the generated secret on either side of a killed rotation’s commit', async () => {
  const { dataDir, db } = t.nixie.store;
  const { file, next } = secretFiles(dataDir);
  const keys = await begin();
  writeFileSync(file, `${keys.previous}\n`);
  writeFileSync(next, `${keys.secret}\n`);
  expect(await loadSecrets({ dataDir }, db)).toEqual({ secret: keys.previous });

  await finish(keys);
  expect(await loadSecrets({ dataDir }, db)).toEqual({ secret: keys.secret });
  expect([readFileSync(file, 'utf8'), existsSync(next)]).toEqual([`${keys.secret}\n`, false]);
  await expect(loadSecrets({ dataDir, secret: keys.previous }, db)).rejects.toThrow('not the one');
});

test('steps that were applied before a rotation are not applied again after it', async () => {
  const [id] = await t.desk.report(t.desk.failure('e0', { body: '{"amount":2}' }));
  async function scale() {
    await t.desk.submit('correct', { patch: [{ op: 'scale', path: '/amount', by: 100 }] });
    while (await applyCorrections(t.nixie.ctx));
  }
  await scale();
  await finish(await begin());
  await scale();
  expect((await t.operator.get(`/dead-letters/${id}/body`)).body).toBe('{"amount":200}');
});

test('a damaged value is named, and does not hold up the rest', async () => {
  const damaged = { secrets: Buffer.of(1, 2, 3) };
  await t.nixie.ctx.db.update(destinations).set(damaged).where(eq(destinations.slug, t.slug));
  const keys = await begin();
  expect((await finish(keys)).unopened).toEqual([`destination ${t.slug}`]);
  expect(await unopenedWith(keys.secret)).toEqual([`destination ${t.slug}`]);
});
