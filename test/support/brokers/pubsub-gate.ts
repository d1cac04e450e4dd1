import { generateKeyPairSync, verify, type KeyObject } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { refusal } from '../scripted-pubsub';

const EMAIL = 'nixie@shop.iam.gserviceaccount.example';
const PERMISSIONS: [RegExp, string][] = [
  [/:(pull|acknowledge|modifyAckDeadline)$/, 'pubsub.subscriptions.consume'],
  [/:publish$/, 'pubsub.topics.publish'],
  [/\/topics\//, 'pubsub.topics.get'],
  [/\/subscriptions$/, 'pubsub.subscriptions.list'],
  [/./, 'pubsub.subscriptions.get'],
];

export function createKeyFile() {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const file = {
    type: 'service_account',
    private_key_id: 'sample',
    private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
    client_email: EMAIL,
    token_uri: 'http://127.0.0.1:1/token',
  };
  return { publicKey, text: `${JSON.stringify(file, null, 2)}\n` };
}

let sharedKey: ReturnType<typeof createKeyFile> | undefined;

/** By the rules of Google's AIP-4111. */
function isSignedBy(key: KeyObject, authorization = '') {
  const [head = '', claims = '', signature = ''] = authorization.replace('Bearer ', '').split('.');
  if (!verify('sha256', Buffer.from(`${head}.${claims}`), key, Buffer.from(signature, 'base64url')))
    return false;
  const [{ alg, kid }, { iss, sub, aud, iat, exp }] = [head, claims].map((part) =>
    JSON.parse(Buffer.from(part, 'base64url').toString()),
  );
  const isNamed = alg === 'RS256' && kid === 'sample' && iss === EMAIL && sub === EMAIL;
  const isLive = exp === iat + 3600 && iat <= Date.now() / 1000 && exp > Date.now() / 1000;
  return isNamed && isLive && aud === 'https://pubsub.googleapis.com/';
}

/** Stands before the emulator for what that lacks: it checks tokens and permissions, and counts what is acknowledged. */
export async function startGate(endpoint: string) {
  const key = (sharedKey ??= createKeyFile());
  const idOf = new Map<string, string>();
  const gate = {
    keyFile: key.text,
    acknowledged: new Set<string>(),
    /** Each a permission, and perhaps a space and the one resource on which it is denied. */
    denied: [] as string[],
    requests: [] as { path: string; body }[],
    /** May answer in the server's place. */
    script: (_path: string): ReturnType<typeof refusal> | undefined => undefined,
  };

  async function answer(method: string, url: string, sent: string, signal: AbortSignal) {
    const [path] = url.replace('/v1/', '').split('?');
    const body = JSON.parse(sent || '{}');
    gate.requests.push({ path, body });
    const isAllowed = (permission: string) =>
      ![permission, `${permission} ${path.split(':')[0]}`].some((one) => gate.denied.includes(one));
    if (path.endsWith(':testIamPermissions')) {
      const permissions = body.permissions.filter(isAllowed);
      return [200, permissions.length > 0 ? { permissions } : {}] as const;
    }
    if (!isAllowed(PERMISSIONS.find(([pattern]) => pattern.test(path))[1]))
      return refusal(403, 'PERMISSION_DENIED', 'User not authorized to perform this action.');
    const scripted = gate.script(path);
    if (scripted) return scripted;

    const headers = { 'content-type': 'application/json' };
    const response = await fetch(endpoint + url, {
      method,
      headers,
      body: sent || undefined,
      signal,
    });
    const reply = await response.json();
    for (const { ackId, message } of reply.receivedMessages ?? [])
      idOf.set(ackId, message.messageId);
    if (response.ok && path.endsWith(':acknowledge'))
      for (const ackId of body.ackIds) gate.acknowledged.add(idOf.get(ackId));
    return [response.status, reply] as const;
  }

  const server = createServer(async (request, response) => {
    const hungUp = new AbortController();
    response.on('close', () => hungUp.abort());
    try {
      const sent = await text(request);
      const [status, body] = isSignedBy(key.publicKey, request.headers.authorization)
        ? await answer(request.method, request.url, sent, hungUp.signal)
        : refusal(401, 'UNAUTHENTICATED', 'Request had invalid authentication credentials.');
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    } catch {
      response.destroy();
    }
  });
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(gate, {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close: () => server.close().closeAllConnections(),
  });
}
