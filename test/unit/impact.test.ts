import { expect, test } from 'vitest';
import { ImpactTally, readMoney } from '@/domain/destinations/impact';
import { sayAmount } from '@/domain/destinations/impact-words';

function addUp(bodies, setting = {}) {
  const tally = new ImpactTally();
  const where = { path: '/a', unit: 'major', currencyPath: '/c', ...setting };
  for (const body of bodies) tally.add(readMoney(Buffer.from(body), where));
  return tally.toImpact();
}

const said = (amounts, currency, unit) =>
  addUp(
    amounts.map((amount) => `{"a":${amount},"c":"${currency}"}`),
    { unit },
  ).sums.map(sayAmount);

test.each([
  [['0.1', '0.2'], 'EUR', 'major', 'EUR 0.30'],
  [['9007199254740993', '"0.01"'], 'usd', 'major', 'USD 9,007,199,254,740,993.01'],
  [['1.005', '1e3', '25E-1'], 'EUR', 'major', 'EUR 1,003.505'],
  [['1840000'], 'EUR', 'minor', 'EUR 18,400.00'],
  [['1840000'], 'JPY', 'minor', 'JPY 1,840,000'],
  [['1840000'], 'KWD', 'minor', 'KWD 1,840.000'],
  [['-150', '100'], 'EUR', 'minor', 'EUR -0.50'],
  [['-5', '5'], 'EUR', 'major', 'EUR 0.00'],
])('%j in %s, %s units, add up to %s', (amounts, currency, unit, sum) => {
  expect(said(amounts, currency, unit)).toEqual([sum]);
});

test('currencies stay apart, and amounts below zero are counted', () => {
  const bodies = ['{"a":7,"c":"USD"}', '\uFEFF{"c":"eur","a":-2}', '{"\\u0061":3,"c":"EUR"}'];
  expect(addUp(bodies).sums).toEqual([
    { currency: 'EUR', amount: '1.00', count: 2, negativeCount: 1 },
    { currency: 'USD', amount: '7.00', count: 1, negativeCount: 0 },
  ]);
});

test('one currency can stand for all, and a path can enter a list', () => {
  const setting = { path: '/lines/1/a', currencyPath: undefined, currency: 'GBP' };
  expect(addUp(['{"lines":[{"a":1},{"a":2}]}'], setting).sums.map(sayAmount)).toEqual(['GBP 2.00']);
});

test.each([
  '',
  '{"a":',
  '7',
  '{"c":"EUR"}',
  '{"a":1}',
  '{"a":null,"c":"EUR"}',
  '{"a":"19,99","c":"EUR"}',
  '{"a":[1],"c":"EUR"}',
  '{"a":1e999999,"c":"EUR"}',
  '{"a":1,"c":"euros"}',
  '{"a":1,"a":1000000,"c":"EUR"}',
])('%j is counted as unreadable, never as nothing', (body) => {
  expect(addUp([body])).toEqual({ sums: [], unreadableCount: 1, hiddenCount: 0 });
});
