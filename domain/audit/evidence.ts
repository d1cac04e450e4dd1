import { z } from 'zod';

/** A place in the audit chain. The hash stands for every record up to it. */
export interface Mark {
  seq: number;
  hash: string;
}

const hex = (length: number): z.ZodString => z.string().regex(new RegExp(`^[0-9a-f]{${length}}$`));

/** An Ed25519 key, public or private, as its 32 bytes. */
export const keySchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[0-9a-f]{64}$/, 'be 64 hexadecimal digits');

const signedShape = { publicKey: hex(64), signature: hex(128) };

export const checkpointSchema = z.strictObject({
  seq: z.int().positive(),
  hash: z.string(),
  at: z.string().meta({ format: 'date-time' }),
  ...signedShape,
});
/** A mark that Nixie signed when it had checked the chain up to it. */
export type Checkpoint = z.output<typeof checkpointSchema>;

/** As **Copy checkpoint** gives it. */
export const markSchema = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[1-9]\d{0,14}[ :][0-9a-f]{64}$/, 'Use a record’s number and hash, as in 412:9f86d0…')
  .transform((text): Mark => ({ seq: parseInt(text), hash: text.slice(-64) }));

export const EXPORT_FORMATS = ['bundle', 'csv'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export const BUNDLE_FORMAT = 'nixie-audit';
export const BUNDLE_VERSION = 1;

/** What had become of one dead letter when it was exported. Words are not checked, so later ones verify. */
const itemEvidenceSchema = z.object({
  id: z.string(),
  event: z.object({ source: z.string(), id: z.string(), type: z.string().nullable() }),
  /** Null when it has passed to a team that the exporter does not audit. */
  state: z.string().nullable(),
  batches: z.array(
    z.object({
      batchId: z.string(),
      action: z.string(),
      status: z.string(),
      destination: z.string(),
      revision: z.int(),
      outcome: z.string(),
      settledAt: z.string().nullable(),
    }),
  ),
});
export type ItemEvidence = z.output<typeof itemEvidenceSchema>;

export const bundleHeaderSchema = z.object({
  format: z.literal(BUNDLE_FORMAT),
  version: z.int(),
  url: z.string(),
  exportedAt: z.string(),
  exportedBy: z.string(),
  /** Whose records the exporter could read. */
  teams: z.union([z.literal('all'), z.array(z.string())]),
  filter: z.record(z.string(), z.string()),
  /** The dead letter that the filter names. */
  item: itemEvidenceSchema.optional(),
});
export type BundleHeader = z.output<typeof bundleHeaderSchema>;

/** A bundle's last line. */
export const sealSchema = z.strictObject({
  /** Of every line before this one. */
  sha256: hex(64),
  /** What the server found as it read the whole chain, the omitted records too. */
  fault: z.strictObject({ brokenAt: z.int(), problem: z.string() }).nullable(),
  ...signedShape,
});
export type Seal = z.output<typeof sealSchema>;
