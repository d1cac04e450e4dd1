import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { readLines, splitTrace } from '@/domain/causes/chain';
import { describeCause } from '@/domain/causes/fingerprint';
import { groupBy } from '@/domain/common/group-by';
import { MAX_MESSAGE_LENGTH } from '@/domain/common/limits';
import { classifyReport } from '@/domain/destinations/classify';
import { fitMessage } from '@/domain/events/report';
import { isStoredAs } from '@/domain/masking/text';

function read(text: string) {
  const failure = { status: null, category: null, message: fitMessage(text, []) };
  const category = classifyReport(failure, { idempotent: false, statusMap: {} });
  const { fingerprint, title } = describeCause(failure);
  return { category, title, group: `${category} ${fingerprint}` };
}

function load(name: string) {
  const lines = readFileSync(new URL(`../fixtures/${name}.jsonl`, import.meta.url), 'utf8');
  const rows = lines
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return [...groupBy(rows, ({ cause }) => cause)];
}

// The first was printed by real runtimes and libraries. The second was written in the shapes of frameworks. Both are model-labelled.
describe.each(['errors-printed', 'errors-written'])('%s', (name) => {
  const causes = load(name);

  test.each(causes)('%s is one group, with its title and category', (_, rows) => {
    const readings = rows.map(({ message }) => read(message));
    expect([...new Set(readings.map(({ group }) => group))]).toHaveLength(1);
    expect(readings[0].title).toMatch(new RegExp(rows[0].titleShouldMatch, 'i'));
    expect(rows[0].rightCategories).toContain(readings[0].category);
  });

  test('no two causes share a title', () => {
    const titles = causes.map(([, [{ message }]]) => read(message).title);
    expect(titles.filter((title, index) => titles.indexOf(title) !== index)).toEqual([]);
  });
});

// Printed by real programs, cut down and model-labelled.
test.each(load('errors-of-clients'))('%s is read rightly', (_, [row]) => {
  const readings = row.messages.map(read);
  expect(new Set(readings.map(({ group }) => group)).size).toBe(1);
  expect(readings[0].category).toBe(row.category);
  expect(readings[0].title.slice(0, row.titleStart.length)).toBe(row.titleStart);
});

const FRAME = '\n   at Shop.Pay()';

test.each([
  [
    'a .NET aggregate',
    `System.AggregateException: One or more errors occurred.\n ---> System.Net.Http.HttpRequestException: Connection refused${FRAME}\n   --- End of inner exception stack trace ---${FRAME}\n ---> (Inner Exception #1) System.TimeoutException: The operation has timed out.${FRAME}<---`,
  ],
  [
    'joined Go errors',
    'Post "http://a/pay": dial tcp 10.0.0.1:80: connect: connection refused\nPost "http://b/pay": context deadline exceeded',
  ],
  [
    'a Java trace on one line',
    'java.net.ConnectException: Connection refused at a.Shop.pay(Shop.java:1) Suppressed: java.net.SocketTimeoutException: Read timed out at a.Shop.pay(Shop.java:2)',
  ],
  [
    'a chain that gives the refusal as its cause',
    'java.net.SocketTimeoutException: Read timed out\n\tat a.Shop.pay(Shop.java:2)\nCaused by: java.net.ConnectException: Connection refused',
  ],
  [
    'a Java timeout that does not say what it waited for',
    'java.net.http.HttpTimeoutException: request timed out\n\tat a.Shop.pay(Shop.java:2)\nCaused by: java.net.ConnectException',
  ],
  [
    'a .NET timeout that gives the refusal as its cause',
    `System.TimeoutException: The operation has timed out.\n ---> System.Net.Http.HttpRequestException: Connection refused${FRAME}`,
  ],
  [
    'a Node aggregate whose causes are only named',
    '[AggregateError: All promises were rejected] {\n  [errors]: [\n    TypeError: fetch failed\n        at pay (/app/pay.js:1:1) {\n      [cause]: [Error]\n    },\n    TypeError: fetch failed\n        at pay (/app/pay.js:1:1) {\n      [cause]: [SocketError]\n    }\n  ]\n}',
  ],
])('an attempt that may have arrived outweighs a refusal in %s', (_, message) => {
  expect(read(message).category).toBe('outcome_unknown');
});

test('a Go log line keeps its message and error beside its stack', () => {
  const line = JSON.stringify({
    msg: 'handler failed',
    error: 'Post "http://a/pay": EOF',
    stacktrace: 'main.pay\n\t/srv/shop/main.go:12\nmain.main\n\t/srv/shop/main.go:20',
  });
  expect(read(line)).toMatchObject({
    category: 'outcome_unknown',
    title: 'handler failed: Post "<url>": EOF',
  });
});

test('a bare value says nothing of the category', () => {
  const message = 'java.lang.IllegalArgumentException: No enum constant com.shop.State.THROTTLED';
  expect(read(message).category).toBe('invalid_contract');
});

test.each([
  [
    'Server error: `POST https://tax.example/v1` resulted in a 503 response',
    'downstream_unavailable',
  ],
  [
    'Client error: `POST https://tax.example/v1` resulted in a `400 Bad Request`',
    'invalid_contract',
  ],
  ['Webhook delivery failed (503)', 'downstream_unavailable'],
  ['Webhook delivery failed (400)', 'invalid_contract'],
  ['Response status code does not indicate success: 404 (Not Found).', 'configuration'],
  [
    'feign.FeignException$BadRequest: [400] during [POST] to [https://tax.example/v1]',
    'invalid_contract',
  ],
  ['cURL error 28: Resolving timed out after 300 milliseconds', 'downstream_unavailable'],
  ['cURL error 55: Failed sending data to the peer', 'outcome_unknown'],
  ['cURL error 56: OpenSSL SSL_read: SSL_ERROR_SYSCALL, errno 104', 'outcome_unknown'],
  ['cURL error 92: HTTP/2 stream 0 was not closed cleanly', 'outcome_unknown'],
  ['webhook returned 503', 'downstream_unavailable'],
  ['Rate exceeded (Status Code: 429; Error Code: TooManyRequestsException)', 'rate_limited'],
  ['ValidationError: gift certificate code is required', 'invalid_contract'],
  ['System.Threading.Tasks.TaskCanceledException: A task was canceled.', 'outcome_unknown'],
  ['timeout must be a positive number', 'invalid_contract'],
  ["KeyError: 'rate_limit'", 'processing_error'],
  ['OrderError: order 503 not found', 'processing_error'],
  ['Element <title> is required', 'invalid_contract'],
  [
    "TypeError: Cannot read properties of undefined (reading 'id')\n    at Timeout._onTimeout (/app/worker.js:8:3)",
    'processing_error',
  ],
  [
    'RuntimeException: no parcel in /app/Jobs/Ship.php:20\nStack trace:\n#0 /app/vendor/Queue/RateLimited.php(90): handle()\n#1 {main}',
    'processing_error',
  ],
])('%j is %s', (message, category) => {
  expect(read(message).category).toBe(category);
});

const JAVA =
  'com.example.JobFailedException: Listener failed\n\tat org.springframework.Container.run(Container.java:29)\n' +
  'Caused by: java.lang.IllegalStateException: cart is closed\n\tat com.example.Shop.on(Shop.java:12)\n\t... 9 more';

test.each([
  ['as printed', JAVA],
  ['with Windows line ends', JAVA.replaceAll('\n', '\r\n')],
  ['with its line breaks escaped', JSON.stringify(JAVA).slice(1, -1)],
  ['on one line', JAVA.replaceAll('\n', ' ')],
  ['under a log line', `2026-03-25 14:04:00 ERROR [main] c.e.Shop - Gave up\n${JAVA}`],
  ['inside JSON', JSON.stringify({ level: 'error', stack_trace: JAVA })],
  [
    'with a suppressed exception',
    `${JAVA}\n\tSuppressed: java.io.IOException: closing\n\tCaused by: java.io.EOFException`,
  ],
])('a trace %s has the same title', (_, message) => {
  expect(read(message).title).toBe('IllegalStateException: cart is closed in Shop.on');
});

test.each([
  [
    'NameError: uninitialized constant Gone\n\n      return Object.const_get(str) unless str.include?("::")\n                   ^^^^^^^^^^',
    'NameError: uninitialized constant Gone',
  ],
  ['null', 'null'],
])('a job’s error with no frames, %j, has a plain title', (message, title) => {
  expect(read(message).title).toBe(title);
});

describe('a long text', () => {
  const frames = (name: string, count: number) =>
    Array.from(
      { length: count },
      (_, n) => `\n\tat ${name}.Layer${n}.call(Layer${n}.java:${n})`,
    ).join('');

  test.each([300, 30_000])('of %i frames keeps every exception and the frame at fault', (count) => {
    const library = frames('org.apache.camel', count);
    const text = `com.example.JobFailedException: Listener failed${library}\nCaused by: java.lang.IllegalStateException: cart is closed${frames('java.util', 100)}\n\tat com.example.Shop.on(Shop.java:12)`;
    const stored = fitMessage(text, []);
    expect(stored.length).toBeLessThanOrEqual(MAX_MESSAGE_LENGTH);
    expect(stored).toMatch(/\[… [\d,]+ frames cut …\]/);
    expect(readLines(splitTrace(stored)).map(({ message }) => message)).toEqual([
      'Listener failed',
      'cart is closed',
    ]);
    expect(read(text).title).toBe('IllegalStateException: cart is closed in Shop.on');
  });

  test('is known again where only its start was stored', () => {
    const text = `java.io.IOException: closed${frames('org.apache.camel', 300)}`;
    const stored = text.slice(0, MAX_MESSAGE_LENGTH);
    expect(isStoredAs(fitMessage(text, []), stored)).toBe(true);
    expect(isStoredAs(fitMessage(text.replace('closed', 'reset'), []), stored)).toBe(false);
  });

  test('with no frames keeps both ends, and counts what is between', () => {
    const text = `first ${'word '.repeat(20_000)}last`;
    const [, start, cut, end] = /^(first.*)\n\[… ([\d,]+) characters cut …\]\n(.*last)$/.exec(
      fitMessage(text, []),
    );
    expect(start.length + Number(cut.replaceAll(',', '')) + end.length).toBe(text.length);
  });
});
