import type { SortedHeaders } from './brokers/kind';
import { BROKER_KINDS } from './collector';
import type { DestinationKind } from './delivery-policy';
import type { Header } from './header';
import { sortHeaders } from './wire-headers';

/** What a replay to a destination of this kind does with stored headers. */
export function sortHeadersFor(kind: DestinationKind, headers: readonly Header[]): SortedHeaders {
  const replay = kind === 'http' ? null : BROKER_KINDS[kind].replay;
  return replay ? replay.sortHeaders(headers) : { ...sortHeaders(headers), altered: [] };
}
