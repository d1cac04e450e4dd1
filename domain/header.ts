import { z } from 'zod';

/**
 * A value that is not text keeps its type: `number` as it was written, `bytes` in base64, `json` for
 * a nested value. A credential is stored as `redacted`, with an empty value.
 */
export const headerValueSchema = z.union([
  z.string(),
  z.null(),
  z.strictObject({
    type: z.enum(['number', 'boolean', 'bytes', 'json', 'redacted']),
    value: z.string(),
  }),
]);
export type HeaderValue = z.infer<typeof headerValueSchema>;

export const headerSchema = z.tuple([z.string(), headerValueSchema]);
/** Headers are an ordered list, in which names may repeat. */
export type Header = z.infer<typeof headerSchema>;

export const DROP_REASONS = [
  'hop_by_hop',
  'credential',
  'signature',
  'death',
  'unsendable',
] as const;
export type DropReason = (typeof DROP_REASONS)[number];

export const DROP_REASON_TEXT: Record<DropReason, string> = {
  hop_by_hop: 'Belongs to the old connection',
  credential: 'The destination’s current credentials are used',
  signature: 'An old signature',
  death: 'Describes the earlier failure',
  unsendable: 'HTTP cannot carry it',
};
