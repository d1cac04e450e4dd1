import { z } from 'zod';
import { pageShape, reasonSchema } from '../common/input';
import { Problem } from '../common/problem';
import { describeGone } from './body-gone';
import type { BodyGone } from './replies';

export const MAX_RETENTION_DAYS = 3650;

const DAYS = `Must be a whole number of days, from 1 to ${MAX_RETENTION_DAYS}`;
export const retentionDaysSchema = z.int(DAYS).min(1, DAYS).max(MAX_RETENTION_DAYS, DAYS);

export const previewRetentionSchema = z.strictObject({
  days: z.coerce.number(DAYS).pipe(retentionDaysSchema),
});
export const retentionDecisionSchema = z.strictObject({ reason: reasonSchema });
export const listLegalHoldsSchema = z.strictObject(pageShape);

export function bodyGoneProblem(gone: BodyGone | null): Problem {
  return new Problem('gone', gone ? describeGone(gone) : 'This body was pruned or erased.');
}
