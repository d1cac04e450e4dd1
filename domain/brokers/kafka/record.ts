import { findKafkaOrigin } from '../../frameworks/readers/kafka';
import { MessageView } from '../../frameworks/view';
import type { Header } from '../../payloads/header';
import type { HeaderValue } from '../../payloads/header-value';
import { KEY_HEADER } from '../../payloads/record-key';
import { escapeHeaderName } from '../headers';
import { PARTITION_HEADER, TOMBSTONE_HEADER } from './headers';

export interface RecordParts {
  key: HeaderValue;
  headers: Header[];
  isTombstone: boolean;
}

/** The headers to store for a dead record, whether it was collected or comes from a file, and the topic that it failed in. */
export function describeRecord(record: RecordParts): { headers: Header[]; topic?: string } {
  const own = record.headers.map(([name, value]): Header => [escapeHeaderName(name), value]);
  const origin = findKafkaOrigin(new MessageView(own, null));
  const { topic, partition, key = record.key } = origin ?? {};
  const properties: Header[] = [];
  if (key !== null) properties.push([KEY_HEADER, key]);
  if (partition !== undefined)
    properties.push([PARTITION_HEADER, { type: 'number', value: partition }]);
  if (record.isTombstone) properties.push([TOMBSTONE_HEADER, { type: 'boolean', value: 'true' }]);
  return { headers: [...properties, ...own], topic };
}
