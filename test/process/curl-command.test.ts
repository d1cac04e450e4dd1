import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { MAX_CURL_BODY_BYTES, toCurl } from '@/components/dead-letter/curl-command';
import { startReceiver, type Receiver } from '../support/receiver';

let receiver: Receiver;
beforeAll(async () => {
  receiver = await startReceiver();
});
afterAll(() => receiver.close());

async function run(shell: string, body: Buffer, headers: [string, string][] = [], path = '/') {
  const command = toCurl(new URL(receiver.url + path), {
    headers,
    bodyBase64: body.toString('base64'),
  });
  expect(command).toMatch(/^[ -~\n]+$/);
  const running = promisify(execFile)(shell, { env: { PATH: process.env.PATH } });
  running.child.stdin.end(`${command}\n`);
  await running;
  const { rawHeaders, ...request } = receiver.requests.pop();
  const pairs = rawHeaders.flatMap((name, at) => (at % 2 ? [] : [[name, rawHeaders[at + 1]]]));
  return {
    ...request,
    sent: pairs.filter(([name]) => !/^(Host|Content-Length|User-Agent)$/.test(name)),
  };
}

const AWKWARD = `it's "$(echo run)" \`echo run\` $HOME !! \\n \\0 \\c %s 100% ; | & *`;

const BODIES = {
  'shell syntax': Buffer.from(AWKWARD),
  'every byte': Buffer.from(Array.from({ length: 256 }, (_, byte) => byte)),
  'a byte before a digit': Buffer.from('\x001\x017'),
  'line ends': Buffer.from('\ufeffé 🙂\r\n\n\n'),
  'an option': Buffer.from('-v name'),
  'a file name': Buffer.from('@package.json'),
  nothing: Buffer.alloc(0),
  'the largest': Buffer.alloc(MAX_CURL_BODY_BYTES, 0xfe),
};

test.for(['sh', 'bash'])('curl posts the exact bytes and headers through %s', async (shell) => {
  for (const [name, body] of Object.entries(BODIES)) {
    const request = await run(shell, body);
    expect([request.method, request.body.equals(body), request.sent], name).toEqual([
      'POST',
      true,
      [],
    ]);
  }

  const headers: [string, string][] = [
    ['X-Text', AWKWARD],
    ["x-'$`|", 'name'],
    ['X-Bytes', `caf\xe9\t\x80 ${AWKWARD}`],
    ['X-Empty', ''],
    ['X-Text', '@package.json'],
    ['content-type', 'application/json'],
  ];
  const path = "/a[1-2]/$(echo)/it's?b={c,d}&e=$HOME";
  expect(await run(shell, BODIES.nothing, headers, path)).toMatchObject({ sent: headers, path });
});
