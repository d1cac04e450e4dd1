import { decodeBase64 } from '../../common/base64';
import { findKafkaOrigin, isKarafkaHeader } from '../../frameworks/readers/kafka';
import { MessageView } from '../../frameworks/view';
import { readHeaderName, type DropReason, type Header } from '../../payloads/header';
import type { HeaderValue } from '../../payloads/header-value';
import { KEY_HEADER } from '../../payloads/record-key';
import { propertyHeader, sortBrokerHeaders } from '../headers';
import type { SortedHeaders } from '../kind';

/** The partition that the record was in when it failed. */
export const PARTITION_HEADER = propertyHeader('partition');
/** The record's value is null, which an empty body cannot say. */
export const TOMBSTONE_HEADER = propertyHeader('tombstone');

export function readPartition(value: HeaderValue | undefined): number | null {
  const text = typeof value === 'string' ? value : (value?.value ?? '');
  return /^\d{1,9}$/.test(text) ? Number(text) : null;
}

/** Whether a replay to this topic is a return to where the record failed. */
export function isReturnTo(topic: string, headers: readonly Header[]): boolean {
  return findKafkaOrigin(new MessageView(headers, null))?.topic === topic;
}

function fitsBytes(value: HeaderValue): boolean {
  return typeof value !== 'object' || value?.type !== 'bytes' || decodeBase64(value.value) !== null;
}

function fits([stored, value]: Header): boolean {
  if (stored === PARTITION_HEADER) return readPartition(value) !== null;
  const isCarried = [KEY_HEADER, TOMBSTONE_HEADER].includes(stored);
  return (isCarried || !readHeaderName(stored).isProperty) && fitsBytes(value);
}

export function sortKafkaHeaders(headers: readonly Header[], topic: string): SortedHeaders {
  const origin = findKafkaOrigin(new MessageView(headers, null));

  function findReason(header: Header, kept: readonly Header[]): DropReason | null {
    const [name] = header;
    if (origin && isKarafkaHeader(origin, name)) return 'death';
    if (!fits(header)) return 'unsupported';
    const isRepeat = readHeaderName(name).isProperty && kept.some(([other]) => other === name);
    return isRepeat ? 'repeated' : null;
  }

  function findAlteration([name, value]: Header): string | null {
    if (name === PARTITION_HEADER && origin?.topic !== topic)
      return 'If this topic has no such partition, the key chooses one';
    const isTyped =
      typeof value === 'object' && !['bytes', 'text', undefined].includes(value?.type);
    return isTyped && !readHeaderName(name).isProperty
      ? 'Kafka has no such type, so it goes as text'
      : null;
  }

  return sortBrokerHeaders(headers, findReason, findAlteration);
}
