import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createCheckedLookup } from '@/server/connectors/http/lookup';
import { createConnector } from '@/server/connectors/sqs/connector';
import { bodyOf } from '../support/driver';
import { startForwardProxy, stubEnvironment, stubNames } from '../support/forward-proxy';
import { useIncident } from '../support/incident';
import { startReceiver } from '../support/receiver';

const t = useIncident({ worker: false });
const ROLE = 'arn:aws:iam::123456789012:role/nixie';
const KEY = { accessKeyId: 'OWN', secretAccessKey: 'sample-secret' };
const HOUR_MS = 3_600_000;

/** Stands in for SQS, STS and both metadata services. Every setting that the SDK reads points at it. */
async function startAws() {
  const server = await startReceiver();
  onTestFinished(() => server.close());
  const aws = { url: server.url, sts: [], signers: [], refusesRole: false };
  const expiry = () => new Date(Date.now() + HOUR_MS).toISOString();
  const json = (body) => ({ status: 200, body: JSON.stringify(body) });
  const issue = (AccessKeyId) =>
    json({ Code: 'Success', AccessKeyId, SecretAccessKey: 's', Token: 't', Expiration: expiry() });

  server.respond(({ path, headers, body }) => {
    const signer = /Credential=(\w+)/.exec(headers.authorization ?? '')?.[1];
    if (headers['x-amz-target']) {
      aws.signers.push(signer);
      return json({ QueueUrl: `${server.url}/1/orders`, MessageId: 'm1' });
    }
    if (path === '/container') return issue('TASK');
    if (path.endsWith('/api/token') || path.endsWith('credentials/'))
      return { status: 200, body: 'node' };
    if (path.endsWith('credentials/node')) return issue('INSTANCE');

    const { Action, ...asked } = Object.fromEntries(new URLSearchParams(body.toString()));
    aws.sts.push({ Action, signer, ...asked });
    if (aws.refusesRole) {
      const error = '<Error><Code>AccessDenied</Code><Message>Not trusted</Message></Error>';
      return { status: 403, body: `<ErrorResponse>${error}</ErrorResponse>` };
    }
    const keys = `<AccessKeyId>STS${aws.sts.length}</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>`;
    const result = `<Credentials>${keys}<Expiration>${expiry()}</Expiration></Credentials>`;
    return {
      status: 200,
      body: `<${Action}Response><${Action}Result>${result}</${Action}Result></${Action}Response>`,
    };
  });
  stubNames();
  stubEnvironment({
    AWS_ENDPOINT_URL_STS: server.url,
    AWS_EC2_METADATA_SERVICE_ENDPOINT: server.url,
  });
  return aws;
}

function connect({ url }, options, credentials = {}) {
  const connector = createConnector({
    url,
    queue: 'dlq',
    options,
    credentials,
    lookup: createCheckedLookup(),
  });
  onTestFinished(() => connector.close());
  const outgoing = {
    destination: { queue: 'orders', timeoutMs: 30_000 },
    event: { source: 'shop', id: 'o1' },
    ...{ revision: 0, headers: [], body: Buffer.from('{}') },
  };
  return () => connector.send(outgoing as never);
}

function writeToken() {
  const folder = mkdtempSync(join(tmpdir(), 'nixie-token-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'token'), 'sample-token');
  return join(folder, 'token');
}

describe('the server’s identity', () => {
  test.for([
    ['STS1', () => ({ AWS_WEB_IDENTITY_TOKEN_FILE: writeToken(), AWS_ROLE_ARN: ROLE })],
    ['TASK', (url) => ({ AWS_CONTAINER_CREDENTIALS_FULL_URI: `${url}/container` })],
    ['INSTANCE', () => ({ AWS_EC2_METADATA_DISABLED: 'false' })],
  ] as const)('signs as %s, and only where it was chosen', async ([signer, environmentFor]) => {
    const aws = await startAws();
    stubEnvironment(environmentFor(aws.url));
    for (const options of [{}, { roleArn: ROLE }]) {
      expect(await connect(aws, options)()).toMatchObject({ category: 'authentication' });
    }
    expect(await connect(aws, { identity: 'server' })()).toMatchObject({ kind: 'accepted' });
    expect(aws.signers).toEqual([signer, signer]);
  });

  test('says so where there is none', async () => {
    expect(await connect(await startAws(), { identity: 'server' })()).toMatchObject({
      category: 'authentication',
      message: expect.stringContaining('The server has no AWS identity'),
    });
  });
});

describe('a role', () => {
  function passMs(ms) {
    vi.setSystemTime(Date.now() + ms);
    onTestFinished(() => void vi.useRealTimers());
  }

  test('is assumed once with its external id, and again before it expires', async () => {
    const aws = await startAws();
    stubEnvironment({ AWS_CONTAINER_CREDENTIALS_FULL_URI: `${aws.url}/container` });
    const send = connect(aws, { identity: 'server', roleArn: ROLE, externalId: 'shop-7' });
    await send();
    await send();
    expect(aws.sts).toMatchObject([
      { Action: 'AssumeRole', signer: 'TASK', RoleArn: ROLE, ExternalId: 'shop-7' },
    ]);
    passMs(HOUR_MS - 30_000);
    await send();
    expect(aws.signers).toEqual(['STS1', 'STS1', 'STS1', 'STS2']);
  });

  test('that is refused on renewal is no unknown outcome', async () => {
    const aws = await startAws();
    const send = connect(aws, { roleArn: ROLE }, KEY);
    await send();
    expect(aws.sts).toMatchObject([{ signer: 'OWN' }]);
    aws.refusesRole = true;
    passMs(2 * HOUR_MS);
    expect(await send()).toMatchObject({
      category: 'authentication',
      message: `The role ${ROLE} could not be assumed: Not trusted`,
    });
  });

  test('is asked for through the proxy, as a web identity is', async () => {
    const [aws, proxy] = [await startAws(), await startForwardProxy()];
    stubEnvironment({
      HTTP_PROXY: proxy.url,
      AWS_ENDPOINT_URL_STS: aws.url.replace('127.0.0.1', 'sts.test'),
      AWS_WEB_IDENTITY_TOKEN_FILE: writeToken(),
      AWS_ROLE_ARN: ROLE,
    });
    expect(await connect(aws, { identity: 'server', roleArn: ROLE })()).toMatchObject({
      kind: 'accepted',
    });
    expect(proxy.tunnels).toHaveLength(2);
  });
});

describe('settings', () => {
  const collector = (rest = {}) => ({
    slug: t.slug,
    kind: 'sqs',
    url: t.receiver.url,
    queue: 'dlq',
    paused: true,
    ...rest,
  });

  test('a team’s admin can neither choose the server’s identity nor aim it', async () => {
    const local = await t.nixie.person('admin', 'default');
    const { paused: _, ...chosen } = collector({ options: { identity: 'server' } });
    const path = `/collectors/${t.slug}`;
    const before = [
      await local.post('/collectors', chosen),
      await local.post('/collectors', collector({ options: { roleArn: ROLE } })),
      await local.post('/collector-tests', chosen),
      await local.post('/configuration', { collectors: [chosen], dryRun: true }),
    ];
    bodyOf(
      await local.post('/collectors', collector({ credentials: KEY, options: { roleArn: ROLE } })),
    );
    const handOver = {
      options: chosen.options,
      credentials: { accessKeyId: null, secretAccessKey: null },
    };
    before.push(await local.patch(path, handOver));
    expect(
      (await t.nixie.admin.patch(path, { options: chosen.options })).body.errors,
    ).toMatchObject([{ field: 'options.identity' }]);
    bodyOf(await t.nixie.admin.patch(path, handOver));

    const url = `${t.receiver.url}/1/other`;
    const after = [
      await local.patch(path, { url }),
      await local.patch(path, { options: { roleArn: `${ROLE}-2` } }),
      await local.post(`${path}/test`, { url }),
      await local.patch(path, { pattern: '*', queue: '' }),
      await local.post('/configuration', { collectors: [{ slug: t.slug, url }] }),
      await local.post('/destinations', { slug: 'payroll', collector: t.slug, queue: 'payroll' }),
    ];
    expect([...before, ...after].map(({ status }) => status)).toEqual(Array(11).fill(403));
    expect(t.receiver.requests).toEqual([]);
  });

  test('nor aim the key in the server’s environment, though a destination that has it stays theirs', async () => {
    const local = await t.nixie.person('admin', 'default');
    const destination = { slug: `${t.slug}-own`, collector: t.slug, queue: 'own' };
    const path = `/destinations/${destination.slug}`;
    bodyOf(await t.nixie.admin.post('/collectors', collector({ queue: 'keyless' })));
    expect((await local.post('/destinations', destination)).status).toBe(403);
    bodyOf(await t.nixie.admin.post('/destinations', destination));
    expect((await local.patch(path, { queue: 'payroll' })).status).toBe(403);
    bodyOf(await local.patch(path, { name: 'Ours', queue: 'own' }));
    bodyOf(await t.nixie.admin.patch(`/collectors/${t.slug}`, { credentials: KEY }));
    bodyOf(await local.patch(path, { queue: 'payroll' }));
  });

  test.for([
    ['arn:aws:sns:eu-west-1:123456789012:orders', 'cannot replay to an SNS topic'],
    ['arn:aws:lambda:eu-west-1:123456789012:function:ship', 'cannot invoke a Lambda function'],
    ['arn:aws:sqs:eu-west-1:123456789012:orders', 'by its name'],
  ])('%s is refused wherever it is given', async ([arn, words]) => {
    const { admin } = t.nixie;
    bodyOf(await admin.post('/collectors', collector({ credentials: KEY })));
    const path = `/collectors/${t.slug}`;
    for (const { body } of [
      await admin.patch(path, { url: arn }),
      await admin.patch(path, { queue: arn }),
      await admin.patch(path, { options: { originQueue: arn } }),
      await admin.post('/destinations', { slug: 'target', url: arn }),
      await admin.post('/destinations', { slug: 'target', collector: t.slug, queue: arn }),
    ]) {
      expect(body).toMatchObject({ status: 422, detail: expect.stringContaining(words) });
    }
  });
});
