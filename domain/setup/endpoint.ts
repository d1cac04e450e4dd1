import { z } from 'zod';
import {
  milliseconds,
  pageShape,
  reasonSchema,
  requiredText,
  slugSchema,
  text,
  whole,
} from '../common/input';
import { SIGNING_SCHEMES } from '../destinations/delivery-policy';
import { isPointer } from '../json/pointer';
import { isCredentialHeader, isSendableHeader } from '../payloads/wire-headers';
import { STANDARD_SECRET } from './destination-input';

export const ENDPOINT_SCHEMES = [...SIGNING_SCHEMES, 'cloudevents', 'bearer'] as const;
export type EndpointScheme = (typeof ENDPOINT_SCHEMES)[number];

export const MAX_ENDPOINT_SECRETS = 5;
const MAX_ENDPOINT_DESTINATIONS = 20;
export const DEFAULT_TOLERANCE_MS = 300_000;
export const DEFAULT_MAX_WAITING = 1_000_000;
/** An endpoint's page counts refusals over this many hours, and uses of secrets over this many events. */
export const REFUSAL_HOURS = 7 * 24;
export const SECRET_SAMPLE_EVENTS = 1000;

export function usesBearerSecret(scheme: EndpointScheme): boolean {
  return scheme === 'bearer' || scheme === 'cloudevents';
}

export function signsTime(scheme: EndpointScheme): boolean {
  return scheme === 'standard' || scheme === 'stripe' || scheme === 'slack';
}

/** Why a sender of this scheme could never match the secret, if it could not. */
export function refuseSecret(scheme: EndpointScheme, secret: string): string | null {
  if (usesBearerSecret(scheme) && /[^\x20-\x7e]/.test(secret)) {
    return 'A bearer secret travels in a header: use printable ASCII, on one line';
  }
  if (scheme !== 'standard' || STANDARD_SECRET.test(secret)) return null;
  return /^whpk_[A-Za-z0-9+/]{43}=?$/.test(secret)
    ? null
    : 'Give the base64 secret that starts with whsec_, or the public key that starts with whpk_';
}

/** Where a `bearer` sender puts an event's id or type. */
export type FieldSource = { header: string } | { pointer: string };

const headerNameSchema = text(200)
  .toLowerCase()
  .refine((name) => isSendableHeader(name, ''), 'Must be a header name, such as X-Event-Id')
  .refine((name) => !isCredentialHeader(name), 'This header holds a credential');
const pointerSchema = text(500).refine(
  (pointer) => pointer !== '' && isPointer(pointer),
  'Must be a JSON Pointer, such as /data/id',
);
const fieldSourceSchema = z
  .strictObject({ header: headerNameSchema.optional(), pointer: pointerSchema.optional() })
  .refine((source) => Object.keys(source).length === 1, 'Give either header or pointer')
  .transform((source) => source as FieldSource);

const secretSchema = requiredText(8192);

const settingsSchema = z.strictObject({
  secrets: z
    .array(secretSchema)
    .min(1, 'Give at least one secret')
    .max(MAX_ENDPOINT_SECRETS, `Give at most ${MAX_ENDPOINT_SECRETS} secrets`)
    .transform((secrets) => [...new Set(secrets)]),
  destinations: z
    .array(slugSchema)
    .min(1, 'Give at least one destination')
    .max(MAX_ENDPOINT_DESTINATIONS, `Give at most ${MAX_ENDPOINT_DESTINATIONS} destinations`)
    .transform((slugs) => [...new Set(slugs)].sort()),
  name: requiredText(200).optional(),
  /** Null returns to the defaults. */
  idFrom: fieldSourceSchema.nullable().optional(),
  typeFrom: fieldSourceSchema.nullable().optional(),
  toleranceMs: milliseconds(1000, 7 * 86_400_000, '7 days').optional(),
  maxWaiting: whole(1, 100_000_000).optional(),
  disabled: z.boolean().optional(),
});

export const createEndpointSchema = settingsSchema.extend({
  slug: slugSchema,
  scheme: z.enum(ENDPOINT_SCHEMES),
});

/** `secrets` replaces them all. */
export const updateEndpointSchema = settingsSchema.extend({ reason: reasonSchema }).partial();
export type EndpointChange = z.output<typeof updateEndpointSchema>;

export const addSecretSchema = z.strictObject({ secret: secretSchema });
export const HAS_EVENTS = 'It has events, which are kept. Archive it instead.';

export const listEndpointsSchema = z.strictObject(pageShape);

/** Stored encrypted. `value` is never returned. */
export interface EndpointSecret {
  id: string;
  value: string;
  addedAt: string;
}
