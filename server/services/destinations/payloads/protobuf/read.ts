import type { DescField, DescMessage, Registry } from '@bufbuild/protobuf';
import { BinaryReader, WireType } from '@bufbuild/protobuf/wire';
import { FeatureSet_FieldPresence as Presence } from '@bufbuild/protobuf/wkt';
import { requireShallow, type Allowance } from '../layer';
import { readText, showArray, showObject } from '../values';
import { nameOrigin, ORIGIN_KEY } from './origins';
import { SCALARS } from './scalars';
import { ANY, hasOwnForm, showOwnForm } from './well-known';
import {
  fieldsOf,
  groupRecords,
  isOverridden,
  lastValue,
  listValues,
  scalarOf,
  singleValue,
  splitRecords,
  wireOf,
  type WireRecord,
} from './wire';

type MapField = Extract<DescField, { fieldKind: 'map' }>;

/** Within a message that has no schema, text lies between tags and lengths. */
const TEXT_RUN = /[^\p{Cc}\uFFFD]{1,4096}/gu;
const decoder = new TextDecoder();

/**
 * Shows a message as JSON, with the names that its `.proto` file has. A field that is left out because it
 * is zero is shown, so that paths find it.
 */
export class ProtobufReader {
  readonly unnamedValues = new Set<string>();
  /** Rises with each field, or content of an `Any`, that is left out. */
  unknownCount = 0;

  constructor(
    private readonly registry: Registry,
    private readonly allowance: Allowance,
    /** If given, each message is shown with its origin, and is noted here. */
    readonly origins?: Map<string, Uint8Array>,
  ) {}

  showMessage(message: DescMessage, bytes: Uint8Array, depth = 0): string {
    const own = hasOwnForm(message) ? showOwnForm(message, bytes, this.allowance) : null;
    if (own !== null) return own;
    const members =
      message.typeName === ANY
        ? this.anyMembers(bytes, depth)
        : this.members(message, bytes, depth);
    if (!this.origins || hasOwnForm(message)) return showObject(members, this.allowance);
    const origin = nameOrigin(message, bytes);
    this.origins.set(origin, bytes);
    return showObject([[ORIGIN_KEY, `"${origin}"`], ...members], this.allowance);
  }

  /** Undefined for a field that is not set. */
  showField(field: DescField, records: WireRecord[] = [], depth = 0): string | undefined {
    const { allowance } = this;
    const show = (value: Uint8Array): string => this.showValue(field, value, depth);
    if (field.fieldKind === 'list')
      return showArray(Array.from(listValues(wireOf(field), records, allowance), show), allowance);
    if (field.fieldKind === 'map') {
      const entries = [...this.readMap(field, records)];
      return showObject(
        entries.map(([key, value]) => [key, show(value)]),
        allowance,
      );
    }
    if (records.length === 0 && field.presence !== Presence.IMPLICIT) return undefined;
    return show(singleValue(field, records, allowance));
  }

  showValue(field: DescField, value: Uint8Array, depth = 0): string {
    if (field.message) return this.showMessage(field.message, value, depth + 1);
    return scalarOf(field)?.show(value, this.allowance) ?? '';
  }

  readMap(field: MapField, records: WireRecord[]): Map<string, Uint8Array> {
    const { allowance } = this;
    const keys = SCALARS[field.mapKey];
    const entries = new Map<string, Uint8Array>();
    for (const entry of listValues(WireType.LengthDelimited, records, allowance)) {
      const parts = groupRecords(splitRecords(entry, allowance));
      const key = lastValue(keys.wire, parts.get(1));
      const isText = keys.wire === WireType.LengthDelimited;
      const name = isText ? readText(key) : keys.show(key, allowance);
      const overridden = entries.get(name);
      if (overridden) this.noteUnshown({ wire: wireOf(field), value: overridden });
      entries.set(name, singleValue(field, parts.get(2), allowance));
    }
    return entries;
  }

  readAny(bytes: Uint8Array): { url: string; value: Uint8Array } {
    const parts = groupRecords(splitRecords(bytes, this.allowance));
    return {
      url: readText(lastValue(WireType.LengthDelimited, parts.get(1))),
      value: lastValue(WireType.LengthDelimited, parts.get(2)),
    };
  }

  findType(url: string): DescMessage | undefined {
    return this.registry.getMessage(url.slice(url.lastIndexOf('/') + 1));
  }

  private *members(
    message: DescMessage,
    bytes: Uint8Array,
    depth: number,
  ): Generator<[string, string]> {
    requireShallow(depth);
    const fields = fieldsOf(message);
    const records = splitRecords(bytes, this.allowance);
    const groups = groupRecords(records, fields);
    for (const record of records) {
      const field = fields.get(record.number);
      if (!field) this.unknownCount += 1;
      if (!field || isOverridden(field, record, groups)) this.noteUnshown(record);
    }
    for (const field of fields.values()) {
      const json = this.showField(field, groups.get(field.number), depth);
      if (json !== undefined) yield [field.name, json];
    }
  }

  /** Its bytes are never shown as they are, since no mask could reach into them. */
  private *anyMembers(bytes: Uint8Array, depth: number): Generator<[string, string]> {
    requireShallow(depth);
    const { url, value } = this.readAny(bytes);
    const message = this.findType(url);
    yield ['@type', this.allowance.spendText(JSON.stringify(url))];
    if (!message) {
      this.unknownCount += 1;
      this.noteUnnamed(value);
    } else if (hasOwnForm(message) || message.typeName === ANY)
      yield ['value', this.showMessage(message, value, depth + 1)];
    else yield* this.members(message, value, depth + 1);
  }

  private noteUnshown({ wire, value }: Pick<WireRecord, 'wire' | 'value'>): void {
    if (wire === WireType.Varint) this.unnamedValues.add(String(new BinaryReader(value).int64()));
    else if (wire !== WireType.Bit32 && wire !== WireType.Bit64) this.noteUnnamed(value);
  }

  private noteUnnamed(value: Uint8Array): void {
    for (const [run] of decoder.decode(value).matchAll(TEXT_RUN)) {
      this.allowance.spendValues();
      this.unnamedValues.add(run);
    }
  }
}
