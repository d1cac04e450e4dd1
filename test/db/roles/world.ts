import { eq } from 'drizzle-orm';
import { deliveries, NOW, routings } from '@/db/schema';
import { signInWithSso } from '@/server/services/identity/sso/sign-in';
import { freePort } from '@/test/support/free-port';
import { endpointFor, sendEvent } from '@/test/support/ledger';
import { startNixie } from '@/test/support/nixie';
import { startReceiver } from '@/test/support/receiver';
import { stepBatches } from '@/test/support/steps';
import { bodyOf, createDriver } from '../../support/driver';
import { createCallers } from './callers';

/** In the name of everything that the team owns, and in every payload. */
export const OURS = 'ours-marker';
export const PAYLOAD = 'payload-marker';
const BODY = { note: PAYLOAD, card: '4242' };
export const PATCH = [{ op: 'add', path: '/fixed', value: PAYLOAD }];

/** One team's objects. With no worker, each stays as it was made. Every function makes a new one. */
export async function createWorld() {
  const nixie = await startNixie();
  const receiver = await startReceiver();
  const { admin, ctx } = nixie;
  const post = async (path: string, body?: unknown) => bodyOf(await admin.post(path, body));
  const team = 'payments';
  const slug = `${OURS}-ledger`;
  const driver = createDriver(await nixie.person('operator', team), slug);
  const approver = await nixie.person('owner', team);
  await post('/teams', { slug: 'shipping', name: 'Shipping' });
  const closedPort = await freePort();
  let count = 0;
  const name = () => `${OURS}-${(count += 1)}`;

  let causes = 0;
  const w = {
    nixie,
    driver,
    post,
    name,
    team,
    slug,
    callers: {},
    newDestination: (rest = {}) => ({
      slug: name(),
      kind: 'http',
      url: receiver.url,
      team,
      ...rest,
    }),
    destination: async (rest = {}) => (await post('/destinations', w.newDestination(rest))).slug,
    newEndpoint: () => ({ ...endpointFor(slug), slug: name() }),
    endpoint: async () => (await post('/endpoints', w.newEndpoint())).slug,
    newChannel: () => ({ slug: name(), kind: 'slack', url: receiver.url, team }),
    channel: async () => (await post('/alert-channels', w.newChannel())).slug,
    newTraceLink: () => ({ slug: name(), url: 'https://traces.example.com/{traceId}', team }),
    traceLink: async () => (await post('/trace-links', w.newTraceLink())).slug,
    newCollector: () => ({
      slug: name(),
      kind: 'rabbitmq',
      url: `amqp://127.0.0.1:${closedPort}`,
      queue: name(),
      team,
    }),
    collector: async (rest = {}) =>
      (await post('/collectors', { ...w.newCollector(), ...rest })).slug,
    newRule: () => ({
      slug: name(),
      destination: slug,
      q: 'status:429',
      action: 'replay',
      reason: OURS,
      patch: PATCH,
    }),
    rule: async (rest = {}) => (await post('/rules', { ...w.newRule(), ...rest })).slug,
    newPerson: () => ({ email: `${name()}@example.com`, name: 'Sample Person', roles: [] }),
    person: async () => (await post('/users', w.newPerson())).id,

    /** Makes something, and acts on it as the admin. */
    async after(made: Promise<string>, path: string, body: unknown = {}) {
      await post(path.replace('*', await made), body);
      return made;
    },
    report: () => driver.failure(name(), { body: BODY }),
    item: async () => (await driver.report(w.report()))[0],
    group: async () => (await driver.item(await w.item())).groupId,
    /** One of its own, whose items are of two types. */
    async groupApart() {
      const message = `cause ${'.'.repeat((causes += 1))}`;
      const reports = ['a', 'b'].map((type) => driver.failure(name(), { type }, { message }));
      return (await driver.item((await driver.report(...reports))[0])).groupId;
    },
    async mergedGroups() {
      const [id, groupId] = [await w.groupApart(), await w.groupApart()];
      await post(`/groups/${id}/merges`, { groupId });
      return [id, groupId];
    },
    async closed() {
      const confirmation = { ...(await w.attempted()), outcome: 'processed' };
      return (await post('/confirmations', confirmation)).deadLetterId;
    },
    async attempted() {
      const report = w.report();
      await driver.report(report);
      return { destination: slug, event: { source: 'shop', id: report.event.id } };
    },
    draft: async () => (await driver.draft('replay', { ids: [await w.item()] })).id,
    submitted: async () => driver.command({ id: await w.draft() }, 'submit'),
    async running() {
      const { id, planHash } = await w.submitted();
      return bodyOf(await approver.post(`/batches/${id}/approve`, { planHash })).id;
    },
    async corrected() {
      const { id } = await driver.submit('correct', {
        ids: [await w.item()],
        patch: PATCH,
        reason: OURS,
      });
      while (await stepBatches(ctx));
      return id;
    },
    async groupWithSteps() {
      const id = await w.group();
      bodyOf(await admin.put(`/groups/${id}/correction`, { batchId: await w.corrected() }));
      return id;
    },
    async event() {
      const id = name();
      await sendEvent(nixie.url, slug, id, BODY);
      return bodyOf(await admin.get(`/events?id=${id}`)).items[0].key;
    },
    async retrying() {
      const key = await w.event();
      await ctx.db
        .update(deliveries)
        .set({ state: 'retrying', dueAt: NOW })
        .where(eq(deliveries.eventKey, key));
      return key;
    },
    async delivered() {
      const key = await w.event();
      await ctx.db.delete(deliveries).where(eq(deliveries.eventKey, key));
      await ctx.db
        .update(routings)
        .set({ resolution: 'accepted', endedAt: NOW })
        .where(eq(routings.eventKey, key));
      return key;
    },
    /** Made by the caller where they may, since only its author submits a draft. */
    async draftOf(caller) {
      const request = { action: 'replay', reason: 'A sample reason', ids: [await w.item()] };
      const drafted = await caller.post('/batches', request);
      return drafted.status === 201 ? drafted.body.id : w.draft();
    },
    async placeholder() {
      const destination = name();
      await driver.report({ ...w.report(), destination });
      bodyOf(await admin.patch(`/destinations/${destination}`, { team }));
      return destination;
    },
    async lowered() {
      const destination = await w.destination({ sensitivity: 'financial' });
      await driver.report({ ...w.report(), destination });
      bodyOf(await admin.patch(`/destinations/${destination}`, { sensitivity: 'standard' }));
      return destination;
    },
    async linkedPerson() {
      const { email } = await post('/users', w.newPerson());
      const sso = { issuer: 'https://id.example.com', groupsClaim: 'groups', rules: null };
      const claims = { iss: sso.issuer, sub: email, email, email_verified: true };
      return (await signInWithSso({ ...ctx, sso }, claims, '127.0.0.1')).session.userId;
    },
    close: () => Promise.all([nixie.close(), receiver.close()]),
  };

  await w.destination({ slug, sensitivity: 'customer_facing', maskPaths: ['/card'] });
  await w.destination({ slug: 'parcels', team: 'shipping' });
  await post('/endpoints', endpointFor(slug));
  w.callers = await createCallers(nixie, { here: slug, elsewhere: 'parcels' });
  // So that no list is empty, which would hide what it gives away.
  await Promise.all([w.submitted(), w.event(), w.collector(), w.channel(), w.traceLink()]);
  await post('/views', { name: name(), q: 'state:open', team });
  return w;
}

export type World = Awaited<ReturnType<typeof createWorld>>;
