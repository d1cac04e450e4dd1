import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { createCaller } from '../support/client';
import { runAtTerminal, runCommand } from '../support/command';
import { bodyOf } from '../support/driver';
import { freePort } from '../support/free-port';
import { idsSent, useIncident } from '../support/incident';
import { spawnCommand } from '../support/process';

const incident = useIncident();
const folder = mkdtempSync(join(tmpdir(), 'nixie-cli-'));
afterAll(() => rmSync(folder, { recursive: true }));

function envOf({ token }) {
  return { NIXIE_URL: incident.nixie.url, NIXIE_TOKEN: token };
}

function as(who, ...args: string[]) {
  return runCommand(args, { env: envOf(who) });
}

async function readJson(who, ...args: string[]) {
  const { out, err } = await as(who, ...args, '--json');
  expect(out, err).not.toBe('');
  return JSON.parse(out);
}

test('an incident is handled from the command line alone', async () => {
  const { operator, owner, receiver, slug, driver, nixie } = incident;
  await incident.configure({ sensitivity: 'customer_facing', retry: { maxAttempts: 1 } });
  const invalid = { status: 422, message: 'amount_minor is required' };
  await driver.reportMany(12, 'outage-');
  await driver.report(
    driver.failure('stale', { type: 'code.sent' }, { status: 401 }),
    driver.failure(
      'odd',
      { body: '{"id":"odd","ledger":9007199254740993,"amount":"19.99"}' },
      invalid,
    ),
  );

  const triage = await as(operator, 'groups', `destination:${slug}`);
  expect(triage.out).toMatch(/^\d+ +12 +0 +destination-\d+ .+Replay when it recovers$/m);
  const { items: groups } = await readJson(operator, 'groups', `destination:${slug}`);
  const group = (category) => `group:${groups.find((one) => one.category === category).id}`;
  const [odd] = (await readJson(operator, 'list', group('invalid_contract'))).items;
  const shown = await as(operator, 'show', odd.id);
  expect(shown.out).toContain('"ledger": 9007199254740993');
  expect(shown.out).toMatch(/Error +amount_minor is required/);

  const steps = join(folder, 'steps.json');
  writeFileSync(steps, '\uFEFF[{"op":"add","path":"/amount_minor","value":1999.0}]\r\n');
  const correct = ['correct', group('invalid_contract'), '--patch', steps, '--reason', 'In cents'];
  const corrected = await as(operator, ...correct, '--yes');
  expect(corrected).toMatchObject({ code: 0, out: expect.stringContaining('1 applied') });

  const ask = ['replay', `destination:${slug} -type:code.sent`, '--reason', 'It is back'];
  const pace = ['--rate', '200', '--canary', '4', '--no-ramp'];
  const asked = await as(operator, ...ask, ...pace, '--yes', '--json');
  expect(asked.code).toBe(7);
  const [{ id, ...batch }] = JSON.parse(asked.out).items;
  expect(batch).toMatchObject({ total: 13, pace: { ratePerSecond: 200, canary: 4, ramp: false } });
  expect(await as(operator, 'approve', id, '--yes')).toMatchObject({ code: 3 });
  expect((await readJson(owner, 'approve')).items).toMatchObject([{ id }]);
  expect(await as(owner, 'approve', id, '--yes', '--plan-hash', 'other')).toMatchObject({
    code: 5,
  });
  expect(receiver.requests).toEqual([]);

  receiver.respond(() => ({ status: 503 }));
  const approved = await as(owner, 'approve', id, '--yes');
  expect(approved.out).toContain('+  "amount_minor": 1999.0');
  expect(approved).toMatchObject({ code: 7, out: expect.stringContaining(`${id} is paused`) });

  receiver.respond(() => ({ status: 200 }));
  const resumed = await as(operator, 'batch', 'resume', id, '--rate', '100', '--json');
  const { counts, pace: slower } = JSON.parse(resumed.out);
  expect([resumed.code, counts.accepted + counts.failed, slower.ratePerSecond]).toEqual([
    8, 13, 100,
  ]);
  const failed = await readJson(operator, 'batch', 'items', id, '--outcome', 'failed');
  expect(failed.items).toHaveLength(counts.failed);

  const again = ['replay', `batch:${id}`, 'outcome:failed', '--reason', 'Again', '--yes'];
  const [rest] = (await readJson(operator, ...again, '--no-ramp')).items;
  expect(await as(owner, 'approve', rest.id, '--yes')).toMatchObject({ code: 0 });
  expect(receiver.requests.map(({ body }) => String(body))).toContain(
    '{"id":"odd","ledger":9007199254740993,"amount":"19.99","amount_minor":1999.0}',
  );

  const discard = ['discard', group('authentication'), '--reason', 'Too old', '--yes'];
  const [discarding] = (await readJson(operator, ...discard)).items;
  expect(await as(owner, 'approve', discarding.id, '--yes')).toMatchObject({ code: 0 });
  expect(await as(operator, 'list', `destination:${slug} state:open`)).toMatchObject({
    code: 0,
    out: '',
    err: 'No dead letter matches.\n',
  });
  expect(idsSent(receiver)).not.toContain('stale');
  const restore = ['restore', `batch:${discarding.id}`, '--reason', 'A mistake', '--yes'];
  expect(await as(operator, ...restore)).toMatchObject({ code: 0 });

  const exported = await as(operator, 'export', `destination:${slug} state:open`);
  expect(JSON.parse(exported.out.split('\n')[0]).event.id).toBe('stale');
  const auditor = await nixie.person('auditor');
  const history = await as(auditor, 'audit', '--destination', slug, '--after', '24h');
  expect(history.out).toContain(`approved the replay of 13 dead letters at ${slug}`);
  expect((await as(auditor, 'audit', '--before', '24h')).err).toBe('No record matches.\n');
  expect((await as(operator, 'show', odd.id)).out).not.toContain('Next step');
});

test('a stack trace is shown line by line', async () => {
  const { operator, driver } = incident;
  const message = "KeyError: key not found\n\tfrom app/jobs/order_job.rb:4:in `fetch'";
  const [id] = await driver.report(driver.failure('traced', {}, { message }));
  expect((await as(operator, 'show', id)).out).toContain(
    "\nError\n  > KeyError: key not found\n  >   from app/jobs/order_job.rb:4:in `fetch'\n",
  );
});

test('nothing is done without consent, and a dry run can be submitted as it was shown', async () => {
  const { operator, receiver, slug, driver } = incident;
  await driver.reportMany(2);
  await driver.report(driver.failure('doubtful', {}, { category: 'outcome_unknown' }));
  const replay = ['replay', `destination:${slug}`, '--reason', 'It is back', '--no-ramp'];
  const unasked = await as(operator, ...replay);
  expect(unasked.out).toMatch(/batch:\d+\/unknown_outcome/);
  expect(unasked).toMatchObject({ code: 2, err: expect.stringContaining('add --yes') });
  const narrowed = [...replay, '--leave-out', 'unknown_outcome'];
  const [draft] = (await readJson(operator, ...narrowed, '--dry-run', '--yes')).items;
  expect(await driver.list('state:open')).toHaveLength(3);

  await driver.reportMany(1, 'late');
  expect(await as(operator, 'batch', 'submit', draft.id, '--yes')).toMatchObject({ code: 0 });
  expect(idsSent(receiver).sort()).toEqual(['e0', 'e1']);
});

test.runIf(process.platform === 'linux')('at a terminal it asks, and draws a bar', async () => {
  const { operator, receiver, slug, driver } = incident;
  await driver.reportMany(3);
  const replay = ['replay', `destination:${slug}`, '--reason', 'It is back', '--no-ramp'];
  const answer = (keys) => runAtTerminal(replay, [['Go ahead', keys]], { env: envOf(operator) });
  // Enter alone takes the default, which is no.
  expect(await answer('\r')).toMatchObject({ code: 5 });
  expect(receiver.requests).toEqual([]);
  const { code, screen } = await answer('y');
  expect(screen).toMatch(/█+ 100% +3 accepted/);
  expect(code).toBe(0);
});

test('a request names its worth and whether anyone can approve it, and is not voided unasked', async () => {
  const { operator, owner, driver, slug } = incident;
  const amount = { path: '/total', unit: 'major', currency: 'EUR' };
  await incident.configure({ sensitivity: 'customer_facing', amount });
  await driver.report(...[20, -5].map((total) => driver.failure(`e${total}`, { body: { total } })));
  const replay = ['replay', `destination:${slug}`, '--reason', 'It is back', '--yes'];
  const { out, err } = await as(owner, ...replay);
  expect(out).toContain(`replay 2 items worth EUR 15.00 to ${slug}`);
  expect(out).toMatch(/Impact +EUR 15\.00 in 2 items, 1 of them negative/);
  const [, id] = /^Batch (\d+)/.exec(out);
  expect(err).toBe(`${(await driver.batch(id)).approval.blocked}\n`);

  const faster = await Promise.all([
    as(operator, 'batch', 'rate', id, '90'),
    as(operator, 'batch', 'resume', id, '--rate', '90'),
    as(operator, 'batch', '--json', 'rate', id, '5'),
  ]);
  expect(faster.map(({ code }) => code)).toEqual([2, 5, 2]);
  const untouched = { status: 'awaiting_approval', pace: { ratePerSecond: 25 } };
  expect(await driver.batch(id)).toMatchObject(untouched);
  expect((await as(operator, 'batch', 'rate', id, '90', '--yes')).out).toContain('is voided');
});

test('a corrected item is previewed though its original is gone', async () => {
  const { operator, driver, nixie } = incident;
  const [id] = await driver.report(driver.failure('e', { body: '{"a":1}' }));
  const edit = { baseRevision: 0, reason: 'Mended', body: '{"a":2}' };
  bodyOf(await operator.post(`/dead-letters/${id}/revisions`, edit));
  await driver.submit('resolve', { ids: [id] });
  bodyOf(await nixie.admin.post(`/dead-letters/${id}/erase`, { reason: 'Case 7' }));
  await driver.report(driver.failure('e', { body: edit.body }));
  const shown = await as(operator, 'replay', '--id', id, '--reason', 'Again', '--dry-run');
  expect(shown).toMatchObject({ code: 0, out: expect.stringContaining('cannot be compared') });
});

test('a command whose output is closed does not claim success', async () => {
  const child = spawnCommand({ args: ['list', '--json'], env: envOf(incident.operator) });
  child.stdout.destroy();
  expect(await once(child, 'exit')).toEqual([141, null]);
});

test('an empty list says what the role could not search', async () => {
  const { nixie, driver } = incident;
  await driver.reportMany(1);
  const { err } = await as(await nixie.person('viewer', 'default'), 'list', 'body.id:e0');
  expect(err).toContain('Bodies and headers were not searched');
});

test('a selection over two destinations becomes a batch for each', async () => {
  const { operator, driver, slug } = incident;
  const here = driver.failure('both', { type: 'split' });
  await driver.report(here);
  await incident.nixie.admin.post('/dead-letters', { ...here, destination: 'elsewhere' });
  const { items } = await readJson(operator, 'discard', 'type:split', '--reason', 'Old', '--yes');
  expect(items).toMatchObject(
    [slug, 'elsewhere'].map((destination) => ({ destination, counts: { applied: 1 } })),
  );
});

test('stored text cannot steer the terminal, and a body comes out byte for byte', async () => {
  const { operator, driver } = incident;
  const bytes = Buffer.from([0x1f, 0x8b, 0x00, 0xff, 0x1b, 0x0d, 0x0a]);
  const message = 'down\u001b]0;title\u0007\u009b2J\nState  resolved';
  const event = { body: undefined, bodyBase64: bytes.toString('base64') };
  const [id] = await driver.report(driver.failure('e', event, { message }));
  const { out } = await as(operator, 'show', id);
  expect(out).not.toMatch(/(?!\n)\p{Cc}|^ *State +resolved/mu);
  expect(out).toContain('down\\u001b]0;title');
  expect((await as(operator, 'show', id, '--body')).bytes).toEqual(bytes);
});

test('each kind of failure has its own exit status, and a line that names it', async () => {
  const { operator, nixie } = incident;
  const nowhere = { NIXIE_URL: `http://127.0.0.1:${await freePort()}`, NIXIE_TOKEN: 'any' };
  const results = await Promise.all([
    as(operator, 'replay', 'state:open'),
    as(operator, 'discard', 'stat:open', '--reason', 'A slip', '--yes'),
    as(await nixie.person('viewer'), 'discard', 'state:open', '--reason', 'Not mine', '--yes'),
    as(operator, 'show', '999999'),
    runCommand(['list'], { env: nowhere }),
  ]);
  expect(results.map(({ code, err }) => [code, err.split('\n')[0]])).toEqual([
    [2, expect.stringContaining('--reason')],
    [2, expect.stringContaining('stat')],
    [3, expect.stringContaining('operator role')],
    [4, 'nixie: There is no such dead letter.'],
    [6, `nixie: Cannot reach ${nowhere.NIXIE_URL} (ECONNREFUSED).`],
  ]);
});

test('login keeps a private token for one server, and logout revokes it', async () => {
  const { nixie, receiver } = incident;
  const person = { email: 'cli@example.com', password: 'a sample password' };
  const roles = [{ role: 'operator' }];
  bodyOf(await nixie.admin.post('/users', { ...person, name: 'Sample Operator', roles }));
  const env = { HOME: folder, XDG_CONFIG_HOME: folder };
  const login = (input) =>
    runCommand(['login', nixie.url, '--email', person.email], { env, input });

  expect(await login('wrong\n')).toMatchObject({ code: 3 });
  const { out, err } = await login(`${person.password}\r\n`);
  expect(out).toContain('as Sample Operator (operator in all teams)');
  const file = /is in (.+)\.\n/.exec(err)[1];
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const { token } = JSON.parse(readFileSync(file, 'utf8'));
  expect(await runCommand(['batch'], { env })).toMatchObject({ code: 0 });

  const other = await runCommand(['batch'], { env: { ...env, NIXIE_URL: receiver.url } });
  expect([other.code, receiver.requests]).toEqual([3, []]);
  expect(await runCommand(['logout'], { env })).toMatchObject({ code: 0 });
  expect((await createCaller(nixie.url, token).get('/me')).status).toBe(401);
});

test('apply shows the difference first, hides secrets, and changes nothing the second time', async () => {
  const { admin } = incident.nixie;
  const secrets = {
    BILLING_TOKEN: 'marker: #1 ${OTHER}',
    STRIPE_SECRET: 'whsec_marker',
    RABBITMQ_URL: `amqp://sample:marker@127.0.0.1:${await freePort()}`,
    TEAMS_WEBHOOK_URL: `${incident.receiver.url}/marker`,
  };
  const apply = (file, flag, env = {}) =>
    runCommand(['apply', file, flag], { env: { ...envOf(admin), ...secrets, ...env } });
  const example = 'examples/nixie.yaml';

  expect(await apply(example, '--yes', { STRIPE_SECRET: '' })).toMatchObject({
    code: 2,
    err: `nixie: ${example}:20: STRIPE_SECRET is empty.\n`,
  });
  const preview = await apply(example, '--dry-run');
  expect(preview.out).toContain('+ destination billing');
  expect(preview.out).toContain('7 changes would be made');
  expect(preview.out).toMatch(
    /! Collecting removes messages.*\n +Sample: No sample was taken\n +! .*refused/i,
  );
  expect(preview.out).not.toContain('marker');
  expect((await admin.get('/destinations/billing')).status).toBe(404);

  expect((await apply(example, '--yes')).out).toContain('Made 7 changes');
  expect((await apply(example, '--yes')).out).toContain('matches the file (7 entries)');
  expect((await apply(example, '--check')).code).toBe(0);

  const edited = join(folder, 'nixie.yaml');
  const text = readFileSync(example, 'utf8');
  writeFileSync(
    edited,
    `\uFEFF${text.replace('Second: 50', 'Second: ${RATE}').replaceAll('\n', '\r\n')}`,
  );
  expect(await apply(edited, '--check', { RATE: '1,000' })).toMatchObject({
    code: 2,
    err: expect.stringMatching(/:11: destinations\[0].maxRatePerSecond: .*no commas.*RATE/),
  });
  expect((await apply(edited, '--check', { RATE: '5' })).code).toBe(9);
  expect((await apply(edited, '--yes', { RATE: '5', BILLING_TOKEN: '123' })).out).toContain(
    '~ destination billing\n    maxRatePerSecond: 50 → 5\n    headers.authorization: a new secret value\n',
  );
  writeFileSync(edited, text.replace('maskPaths', 'maskedPaths').replaceAll('\n', '\r'));
  expect((await apply(edited, '--yes')).err).toContain(`${edited}:12: destinations[0].maskedPaths`);
});

test('apply prints no path from the environment, and --check finds a header added by hand', async () => {
  const { nixie, receiver } = incident;
  const file = join(folder, 'drift.yaml');
  const write = (query: string) =>
    writeFileSync(
      file,
      `destinations:
  - { slug: drift, url: "${receiver.url}/in?key=${query}", headers: { X-Key: a } }
alertChannels:
  - { slug: drift, kind: webhook, url: "${receiver.url}/wh/\${KEY}", secret: whsec_c2FtcGxlc2FtcGxl }
  - { slug: relay, kind: pagerduty, url: "${receiver.url}/pd/\${KEY}", routingKey: ${'a'.repeat(32)} }`,
    );
  const apply = (KEY: string, ...flags: string[]) =>
    runCommand(['apply', file, ...flags], { env: { ...envOf(nixie.admin), KEY } });
  write('marker1');
  const made = await apply('marker1', '--yes');
  expect(made.out).toContain(`url: "${receiver.url}/…"`);

  bodyOf(await nixie.admin.patch('/destinations/drift', { headers: { 'x-extra': 'marker' } }));
  const drift = await apply('marker1', '--check');
  expect(drift).toMatchObject({
    code: 9,
    out: expect.stringContaining('? destination drift\n    headers.x-extra: on the server'),
  });

  write('marker2');
  const changed = await apply('marker2', '--yes', '--json');
  expect(changed.err.match(/url: a change in a part that is not shown/g)).toHaveLength(2);
  expect(changed.err).toContain('~ alert channel drift\n    url: a new secret value');
  expect(JSON.stringify([made, drift, changed])).not.toContain('marker');
});

test('a rule is looked back with, added, approved and stopped, and a replay takes the first few', async () => {
  const { operator, owner, nixie, slug, driver, receiver } = incident;
  await driver.reportMany(3);
  const first = await as(
    operator,
    'replay',
    `destination:${slug}`,
    '--first',
    '1',
    '--reason',
    'A try',
    '--yes',
  );
  expect([first.code, idsSent(receiver)], first.err).toEqual([0, ['e0']]);

  await incident.configure({ sensitivity: 'customer_facing' });
  const add = [
    'rules',
    'add',
    'routine',
    'status:503',
    '--destination',
    slug,
    '--reason',
    'It passes',
  ];
  const dry = await as(operator, ...add, '--after', '0s', '--dry-run');
  expect(dry.out).toContain('it would have replayed 3 of the 3 that matched');
  expect((await as(operator, ...add, '--yes')).code).toBe(7);
  expect((await as(operator, 'rules', 'change', 'routine', '--after', '0s', '--yes')).out).toMatch(
    /When +At once/,
  );
  expect((await as(owner, 'rules', 'approve', 'routine', '--yes')).out).toMatch(/Status +Active/);
  await receiver.waitFor(3);
  expect((await as(nixie.admin, 'rules', 'stop')).code).toBe(0);
  const listed = await as(operator, 'rules');
  expect(listed.out).toMatch(/^routine +waiting +destination-\d+ +replay +2 +1,000/m);
  expect((await as(operator, 'rules', 'remove', 'routine', '--yes')).code).toBe(0);
});
