import { expect, test } from 'vitest';
import { formatSample } from '@/cli/views/sample';
import { describeSqsMessage } from '@/domain/brokers/sqs/message';

test('a look at a message that SQS did not move is no failed receive', () => {
  const read = (rest = {}) =>
    describeSqsMessage({ Attributes: { ApproximateReceiveCount: '3', ...rest } }, false, true)
      .failure;
  expect(read()).toMatchObject({ message: null, attempts: null });
  expect(read({ DeadLetterQueueSourceArn: 'arn:aws:sqs:eu-west-1:1:orders' }).attempts).toBe(2);
});

test('a sample is printed by group, and each body on one line', () => {
  const message = {
    ...{
      queue: 'orders.dlq',
      id: null,
      type: 'paid',
      origin: 'orders',
      destination: 'shop.orders',
    },
    ...{ attempts: 1, failedAt: null, sizeBytes: 9, masked: false, unread: [] },
    body: 'a\nb',
  };
  const group = {
    title: 'No stock',
    destination: 'shop.orders',
    isPlaceholder: false,
    messages: [message],
  };
  const groups = [{ ...group, category: 'processing_error' as const }];
  const lines = formatSample({ groups, backlog: 40, notes: [], sources: [] }).split('\n');
  expect(lines.map((line) => line.trim())).toEqual([
    'Sample: 1 of 40 messages, in 1 group',
    expect.stringMatching(/^1 × No stock · .* · shop\.orders$/),
    'id (none), type paid, origin orders',
    'a b',
  ]);
});
