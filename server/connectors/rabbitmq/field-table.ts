import { isUtf8 } from 'node:buffer';
import type { ChannelModel, MessageProperties } from 'amqplib';

/*
 * amqplib reads every number in a header as a double, which rounds an int64 and forgets its width, and
 * has no option to do otherwise. So the table of headers is read again here, from the frame's bytes.
 */

/** amqplib's form for a value whose type JavaScript lacks. It writes an int64 from its digits. */
export interface Typed {
  '!': string;
  value: unknown;
}

export type Field = [name: string, value: unknown];

const HEADER_FRAME = 2;
/** After the frame's type, channel and size, and the content's class, weight and size. */
const FLAGS_AT = 19;
const HAS_SHORT_TEXT = [0x8000, 0x4000];
const HAS_HEADERS = 0x2000;

const NUMBERS = new Map<string, [type: string, size: number, read: (bytes: Buffer) => unknown]>([
  ['b', ['int8', 1, (bytes) => bytes.readInt8()]],
  ['B', ['uint8', 1, (bytes) => bytes.readUInt8()]],
  ['s', ['int16', 2, (bytes) => bytes.readInt16BE()]],
  ['u', ['uint16', 2, (bytes) => bytes.readUInt16BE()]],
  ['I', ['int32', 4, (bytes) => bytes.readInt32BE()]],
  ['i', ['uint32', 4, (bytes) => bytes.readUInt32BE()]],
  ['l', ['int64', 8, (bytes) => String(bytes.readBigInt64BE())]],
  ['L', ['int64', 8, (bytes) => String(bytes.readBigInt64BE())]],
  ['T', ['timestamp', 8, (bytes) => String(bytes.readBigUInt64BE())]],
  ['f', ['float', 4, (bytes) => bytes.readFloatBE()]],
  ['d', ['double', 8, (bytes) => bytes.readDoubleBE()]],
  ['D', ['decimal', 5, (bytes) => ({ places: bytes[0], digits: bytes.readUInt32BE(1) })]],
]);

class Cursor {
  constructor(private rest: Buffer) {}

  take(size: number): Buffer {
    const taken = this.rest.subarray(0, size);
    this.rest = this.rest.subarray(size);
    return taken;
  }

  short(): Buffer {
    return this.take(this.take(1).readUInt8());
  }

  long(): Buffer {
    return this.take(this.take(4).readUInt32BE());
  }

  /** Reads each entry of the array or table that comes next. */
  entries<Entry>(read: (inside: Cursor) => Entry): Entry[] {
    const inside = new Cursor(this.long());
    const entries: Entry[] = [];
    while (inside.rest.length > 0) entries.push(read(inside));
    return entries;
  }
}

function readField(cursor: Cursor): Field {
  return [cursor.short().toString(), readValue(cursor)];
}

function readValue(cursor: Cursor): unknown {
  const tag = cursor.take(1).toString('latin1');
  const number = NUMBERS.get(tag);
  if (number) return { '!': number[0], value: number[2](cursor.take(number[1])) };
  if (tag === 'V') return null;
  if (tag === 't') return cursor.take(1)[0] !== 0;
  if (tag === 'A') return cursor.entries(readValue);
  if (tag === 'F') {
    const table = Object.fromEntries(cursor.entries(readField));
    return Object.hasOwn(table, '!') ? { '!': 'table', value: table } : table;
  }
  const bytes = cursor.long();
  if (tag === 'x') return bytes;
  return isUtf8(bytes) ? bytes.toString() : { '!': 'longstr', value: bytes.toString('base64') };
}

/** Undefined for tables that are nested too deeply to follow. */
function readFrame(frame: Buffer): Field[] | undefined {
  const flags = frame.readUInt16BE(FLAGS_AT);
  const cursor = new Cursor(frame.subarray(FLAGS_AT + 2));
  for (const flag of HAS_SHORT_TEXT) if (flags & flag) cursor.short();
  try {
    return flags & HAS_HEADERS ? cursor.entries(readField) : [];
  } catch {
    return undefined;
  }
}

/** What amqplib's connection has beyond its types, which is why its version is pinned. */
interface FrameSource {
  unparsed: { bytes: Buffer };
  recvFrame(): false | { fields?: MessageProperties };
}

type ExactHeaders = (properties: MessageProperties) => Field[] | undefined;

const watched = new WeakMap<ChannelModel, ExactHeaders>();

/** Gives the exact headers, in their order, of any message that the connection receives from here on. */
export function watchHeaders(model: ChannelModel): ExactHeaders {
  const known = watched.get(model);
  if (known) return known;
  const source = model.connection as unknown as FrameSource;
  const receive = source.recvFrame.bind(source);
  const tables = new WeakMap<MessageProperties, Field[] | undefined>();
  // It calls itself until it has a whole frame, so the first call to return one began with all of it.
  source.recvFrame = () => {
    const { bytes } = source.unparsed;
    const frame = receive();
    if (frame && frame.fields && bytes[0] === HEADER_FRAME && !tables.has(frame.fields))
      tables.set(frame.fields, readFrame(bytes));
    return frame;
  };
  const exactHeadersOf: ExactHeaders = (properties) => tables.get(properties);
  watched.set(model, exactHeadersOf);
  return exactHeadersOf;
}
