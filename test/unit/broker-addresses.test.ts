import { expect, test } from 'vitest';
import { requireWholePassword } from '@/domain/brokers/postgres/url';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import { readSqsAddress } from '@/domain/brokers/sqs/address';

const SQS = 'https://sqs.eu-west-1.amazonaws.com';

test.for([
  [SQS, 'dlq', { region: 'eu-west-1', queue: 'dlq', accountId: undefined }],
  [
    `${SQS}/123456789012/dlq.fifo`,
    '',
    { endpoint: SQS, queue: 'dlq.fifo', accountId: '123456789012' },
  ],
  [SQS, `${SQS}/123456789012/dlq`, { queue: 'dlq', accountId: '123456789012' }],
  ['https://sqs-fips.us-gov-west-1.amazonaws.com', 'dlq', { region: 'us-gov-west-1' }],
  ['https://vpce-1.sqs.ap-southeast-2.vpce.amazonaws.com', 'dlq', { region: 'ap-southeast-2' }],
  ['http://localhost:4566', 'dlq', { region: 'us-east-1' }],
] as const)('SQS at %s, with the queue "%s"', ([url, queue, expected]) => {
  expect(readSqsAddress({ url, queue, options: {} })).toMatchObject(expected);
});

test.for([
  ['sqs', SQS, '', 'queue'],
  ['sqs', SQS, 'arn:aws:sqs:eu-west-1:1:dlq', 'queue'],
  ['sqs', SQS, 'https://sqs.us-east-1.amazonaws.com/1/dlq', 'queue'],
  ['sqs', `${SQS}/1/dlq`, '', undefined],
  ['bullmq', 'redis://localhost/emails', 'emails', 'url'],
  ['bullmq', 'redis://localhost', 'bull:emails', 'queue'],
  ['bullmq', 'redis://localhost/2', 'emails', undefined],
  ['postgres', 'postgres://localhost', 'failed', 'url'],
  ['postgres', 'postgres://localhost/shop?sslmode=verify', 'failed', 'url'],
  ['postgres', 'postgres://localhost/shop', 'failed; SELECT 1', 'queue'],
  ['postgres', 'postgres://localhost/shop', '', 'queue'],
  ['postgres', 'postgres://localhost/shop?sslmode=require', 'jobs."Dead ""Letters"""', undefined],
] as const)('%s at %s with "%s" is at fault in: %s', ([kind, url, queue, field]) => {
  expect(BROKER_KINDS[kind].refuse({ url, queue, options: {} })?.field).toBe(field);
});

test.for(['p@ss/w#rd', 'p@ss?word', 'pa?s=s', '12/ss', 'p@s/s@'])(
  'the password %s is refused unencoded',
  (password) => {
    const at = (written) => () =>
      requireWholePassword(`postgres://ann:${written}@localhost/shop?sslmode=require`);
    expect(at(password)).toThrow('Percent-encode the password');
    expect(at(encodeURIComponent(password))).not.toThrow();
  },
);

test.for(['ann@corp:p@s#s@localhost/shop', '/shop?host=/run/db&user=ann@corp&password=p@ss'])(
  'postgres://%s is whole',
  (rest) => {
    expect(() => requireWholePassword(`postgres://${rest}`)).not.toThrow();
  },
);
