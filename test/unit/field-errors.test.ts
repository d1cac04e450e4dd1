import { expect, test } from 'vitest';
import { z } from 'zod';
import { ApiError, errorMessage } from '@/components/api/client';
import { fieldErrorsOf, labelField } from '@/components/api/field-errors';
import { parseInput, requiredText } from '@/domain/common/input';
import { invalidField } from '@/domain/common/problem';

function refusalOf(schema, input) {
  try {
    return parseInput(schema, input);
  } catch ({ code, message, extras }) {
    return new ApiError({ code, detail: message, ...extras });
  }
}

test.each([
  ['pace.startAt', 'start time'],
  ['retry.maxElapsedMs', 'time limit'],
  ['ownerRules[0].team', 'owner rule 1, team'],
  ['responseTimeMs', 'response time'],
  ['schemas.order.paid', 'schema for “order.paid”'],
  ['constructor', 'constructor'],
])('%s is called %s', (path, label) => {
  expect(labelField(path)).toBe(label);
});

test('a refusal is told in labels and plain words, and its body stays as it came', () => {
  const schema = z.object({
    text: requiredText(10),
    pace: z.object({ startAt: z.iso.datetime(), canary: z.number().max(5) }),
  });
  const error = refusalOf(schema, { text: '', pace: { startAt: 'soon', canary: 6 } });
  expect(error.message).toBe(
    'Note: Must not be empty; Start time: Must be a date and a time; Canary: Must be at most 5',
  );
  expect(errorMessage(error)).toBe(error.message);
  expect(fieldErrorsOf(error).map(({ field }) => field)).toEqual([
    'text',
    'pace.startAt',
    'pace.canary',
  ]);
  expect(error.problem.detail).toMatch(/^text: Must not be empty; pace\.startAt: /);
});

test('a mistake that the browser found is told the same way, and a sentence is left alone', () => {
  expect(errorMessage(invalidField('patch[1].path', 'Required'))).toBe('Step 2, path: Required');
  const errors = [{ field: 'email', message: 'Taken' }];
  expect(new ApiError({ detail: 'Someone has it.', errors }).message).toBe('Someone has it.');
});
