import { array, nullable, object, tuple, z } from 'zod';
import { text } from '../common/input';
import { boolean, number, string } from '../common/reply-parts';
import { SIGNING_SCHEMES } from '../destinations/delivery-policy';

const PLAIN_SEGMENT = /^([a-z][a-z_-]{0,14}|v\d{1,2}|)$/;

export const TARGET_HINT = 'Must be an address such as http://localhost:8080/hook';

export function parseTarget(typed: string): URL | null {
  const address = typed.trim();
  return /^https?:\/\//i.test(address) && URL.canParse(address) ? new URL(address) : null;
}

/** For the record. Many webhook addresses have their secret in the path, so that is kept only while it is plain words. */
export function withoutSecrets({ origin, pathname }: URL): string {
  const segments = pathname.split('/');
  const first = segments.findIndex((segment) => !PLAIN_SEGMENT.test(segment));
  return origin + (first === -1 ? pathname : [...segments.slice(0, first), '…'].join('/'));
}

export const takeCopySchema = z.strictObject({
  to: text(2000)
    .refine(parseTarget, TARGET_HINT)
    .transform((typed) => parseTarget(typed) as URL)
    .describe('Where the caller will send it. This is only recorded: the server sends nothing.'),
  as: z.enum(['request', 'curl']).default('request').describe('How, for the record.'),
  revision: z.int().min(0).max(1_000_000).optional().describe('The current one when left out.'),
  masked: z
    .boolean()
    .default(false)
    .describe('Puts masks in place of its hidden values, even while they are revealed.'),
});

export const copy = object({
  headers: array(tuple([string, string])).describe('In order, unsigned. Values are Latin-1.'),
  bodyBase64: string,
  revision: number,
  masked: boolean,
  revealed: boolean.describe(
    'It holds values that are shown only because the caller has revealed them.',
  ),
  withheld: array(string).describe(
    'The destination’s secret headers, and the stored ones that this lacks, but for those of the old connection.',
  ),
  signingScheme: nullable(z.enum(SIGNING_SCHEMES)).describe('How a replay would be signed.'),
}).meta({ id: 'Copy', description: 'A dead letter as a replay would post it.' });
export type Copy = z.infer<typeof copy>;
