import type { DestinationRow } from '@/db/schema';
import { findPayloadPlace } from '@/domain/frameworks/payload';
import type { Header } from '@/domain/payloads/header';
import { listCompressions, type Compression } from '@/domain/payloads/packing';
import { findKeyText } from '@/domain/payloads/record-key';

export type FormatColumns = Pick<DestinationRow, 'bodyFormat' | 'bodyFormatHash'>;

/** A body as it is stored, with all that decoding it takes. It is plain data, so a thread can be given it. */
export interface PackedBody {
  bytes: Uint8Array;
  compressions: Compression[];
  eventType: string | null;
  /** Where a record of a failure has what a replay sends. */
  payloadAt?: string;
  /** The key of the Kafka record or Pub/Sub message that it came in. */
  key?: string;
  /** Null where the destination has no schemas. */
  format: FormatColumns | null;
}

export function bodyAt(
  destination: FormatColumns | null,
  eventType: string | null,
  { body, headers }: { body: Uint8Array; headers: readonly Header[] },
): PackedBody {
  return {
    bytes: body,
    compressions: listCompressions(headers),
    eventType,
    payloadAt: findPayloadPlace(headers),
    key: findKeyText(headers, 'readable'),
    format: destination?.bodyFormatHash ? destination : null,
  };
}

export function mayBePacked({ compressions, format }: PackedBody): boolean {
  return compressions.length > 0 || format !== null;
}
