import { expect, test } from 'vitest';
import { toRequest, toValues } from '@/components/rules/form-values';
import { needsHidden } from '@/domain/queries/hidden-terms';
import { parseQuery } from '@/domain/queries/query';
import { suggestRuleQuery } from '@/domain/rules/query';
import { findFailingStreak } from '@/domain/rules/safety';
import { describePromise, describeWaits } from '@/domain/rules/words';

test.each([
  ['state:open destination:billing status:429 before:1h', 'status:429'],
  ['batch:3 outcome:failed', 'group:4,7'],
  ['destination:billing -item:5 -type:refund', 'group:4,7 -type:refund'],
  ['type:email.dispatched', 'group:4,7 type:email.dispatched'],
  ['source:shop -status:400', 'group:4,7 source:shop -status:400'],
  [null, 'group:4,7'],
])('a replay of %s suggests the rule %s', (q, suggested) => {
  const batch = { q, destination: 'billing', owner: 'payments' };
  expect(suggestRuleQuery(batch, ['4', '7', '4'])).toBe(suggested);
});

test('one bad item, or failures before a success, do not turn a rule off', () => {
  const failed = (sent: number) => ({ sent, healed: 0 });
  expect(findFailingStreak([1, 1, 1].map(failed))).toBeNull();
  expect(findFailingStreak([failed(9), { sent: 2, healed: 1 }, failed(9), failed(9)])).toBeNull();
  expect(findFailingStreak([2, 2, 1].map(failed))).toEqual({ batches: 3, failures: 5 });
});

test('waits and promises are said as they are', () => {
  expect(describeWaits({ action: 'replay', afterMs: 300_000, maxPerItem: 3 })).toBe(
    'After 5 min, and again after 10 min and 20 min',
  );
  const promise = {
    slug: 'a',
    action: 'replay',
    asks: false,
    count: 3,
    at: new Date(240_000).toISOString(),
  } as const;
  expect(describePromise(promise, 3, 0)).toBe('A rule will replay these in 4 minutes');
  expect(describePromise({ ...promise, asks: true }, 9, 300_000)).toBe(
    'A rule will ask to replay 3 of these in a moment',
  );
});

test('the form shows and takes a delay in seconds', () => {
  expect([1000, 90_000, 0, 300_000].map((afterMs) => toValues({ afterMs }).minutes)).toEqual([
    '1 s',
    '90 s',
    '0',
    '5',
  ]);
  const stored = toValues({});
  expect(
    ['1 s', '30s', '0.5', 'x s'].map(
      (minutes) => toRequest({ ...stored, minutes }, stored).afterMs,
    ),
  ).toEqual([1000, 30_000, 30_000, 'x']);
});

test('the form sends only what was edited, and never takes a slip for no limit', () => {
  const stored = toValues({ slug: 'a', q: 'status:429 [hidden]', steps: [] });
  expect(toRequest({ ...stored, maxPerDay: '2,000', rate: '2O' }, stored)).toEqual({
    maxPerDay: 2000,
    pace: { ratePerSecond: '2O' },
  });
  expect(toRequest({ ...stored, action: 'discard' }, stored)).toEqual({
    action: 'discard',
    patch: null,
  });
});

const MASKED = {
  hideAll: false,
  maskPaths: ['/card', '/lines/*/iban', '/keys/*', '/rows/0/n', '/*/id'],
  visiblePaths: [],
};
const FINANCIAL = { hideAll: true, maskPaths: [], visiblePaths: ['/ship', '/lines/*/sku', '/a.b'] };

test.each([
  [MASKED, 'body.card:1 body.card.last4:1 body.data.card:1 body.lines.iban:1 body.keys.a:1', true],
  [MASKED, 'body.keys:1 body.error_message:1 has:body.card.last4 has:body.lines.iban.a', true],
  [MASKED, 'has:body.card has:body.keys.a has:body.card.last4,body.a -has:body.card.last4', false],
  [MASKED, 'body.lines.sku:1 body.rows.n:1 body.id:1 header.card:1 card status:503', false],
  [FINANCIAL, 'body.total:1 body.lines.iban:1', true],
  [FINANCIAL, 'body.ship.country:1 body.lines.sku:1 body.a.b:1 has:body.total.net', false],
])('under policy %#, whether terms need what is hidden', (policy, q, expected) => {
  for (const term of parseQuery(q))
    expect(needsHidden(term, policy), q.slice(term.start, term.end)).toBe(expected);
});
