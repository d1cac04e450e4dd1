import { decodeBase64 } from '../common/base64';
import type { Header } from './header';

/** A Kafka record's key. */
export const KEY_HEADER = ':key';
/** A Pub/Sub message's. */
export const ORDERING_KEY_HEADER = ':orderingKey';

/** No path can say whether a key is safe, so it is hidden wherever anything is. */
export function isKeyHeader(name: string): boolean {
  return name === KEY_HEADER || name === ORDERING_KEY_HEADER;
}

/** A binary key is `readable` as an error would quote it, and `exact` in base64. */
export function findKeyText(
  headers: readonly Header[],
  form: 'readable' | 'exact',
): string | undefined {
  const value = headers.find(([name]) => isKeyHeader(name))?.[1] ?? undefined;
  if (typeof value !== 'object') return value;
  const bytes = form === 'readable' && value.type === 'bytes' && decodeBase64(value.value);
  return bytes ? new TextDecoder().decode(bytes) : value.value;
}
