import { renderToStaticMarkup } from 'react-dom/server';
import { expect, test } from 'vitest';
import { TimelineList } from '@/components/dead-letter/timeline';
import { describeAttempt } from '@/domain/events/attempt-words';

const BLANK = { status: null, message: null, durationMs: null, firstAt: null, batchId: null };

test.each([
  ['replay', null, 1, 'Replay was accepted', 'circle-check'],
  ['confirmation', null, 0, 'The receiver confirmed that it was processed', 'circle-check'],
  ['replay', null, 0, 'Replay was not sent', 'circle-minus'],
  ['live', null, 0, 'Delivery was not sent', 'circle-minus'],
  ['replay', 'configuration', 0, 'Replay was not sent', 'unplug'],
  ['live', 'rate_limited', 1, 'Delivery failed', 'gauge'],
  ['live', 'outcome_unknown', 1, 'Delivery may have arrived', 'circle-question-mark'],
  ['confirmation', 'outcome_unknown', 0, 'Processing was not confirmed', 'circle-question-mark'],
  ['confirmation', 'processing_error', 0, 'The receiver said that processing failed', 'bug'],
  ['reported', 'unclassified', 0, 'It came back as failed', 'circle-dashed'],
])('a line of %s, %s and %i tries says “%s”, beside %s', (origin, category, count, words, icon) => {
  const attempt = { ...BLANK, origin, category, count, revision: 0 };
  const html = renderToStaticMarkup(
    <TimelineList entries={[{ kind: 'attempt', at: '2026-03-01T10:00:00Z', attempt }]} />,
  );
  expect(html).toContain(words);
  expect(html).toContain(`lucide-${icon} `);
  expect(html.includes('text-success')).toBe(icon === 'circle-check');
  expect(html, 'a separator with nothing after it').not.toContain('· </p>');
});

test.each([
  [null, 'The sender reported 3 failed attempts'],
  [{ kind: 'file' }, 'It was imported from a file, with 3 failed attempts'],
  [{ kind: 'collector' }, 'It was collected, after 3 failed attempts'],
  [
    { kind: 'collector', collector: 'shop', queue: 'orders.dlq' },
    'It was collected from orders.dlq by shop, after 3 failed attempts',
  ],
])('a failure that came by way of %j says “%s”', (via, words) => {
  const attempt = { ...BLANK, origin: 'reported', category: 'expired', count: 3, revision: 0, via };
  expect(describeAttempt(attempt)).toBe(words);
});
