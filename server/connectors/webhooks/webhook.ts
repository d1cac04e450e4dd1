import { isStorable, toStorable } from '@/domain/common/input';
import { MAX_REFERENCE_BYTES } from '@/domain/common/limits';
import { Problem } from '@/domain/common/problem';
import type { ProblemCode } from '@/domain/common/problem-codes';
import type { ProblemExtras } from '@/domain/common/replies';
import type { EventFields } from '@/domain/events/report';
import type { Undecoded } from '@/domain/payloads/packing';
import type { RefusalCause } from '@/domain/setup/replies';

/** A request at an endpoint, as it came. */
export interface Webhook {
  /** In their order, with repeats. */
  headers: [string, string][];
  /** The `access_token` of its query. */
  accessToken: string | undefined;
  body: Buffer;
}

/** One that has been verified. */
export interface Opened extends Webhook {
  /** The body, decompressed. Fields are read from this, and `body` is what is stored. */
  payload: Buffer;
  undecoded?: Undecoded | null;
}

export interface ArrivedEvent extends EventFields {
  body: Buffer;
}

/** A problem that says under which cause the endpoint counts it. */
export class Refusal extends Problem {
  constructor(
    readonly countedAs: RefusalCause,
    code: ProblemCode,
    detail: string,
    extras?: ProblemExtras,
  ) {
    super(code, detail, extras);
  }
}

const MAX_LABEL_LENGTH = 255;

/** The first value under any of these lower-case names, tried in turn. Empty is as absent. */
export function readHeader({ headers }: Webhook, ...names: string[]): string | undefined {
  for (const wanted of names) {
    const found = headers.find(
      ([name, value]) =>
        name.length === wanted.length && value !== '' && name.toLowerCase() === wanted,
    );
    if (found) return found[1];
  }
  return undefined;
}

export function hasContentType(webhook: Webhook, prefix: string): boolean {
  return readHeader(webhook, 'content-type')?.toLowerCase().startsWith(prefix) ?? false;
}

/** A field of a form-encoded body. */
export function readFormField(webhook: Opened, name: string): string | null {
  if (!hasContentType(webhook, 'application/x-www-form-urlencoded')) return null;
  return new URLSearchParams(webhook.payload.toString()).get(name);
}

export function badEnvelope(field: string, message: string): Problem {
  return new Problem('malformed', `${field}: ${message}`, { errors: [{ field, message }] });
}

/** Half of an identity. It is never cut or mended, which could make two events one. */
export function requireReference(field: string, value: string | undefined): string {
  if (!value) throw badEnvelope(field, 'Required');
  if (Buffer.byteLength(value) > MAX_REFERENCE_BYTES) {
    throw badEnvelope(field, 'Over the limit of 1,024 bytes');
  }
  // U+FFFD is what decoding made of bytes that were not UTF-8.
  if (!isStorable(value) || value.includes('\uFFFD')) {
    throw badEnvelope(field, 'Must not hold a NUL or a broken character');
  }
  return value;
}

/** A type or an ordering key. It is cut and mended, so that it never costs the event. */
export function toLabel(value: string | undefined): string | null {
  return value ? toStorable(value, MAX_LABEL_LENGTH) : null;
}
