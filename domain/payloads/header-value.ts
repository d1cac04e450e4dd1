import { z } from 'zod';

/**
 * A value that is not text keeps its type: `number` as it was written, `bytes` in base64, `json` for
 * a nested value. A credential is stored as `redacted`, with an empty value. `wireType` is a broker's
 * own name for the type, where it says more: `timestamp`, `Number.cents`.
 */
export const headerValueSchema = z.union([
  z.string(),
  z.null(),
  z.strictObject({
    type: z.enum(['text', 'number', 'boolean', 'bytes', 'json', 'redacted']),
    value: z.string(),
    wireType: z.string().max(300).optional(),
  }),
]);
export type HeaderValue = z.infer<typeof headerValueSchema>;
