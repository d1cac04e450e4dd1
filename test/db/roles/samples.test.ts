import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { toCurl } from '@/components/reference/curl';
import { listOperations } from '@/components/reference/search';
import { listRoutes } from '@/server/api/table';
import { signInClient } from '@/test/support/client';
import { bodyOf } from '../../support/driver';
import { EXPECTED, type Request } from './expected';
import { createWorld, type World } from './world';

/* The reference's commands, run by a shell as they are shown. */

let w: World;
let operations;

/** `values` fills each `<name>`. */
async function run(name: string, token: string, values = {}) {
  const operation = operations.find(({ operationId }) => operationId === name);
  const command = toCurl(w.nixie.url, operation).replace(/<(\w+)>/g, (_, key) => {
    expect(values, name).toHaveProperty(key);
    return values[key];
  });
  const env = { PATH: process.env.PATH, NIXIE_TOKEN: token };
  const { stdout } = await promisify(exec)(`${command} -sw '%{http_code}'`, {
    env,
    maxBuffer: Infinity,
  });
  return { status: Number(stdout.slice(-3)), text: stdout.slice(0, -3) };
}

async function succeed(name: string, values = {}) {
  const { status, text } = await run(name, w.nixie.admin.token, values);
  expect(status, `${name}: ${text}`).toBeLessThan(300);
  return text.startsWith('{') ? JSON.parse(text) : text;
}

beforeAll(async () => {
  w = await createWorld();
  operations = listOperations(bodyOf(await w.nixie.admin.get('/openapi.json')));
  // The samples' destination, at the test's own receiver in place of an example's address.
  await succeed('createDestination');
  bodyOf(await w.nixie.admin.patch('/destinations/billing', { url: w.newDestination().url }));
});
afterAll(() => w.close());

test('the samples take a failure from its report to a running replay', async () => {
  const [{ id }] = (await succeed('reportDeadLetters')).items;
  expect((await succeed('listDeadLetters')).items).toContainEqual(expect.objectContaining({ id }));
  const draft = await succeed('draftBatch');
  expect(draft).toMatchObject({ action: 'replay', status: 'draft', total: 1 });
  await succeed('submitBatch', draft);
  expect(await succeed('getBatch', draft)).toMatchObject({ status: 'running' });
  await succeed('cancelBatch', draft);
});

test('the samples of an endpoint, and of what is outside /api/v1, work', async () => {
  const secret = 'sample-secret';
  const { slug } = await succeed('createEndpoint', { secret });
  await succeed('receiveWebhook', { endpoint: slug, secret });
  for (const name of ['checkHealth', 'checkReady', 'readMetrics', 'describeApi'])
    await succeed(name);
});

test('the sample of changePassword works', async () => {
  const person = { ...w.newPerson(), password: 'a sample password' };
  await w.post('/users', person);
  const { token } = await signInClient(w.nixie.url, person.email, person.password);
  const values = { currentPassword: person.password, newPassword: 'another sample password' };
  expect((await run('changePassword', token, values)).status).toBeLessThan(300);
});

const RUN_ABOVE = ['createDestination', 'createEndpoint', 'draftBatch', 'changePassword'];
const OTHERS = listRoutes({ demo: false }).filter(({ name }) => !RUN_ABOVE.includes(name));

test.for(OTHERS.map((route) => [route.name, route]))(
  'the sample of %s works',
  async ([name, route]) => {
    const [allowed, make = (): Request => ({})] = EXPECTED[route.line];
    const caller = allowed.includes('admin everywhere') ? w.nixie.admin : w.callers[allowed[0]];
    const { at, body, status: refusal } = await make(w, caller);
    const ids = await Promise.all([at].flat());
    const params = (route.path.match(/(?<=:)\w+/g) ?? []).map((key, n) => [key, ids[n]]);
    const values = { ...(body as object), ...Object.fromEntries(params) };
    const { status, text } = await run(name, caller.token, values);
    // Such a route needs a link that the test does not have, and has read the request by the time it says so.
    if (refusal) expect(status, text).toBe(refusal);
    else expect(status, text).toBeLessThan(300);
  },
);
