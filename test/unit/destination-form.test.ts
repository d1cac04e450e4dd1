import { expect, test } from 'vitest';
import { checkForm, toUpdateRequest } from '@/components/destinations/form-request';
import { toFormValues } from '@/components/destinations/form-values';

const STORED = {
  kind: 'http',
  slug: 'billing',
  name: 'Billing',
  url: 'https://billing.example.com/events',
  team: 'default',
  sensitivity: 'standard',
  sensitivityRules: [{ type: 'refund.*', sensitivity: 'financial' }],
  amount: { path: '/total', unit: 'minor', currencyPath: '/currency' },
  maxRatePerSecond: 0.5,
  concurrency: 16,
  timeoutMs: 1005,
  retry: { baseDelayMs: 1 },
  ownerRules: [{ type: 'refund.*', team: 'payments' }],
  responseTimeMs: 5_400_000,
  statusMap: { 409: 'already_processed' },
  idempotent: true,
  completion: 'handoff',
  correctionKeepsWebhookId: true,
  maskPaths: ['/email'],
  visiblePaths: [],
  approvalThreshold: 0,
  approvalsRequired: 1,
  headerNames: ['authorization'],
  signingScheme: 'github',
};
const SHOWN = toFormValues(STORED);
const [AUTHORIZATION] = SHOWN.headers;

test.each([
  ['nothing', {}, {}],
  ['a name, and no secret', { name: 'Invoices' }, { name: 'Invoices' }],
  ['seconds as milliseconds', { timeoutMs: '1.1' }, { timeoutMs: 1100 }],
  ['no amount as none', { amountPath: '' }, { amount: null }],
  [
    'one currency for all',
    { amountCurrency: 'EUR' },
    { amount: { path: '/total', unit: 'minor', currency: 'EUR' } },
  ],
  ['an empty cap as none', { maxRatePerSecond: ' ' }, { maxRatePerSecond: null }],
  ['a mistyped cap as it is', { maxRatePerSecond: '1O' }, { maxRatePerSecond: '1O' }],
  [
    'the idempotency shown, with a new sensitivity',
    { sensitivity: 'financial' },
    { sensitivity: 'financial', idempotent: true },
  ],
  [
    'a replaced header',
    { headers: [{ ...AUTHORIZATION, value: 'new' }] },
    { headers: { authorization: 'new' } },
  ],
  [
    'a removed header',
    { headers: [], removedHeaders: ['authorization'] },
    { headers: { authorization: null } },
  ],
  ['the end of signing', { signingScheme: 'none' }, { signing: null }],
])('the form sends %s', (_what, edits, request) => {
  expect(toUpdateRequest({ ...SHOWN, ...edits }, STORED)).toEqual(request);
});

test('a header that a colleague added meanwhile is left alone', () => {
  const newer = { ...STORED, headerNames: ['authorization', 'x-tenant'] };
  expect(toUpdateRequest(SHOWN, newer)).toEqual({});
});

test('a repeated header is a mistake, since the request could hold only one', () => {
  const repeat = { key: 1, name: 'Authorization', value: 'new', stored: false };
  expect(checkForm({ ...SHOWN, headers: [AUTHORIZATION, repeat] }, STORED)).toEqual([
    { field: 'headers.authorization', message: 'This header is given twice' },
  ]);
});
