import type { MessageProperties, Options } from 'amqplib';
import { escapeHeaderName, propertyHeader, readHeaderName } from '@/domain/brokers/headers';
import { SENT_PROPERTIES } from '@/domain/brokers/rabbitmq';
import type { Header, HeaderValue } from '@/domain/header';

/** The broker raises these at each delivery, so a redelivery would never equal the first. */
const PER_DELIVERY = new Set(['x-delivery-count', 'x-acquired-count']);
const STORED_PROPERTIES = [...Object.keys(SENT_PROPERTIES), 'expiration', 'userId'];
const INT64_BOUND = 2n ** 63n;

/** amqplib's form for a value whose type JavaScript lacks. */
interface Typed {
  '!': string;
  value: unknown;
}

function isTyped(value: unknown): value is Typed {
  return typeof value === 'object' && value !== null && Object.hasOwn(value, '!');
}

/** Inside a table or an array, what JSON lacks is written in that same form. */
function writeNested(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  if (Buffer.isBuffer(original)) return { '!': 'bytes', value: original.toString('base64') };
  const isOdd = typeof value === 'number' && !Number.isFinite(value);
  return isOdd ? { '!': 'nonfinite', value: String(value) } : value;
}

function readNested(_key: string, value: unknown): unknown {
  if (!isTyped(value) || typeof value.value !== 'string') return value;
  if (value['!'] === 'nonfinite') return { '!': 'double', value: Number(value.value) };
  return value['!'] === 'bytes' ? Buffer.from(value.value, 'base64') : value;
}

function toStoredNumber(value: number): string {
  const isLong = Number.isInteger(value) && Math.abs(value) <= Number(INT64_BOUND);
  return isLong ? BigInt(value).toString() : String(value);
}

function toStored(value: unknown): HeaderValue {
  if (value === null || typeof value === 'string') return value;
  if (typeof value === 'number') return { type: 'number', value: toStoredNumber(value) };
  if (typeof value === 'boolean') return { type: 'boolean', value: String(value) };
  if (Buffer.isBuffer(value)) return { type: 'bytes', value: value.toString('base64') };
  if (isTyped(value) && value['!'] === 'timestamp') {
    return { type: 'number', value: String(value.value), wireType: 'timestamp' };
  }
  const wireType = isTyped(value) && value['!'] === 'decimal' ? 'decimal' : undefined;
  try {
    return {
      type: 'json',
      value: JSON.stringify(value, writeNested),
      ...(wireType && { wireType }),
    };
  } catch {
    return 'A table nested too deeply to keep';
  }
}

/** Properties first, then the headers in their order. */
export function readHeaders(properties: MessageProperties): Header[] {
  const named = Object.entries(properties)
    .filter(([name, value]) => value !== undefined && STORED_PROPERTIES.includes(name))
    .map(([name, value]): Header => [propertyHeader(name), toStored(value)]);
  const headers = Object.entries(properties.headers ?? {})
    .filter(([name]) => !PER_DELIVERY.has(name))
    .map(([name, value]): Header => [escapeHeaderName(name), toStored(value)]);
  return [...named, ...headers];
}

/** The widest type is the one that holds whatever the first was. Its digits go as they are stored. */
function toWireNumber(written: string, wireType: string | undefined): Typed {
  const whole = /^-?\d+$/.test(written) ? BigInt(written) : null;
  if (whole === null || whole < -INT64_BOUND || whole > INT64_BOUND) {
    return { '!': 'double', value: Number(written) };
  }
  // The largest int64 is read as one more than it is.
  const value = whole === INT64_BOUND ? whole - 1n : whole;
  return { '!': wireType === 'timestamp' && value >= 0n ? 'timestamp' : 'int64', value };
}

function toWire(value: HeaderValue): unknown {
  if (value === null || typeof value === 'string') return value;
  if (value.type === 'number') return toWireNumber(value.value, value.wireType);
  if (value.type === 'boolean') return value.value === 'true';
  if (value.type === 'bytes') return Buffer.from(value.value, 'base64');
  return value.type === 'json' ? JSON.parse(value.value, readNested) : value.value;
}

/** For headers that the kind's rules have kept. */
export function writeOptions(kept: readonly Header[]): Options.Publish {
  const properties: [string, unknown][] = [];
  const headers: [string, unknown][] = [];
  for (const [stored, value] of kept) {
    const { name, isProperty } = readHeaderName(stored);
    const text = typeof value === 'string' ? value : value?.value;
    if (isProperty) properties.push([name, SENT_PROPERTIES[name] === 'text' ? text : Number(text)]);
    else headers.push([name, toWire(value)]);
  }
  return { ...Object.fromEntries(properties), headers: Object.fromEntries(headers) };
}
