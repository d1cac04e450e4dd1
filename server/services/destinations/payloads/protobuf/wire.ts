import type { DescField, DescMessage } from '@bufbuild/protobuf';
import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { DecodeError, type Allowance } from '../layer';
import { enumerated, SCALARS, type Scalar } from './scalars';

export const NO_BYTES = new Uint8Array();

/** One tag and its value. It holds places, since a view of the bytes takes far more memory. */
export class WireRecord {
  constructor(
    readonly number: number,
    readonly wire: WireType,
    private readonly message: Uint8Array,
    readonly start: number,
    private readonly valueStart: number,
    private readonly end: number,
  ) {}

  get whole(): Uint8Array {
    return this.message.subarray(this.start, this.end);
  }

  /** Without its tag and length. */
  get value(): Uint8Array {
    return this.message.subarray(this.valueStart, this.end);
  }
}

export function splitRecords(message: Uint8Array, allowance: Allowance): WireRecord[] {
  const reader = new BinaryReader(message);
  const records = [];
  while (reader.pos < reader.len) {
    allowance.spendValues();
    const start = reader.pos;
    const [number, wire] = reader.tag();
    const value = wire === WireType.LengthDelimited ? reader.bytes() : reader.skip(wire, number);
    records.push(
      new WireRecord(number, wire, message, start, reader.pos - value.length, reader.pos),
    );
  }
  return records;
}

export function writeRecord(number: number, wire: WireType, value: Uint8Array): Uint8Array {
  const writer = new BinaryWriter().tag(number, wire);
  return (wire === WireType.LengthDelimited ? writer.bytes(value) : writer.raw(value)).finish();
}

const knownFields = new WeakMap<DescMessage, Map<number, DescField>>();

/** By number. Groups, which Protobuf has given up, are kept as unknown fields are. */
export function fieldsOf(message: DescMessage): Map<number, DescField> {
  let fields = knownFields.get(message);
  if (!fields) {
    const read = message.fields.filter(
      (one) => !('delimitedEncoding' in one && one.delimitedEncoding),
    );
    fields = new Map(read.map((field) => [field.number, field]));
    knownFields.set(message, fields);
  }
  return fields;
}

/** By number, in order. Of the fields in a `oneof`, only the last counts. */
export function groupRecords(
  records: WireRecord[],
  fields?: Map<number, DescField>,
): Map<number, WireRecord[]> {
  const groups = new Map<number, WireRecord[]>();
  for (const record of records) {
    const { number } = record;
    const group = groups.get(number) ?? [];
    if (group.length === 0)
      for (const rival of fields?.get(number)?.oneof?.fields ?? []) groups.delete(rival.number);
    groups.set(number, group);
    group.push(record);
  }
  return groups;
}

/** Whether a later record takes its place, as in two messages that were joined. */
export function isOverridden(
  field: DescField,
  record: WireRecord,
  groups: Map<number, WireRecord[]>,
): boolean {
  const group = groups.get(field.number);
  if (field.fieldKind === 'scalar' || field.fieldKind === 'enum') return record !== group?.at(-1);
  return record.start < (group?.[0]?.start ?? Infinity);
}

/** Of a field's values, whether it holds one, a list or a map of them. Undefined for a message. */
export function scalarOf(field: DescField): Scalar | undefined {
  if (field.enum) return enumerated(field.enum);
  return field.scalar === undefined ? undefined : SCALARS[field.scalar];
}

export function wireOf(field: DescField): WireType {
  return scalarOf(field)?.wire ?? WireType.LengthDelimited;
}

function valueAs(wire: WireType, record: WireRecord): Uint8Array {
  if (record.wire !== wire) throw new DecodeError('mismatch');
  return record.value;
}

const ZEROS = { [WireType.Varint]: 1, [WireType.Bit32]: 4, [WireType.Bit64]: 8 };

/** The last scalar, or its zero where there is none. */
export function lastValue(wire: WireType, records: WireRecord[] = []): Uint8Array {
  const last = records.at(-1);
  return last ? valueAs(wire, last) : new Uint8Array(ZEROS[wire as keyof typeof ZEROS] ?? 0);
}

/** The value of a field that holds one. The parts of a message that is given twice are merged. */
export function singleValue(
  field: DescField,
  records: WireRecord[] = [],
  allowance: Allowance,
): Uint8Array {
  if (!field.message || records.length < 2) return lastValue(wireOf(field), records);
  const parts = records.map((record) => valueAs(WireType.LengthDelimited, record));
  for (const { length } of parts) allowance.spendBytes(length);
  return Buffer.concat(parts);
}

/** A list's values, whether they are packed into one record or have one each. */
export function* listValues(
  wire: WireType,
  records: WireRecord[],
  allowance: Allowance,
): Generator<Uint8Array> {
  for (const record of records) {
    if (record.wire === wire) {
      yield record.value;
      continue;
    }
    const reader = new BinaryReader(valueAs(WireType.LengthDelimited, record));
    while (reader.pos < reader.len) {
      allowance.spendValues();
      yield reader.skip(wire);
    }
  }
}
