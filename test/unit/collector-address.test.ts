import { expect, test } from 'vitest';
import { judgeHealth } from '@/domain/brokers/collector';
import { refuseBrokerUrl, splitCredentials } from '@/domain/brokers/collector-address';

test.each([
  ['rabbitmq', 'amqp://169.254.169.254', /Link-local/],
  ['rabbitmq', 'amqp://0xa9.0xfe.0xa9.0xfe', /Link-local/],
  ['rabbitmq', 'amqp://2852039166', /Link-local/],
  ['bullmq', 'redis://METADATA.google.internal.', /metadata/],
  ['bullmq', 'redis://[fd00:ec2::254]:6379', /metadata/],
  ['postgres', 'postgres://a.example,b.example/shop', /one host/],
  ['postgres', 'postgres:///shop', /one host/],
  ['postgres', 'postgres://db.example/shop?host=other.example', /the parameter host\./],
  ['postgres', 'postgres://db.example/shop?password=hunter2', /the parameter password\./],
  ['rabbitmq', 'amqp://sam:123/hunter2@rabbit.example', /%2F/],
  ['rabbitmq', 'amqp://sam:123#hunter2@rabbit.example', /%23/],
  ['rabbitmq', 'amqp://sam:hunter2/x@rabbit.example', /Not a URL/],
  ['rabbitmq', 'https://rabbit.example', /amqp:\/\/ or amqps:\/\//],
] as const)('a %s collector is refused %s', (kind, url, reason) => {
  const refusal = refuseBrokerUrl(kind, url, null);
  expect(refusal).toMatch(reason);
  expect(refusal).not.toContain('hunter2');
});

test('NIXIE_ALLOW_HOSTS judges a broker by its scheme’s own port', () => {
  const allowed = ['rabbit.example:5671'];
  expect(refuseBrokerUrl('rabbitmq', 'amqps://Rabbit.example/shop', allowed)).toBeNull();
  expect(refuseBrokerUrl('rabbitmq', 'amqp://rabbit.example', allowed)).toMatch(
    /NIXIE_ALLOW_HOSTS/,
  );
});

test('credentials leave the URL, decoded, and the virtual host stays as written', () => {
  expect(splitCredentials('rabbitmq', 'amqp://sam:p%2Fw%C3%A9@rabbit.example/%2F')).toEqual({
    url: 'amqp://rabbit.example/%2F',
    credentials: { username: 'sam', password: 'p/wé' },
  });
  expect(splitCredentials('bullmq', 'redis://:pw@redis.example/').credentials).toEqual({
    password: 'pw',
  });
});

test.each([
  ['starting', 10, null, null],
  ['healthy', 500, 1, null],
  ['failing', 500, 30, 'Refused'],
  ['silent', 500, 61, 'Refused'],
  ['silent', 61, null, null],
  ['starting', 10, 500, null],
])('is %s when started %s s ago, with contact %s s ago', (health, started, contact, lastError) => {
  const now = new Date();
  const ago = (seconds) => (seconds === null ? null : new Date(now.getTime() - seconds * 1000));
  const row = { pausedAt: null, startedAt: ago(started), lastContactAt: ago(contact), lastError };
  expect(judgeHealth(row, now)).toBe(health);
});
