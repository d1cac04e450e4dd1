import { z } from 'zod';
import { AUDIT_ACTIONS } from './audit';
import { SENSITIVITIES } from './delivery-policy';
import { idSchema, pageShape, requiredText, slugSchema } from './input';
import { parseInstant } from './instant';

const commaList = z.string().transform((list) => list.split(','));

const instantSchema = z
  .string()
  .transform(parseInstant)
  .pipe(z.date('Use a time such as 2026-03-01T10:00:00Z'));

export const listAuditSchema = z.strictObject({
  ...pageShape,
  /** An email address. */
  actor: requiredText(320).toLowerCase().optional(),
  action: commaList.pipe(z.array(z.enum(AUDIT_ACTIONS))).optional(),
  destination: slugSchema.optional(),
  deadLetterId: idSchema.optional(),
  batchId: idSchema.optional(),
  sensitivity: commaList.pipe(z.array(z.enum(SENSITIVITIES))).optional(),
  /** From this instant on. */
  after: instantSchema.optional(),
  /** Up to this instant, and not including it. */
  before: instantSchema.optional(),
});

/** The reply of `GET /audit/verify`. `checked` counts the records that hold, from the first. */
export type ChainStatus =
  | {
      ok: true;
      checked: number;
      /** Kept somewhere else, this later shows that the chain was neither cut short nor rewritten. */
      lastHash: string | null;
    }
  | {
      ok: false;
      checked: number;
      /** The first record that is changed or missing. */
      brokenAt: number;
    };
