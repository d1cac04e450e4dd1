import type { MessageProperties, Options } from 'amqplib';
import { escapeHeaderName, propertyHeader } from '@/domain/brokers/headers';
import { SENT_PROPERTIES } from '@/domain/brokers/rabbitmq';
import { chooseNumberType } from '@/domain/brokers/rabbitmq/numbers';
import { readHeaderName, type Header } from '@/domain/payloads/header';
import type { HeaderValue } from '@/domain/payloads/header-value';
import type { Field, Typed } from './field-table';

/** The broker raises these at each delivery, so a redelivery would never equal the first. */
const PER_DELIVERY = new Set(['x-delivery-count', 'x-acquired-count']);
const STORED_PROPERTIES = [...Object.keys(SENT_PROPERTIES), 'expiration', 'userId'];

function isTyped(value: unknown): value is Typed {
  return typeof value === 'object' && value !== null && Object.hasOwn(value, '!');
}

/** Inside a table or an array, what JSON lacks is written in amqplib's form too. */
function writeNested(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  if (Buffer.isBuffer(original)) return { '!': 'bytes', value: original.toString('base64') };
  return typeof value === 'number' && !Number.isFinite(value) ? String(value) : value;
}

function readNested(_key: string, value: unknown): unknown {
  if (!isTyped(value) || typeof value.value !== 'string') return value;
  const type = value['!'];
  if (type === 'bytes' || type === 'longstr') return Buffer.from(value.value, 'base64');
  if (type === 'int64' || type === 'timestamp') return { '!': type, value: BigInt(value.value) };
  return { '!': type === 'nonfinite' ? 'double' : type, value: Number(value.value) };
}

function toStored(value: unknown, isExact: boolean): HeaderValue {
  if (value === null || typeof value === 'string') return value;
  if (typeof value === 'number') return { type: 'number', value: String(value) };
  if (typeof value === 'boolean') return { type: 'boolean', value: String(value) };
  if (Buffer.isBuffer(value)) return { type: 'bytes', value: value.toString('base64') };
  if (isTyped(value) && typeof value.value !== 'object') {
    const type = value['!'] === 'longstr' ? 'bytes' : 'number';
    return { type, value: String(value.value), wireType: value['!'] };
  }
  const wireType = isTyped(value) ? value['!'] : Array.isArray(value) ? 'array' : 'table';
  try {
    const written = JSON.stringify(value, writeNested);
    return { type: 'json', value: written, ...(isExact && { wireType }) };
  } catch {
    return 'A table nested too deeply to keep';
  }
}

/** Properties first, then the headers in their order. */
export function readHeaders(properties: MessageProperties, exact: Field[] | undefined): Header[] {
  const named = Object.entries(properties)
    .filter(([name, value]) => value !== undefined && STORED_PROPERTIES.includes(name))
    .map(([name, value]): Header => [propertyHeader(name), toStored(value, false)]);
  const headers = (exact ?? Object.entries(properties.headers ?? {}))
    .filter(([name]) => !PER_DELIVERY.has(name))
    .map(([name, value]): Header => {
      // It is never sent again, and reads better with plain numbers.
      if (name === 'x-death') return [name, toStored(properties.headers?.[name], false)];
      return [escapeHeaderName(name), toStored(value, exact !== undefined)];
    });
  return [...named, ...headers];
}

function toWireNumber(written: string, wireType: string | undefined): Typed {
  const type = chooseNumberType(written, wireType);
  const isLong = type === 'int64' || type === 'timestamp';
  return { '!': type, value: isLong ? BigInt(written) : Number(written) };
}

function toWire(value: HeaderValue): unknown {
  if (value === null || typeof value === 'string') return value;
  if (value.type === 'number') return toWireNumber(value.value, value.wireType);
  if (value.type === 'boolean') return value.value === 'true';
  if (value.type === 'bytes') return Buffer.from(value.value, 'base64');
  return value.type === 'json' ? JSON.parse(value.value, readNested) : value.value;
}

/** They are stored with plain numbers, and clients expect the count to be a long, as the broker writes it. */
function toWireDeaths(value: HeaderValue): unknown {
  if (typeof value !== 'object' || value?.type !== 'json') return toWire(value);
  return JSON.parse(value.value, (key, nested: unknown) =>
    key === 'count' && Number.isSafeInteger(nested)
      ? toWireNumber(String(nested), 'int64')
      : readNested(key, nested),
  );
}

/** For headers that the kind's rules have kept. */
export function writeOptions(kept: readonly Header[]): Options.Publish {
  const properties: [string, unknown][] = [];
  const headers: [string, unknown][] = [];
  for (const [stored, value] of kept) {
    const { name, isProperty } = readHeaderName(stored);
    const text = typeof value === 'string' ? value : value?.value;
    if (isProperty)
      properties.push([name, typeof SENT_PROPERTIES[name] === 'number' ? Number(text) : text]);
    else headers.push([name, name === 'x-death' ? toWireDeaths(value) : toWire(value)]);
  }
  return { ...Object.fromEntries(properties), headers: Object.fromEntries(headers) };
}
