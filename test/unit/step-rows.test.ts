import { expect, test } from 'vitest';
import { BLANK_ROW, readRows } from '@/components/correct-many/step-rows';

test('the mistakes of every step are named at once', () => {
  const rows = [{}, { op: 'remove', path: '/a' }, { op: 'scale', path: '/a', by: '0' }] as const;
  const { problem } = readRows(rows.map((row, key) => ({ ...BLANK_ROW, ...row, key })));
  expect(problem.extras.errors.map(({ field }) => field)).toEqual([
    'patch[0].path',
    'patch[0].value',
    'patch[2].by',
  ]);
});
