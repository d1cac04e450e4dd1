import { describeRecord } from '../../brokers/kafka/record';
import { readBody, readHeaders } from '../../events/request-payload';
import { UNTOLD_FAILURE } from '../../frameworks/read-message';
import { toTime } from '../../frameworks/reading';
import type { Header } from '../../payloads/header';
import { given, type RequestValue } from '../../payloads/request-json';
import type { Dump } from './dump';

const KEYS = [
  'topic',
  'partition',
  'offset',
  'ts',
  'headers',
  'key',
  'payload',
  'payload_error',
] as const;
const UNREAD_KEYS = ['tstype', 'broker', 'key_schema_id', 'value_schema_id'];

/** Names and values take turns in one list, unless kcat was asked for an object. */
function listHeaders(headers: RequestValue | undefined): Header[] {
  if (!headers) return [];
  if (headers.kind !== 'array') return readHeaders(headers);
  const items = [...headers.entries()].map(([, item]) => item);
  if (items.length % 2 === 1) throw headers.invalid('Must have a value after each name');
  return items.flatMap((name, at): Header[] =>
    at % 2 === 0 ? [[name.text, given(items[at + 1])?.text ?? null]] : [],
  );
}

/** A line of `kcat -C -J`. A record's place in the dead letter topic is its id. */
export const KCAT_DUMP: Dump = {
  name: 'kafka',
  hasSharedIds: true,
  matches: (keys) => ['topic', 'partition', 'offset', 'payload'].every((key) => keys.includes(key)),
  knows: (key) => [...KEYS, ...UNREAD_KEYS].includes(key),
  read(row) {
    const fields = row.fields(KEYS, 'ignore');
    const unread = fields.payload_error;
    if (unread)
      throw unread.invalid(`kcat could not decode the payload: ${unread.text.slice(0, 200)}`);
    const key = given(fields.key)?.text ?? null;
    const time = toTime(fields.ts?.text) ?? null;
    const { headers } = describeRecord({
      key,
      headers: listHeaders(given(fields.headers)),
      isTombstone: !given(fields.payload),
    });
    return {
      id: [
        fields.topic?.text,
        ...[fields.partition, fields.offset].map((part) => part?.text.replace(/\.0+$/, '')),
      ].join(':'),
      origin: null,
      type: null,
      time,
      headers,
      body: readBody({ body: given(fields.payload) }),
      failure: { ...UNTOLD_FAILURE, lastAttemptAt: time },
      guessed: ['time', 'failure'],
    };
  },
};
