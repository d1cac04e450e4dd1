import { decodeBase64 } from '../common/base64';
import { CONTAINS_JSON, MAX_STRING_DEPTH } from '../json/nested';
import { forEachToken, isOpening, readString, scanJson } from '../json/scan';
import { isUnreadableData, readBase64 } from '../masking/encoded';
import { MASK } from '../masking/policy';
import { removeCredentials } from '../masking/text';
import { decodeText } from '../payloads/body';
import { readHeaderName, type Header } from '../payloads/header';
import type { HeaderValue } from '../payloads/header-value';
import {
  listAncestry,
  MAX_FIELD_NAME_LENGTH,
  MAX_FIELD_VALUE_LENGTH,
  spellNumber,
  type FieldRoot,
} from './field-name';
import { formatQuery } from './query';

export interface Field {
  /** As a query names it: `body.lines.sku`, `header.x-app-version`. */
  name: string;
  /** Null unless its kind is `text` or `number`. `true`, `false` and `null` are text. */
  value: string | null;
  /**
   * An `other` has no value that can be asked for: it is too long, or an empty array or object.
   * An `unknown` is hidden or was not read, and so is anything that may be beneath it.
   */
  kind: 'text' | 'number' | 'other' | 'unknown';
}

/** What can be searched of a body, or of some headers. */
export interface Reading {
  fields: Field[];
  /** The visible values, whatever their length. */
  texts: string[];
  /** Whether values were left out of `texts`. */
  isCut: boolean;
}

const MAX_FIELDS: Record<FieldRoot, number> = { body: 1500, header: 300 };
const MAX_VALUES_READ = 20_000;

class FieldReader {
  private readonly fields: Field[] = [];
  /** The kinds that each value of each name has been listed with. */
  private readonly seen = new Map<string, Map<string | null, string>>();
  private readonly texts = new Set<string>();
  private valuesRead = 0;

  constructor(private readonly root: FieldRoot) {}

  private get isSpent(): boolean {
    return this.valuesRead > MAX_VALUES_READ;
  }

  add(name: string, kind: Field['kind'], value: string | null = null): void {
    if (name.length > MAX_FIELD_NAME_LENGTH) {
      // No query can name it, but it shows that what holds it is there.
      return this.add(name.slice(0, name.lastIndexOf('.', MAX_FIELD_NAME_LENGTH)), 'other');
    }
    if (value !== null && value.length > MAX_FIELD_VALUE_LENGTH) return this.add(name, 'other');
    if (name === this.root && kind !== 'unknown') return;
    const values = this.seen.get(name) ?? new Map<string | null, string>();
    const kinds = values.get(value) ?? '';
    if (kinds.includes(kind)) return;
    if (name !== this.root && this.fields.length >= MAX_FIELDS[this.root])
      return this.add(this.root, 'unknown');
    this.seen.set(name, values.set(value, kinds + kind));
    this.fields.push({ name, value, kind });
  }

  readText(name: string, text: string, depth = 0): void {
    if ((this.valuesRead += 1) > MAX_VALUES_READ) return;
    const isJson = text !== MASK && CONTAINS_JSON.test(text) && scanJson(text) !== null;
    const isMasked = text.includes(MASK);
    if (isJson && depth < MAX_STRING_DEPTH) {
      if (!isMasked && text.length <= MAX_FIELD_VALUE_LENGTH) this.add(name, 'text', text);
      return this.readJson(name, text, depth + 1);
    }
    if (text !== MASK) this.texts.add(isMasked ? text.replaceAll(MASK, ' ') : text);
    if (!isMasked) this.add(name, 'text', text);
    if (isMasked || isJson || isUnreadableData(text)) this.add(name, 'unknown');
  }

  private readStringToken(name: string, token: string, depth: number): void {
    const text = readString(token);
    this.readText(name, text, depth);
    // Masks follow their paths into base64 only in a body.
    const decoded = this.root === 'body' ? readBase64(text) : '';
    if (decoded === '') return;
    if (depth < MAX_STRING_DEPTH && CONTAINS_JSON.test(decoded) && scanJson(decoded))
      this.readJson(name, decoded, depth + 1);
    else if (isUnreadableData(decoded)) this.add(name, 'unknown');
  }

  readLiteral(name: string, literal: string): void {
    this.valuesRead += 1;
    const number = spellNumber(literal);
    if (number !== null) this.texts.add(literal);
    this.add(name, number === null ? 'text' : 'number', number ?? literal);
  }

  private readEmpty(name: string): void {
    this.valuesRead += 1;
    this.add(name, 'other');
  }

  readJson(top: string, json: string, depth = 0): void {
    const open: { name: string; keyed: boolean }[] = [];
    let name = top;
    let previous = '';
    forEachToken(json, (token, _, skipTo) => {
      if (this.isSpent) return skipTo(json.length);
      const parent = open.at(-1);
      if (isOpening(token)) open.push({ name, keyed: token === '{' });
      else if (token === '}' || token === ']') {
        name = open.pop()?.name ?? top;
        if (isOpening(previous)) this.readEmpty(name);
      } else if (parent?.keyed && (previous === '{' || previous === ',')) {
        const key = readString(token).slice(0, MAX_FIELD_NAME_LENGTH);
        const isPastNaming = parent.name.length > MAX_FIELD_NAME_LENGTH;
        name = isPastNaming
          ? parent.name
          : `${parent.name}.${this.root === 'header' ? key.toLowerCase() : key}`;
      } else if (token.startsWith('"')) this.readStringToken(name, token, depth);
      else if (token !== ':' && token !== ',') this.readLiteral(name, token);
      previous = token;
    });
  }

  finish(): Reading {
    if (this.isSpent) this.add(this.root, 'unknown');
    return { fields: this.fields, texts: [...this.texts], isCut: this.isSpent };
  }
}

/** Of a body as it may be shown, or null for one that is not text. Only JSON has fields that are known. */
export function readBodyFields(
  shown: string | null,
  isJson = scanJson(shown ?? '') !== null,
): Reading & { isOpaque: boolean } {
  const reader = new FieldReader('body');
  if (shown !== null && isJson) {
    reader.readJson('body', shown);
    return { ...reader.finish(), isOpaque: false };
  }
  reader.add('body', 'unknown');
  const isOpaque = shown === null || shown === MASK;
  return { ...reader.finish(), texts: isOpaque ? [] : [shown], isOpaque };
}

function readHeader(reader: FieldReader, name: string, value: HeaderValue): void {
  if (value === null) return reader.readLiteral(name, 'null');
  if (typeof value === 'string') return reader.readText(name, value);
  if (value.type === 'redacted') return reader.add(name, 'unknown');
  if (value.type === 'number') return reader.readLiteral(name, value.value);
  if (value.type !== 'bytes') return reader.readText(name, value.value);
  const bytes = decodeBase64(value.value);
  const text = bytes && decodeText(bytes);
  if (text === null) reader.add(name, 'unknown');
  else reader.readText(name, removeCredentials(text));
}

export function readHeaderFields(shown: readonly Header[]): Reading {
  const reader = new FieldReader('header');
  for (const [stored, value] of shown)
    readHeader(reader, `header.${readHeaderName(stored).name.toLowerCase()}`, value);
  return reader.finish();
}

/**
 * Each distinct value of a masked body and its masked headers. Positions in arrays are no part of a
 * name, and JSON inside a string is gone into. Where there are too many, or the body is not JSON, the
 * list has an `unknown` named just `body` or `header`.
 */
export function listFields(shownJson: string | null, shownHeaders: readonly Header[]): Field[] {
  return [...readHeaderFields(shownHeaders).fields, ...readBodyFields(shownJson).fields];
}

/** Whether an item with these fields is known to lack one, as `lacksFieldQuery` asks. */
export function lacksField(fields: readonly Field[], name: string): boolean {
  const ancestry = listAncestry(name);
  return !fields.some(
    (field) =>
      field.name === name ||
      field.name.startsWith(`${name}.`) ||
      (field.kind === 'unknown' && ancestry.includes(field.name)),
  );
}

export function fieldQuery(name: string, value: string): string {
  return formatQuery([{ qualifier: 'field', field: name, values: [value], negated: false }]);
}

export function lacksFieldQuery(name: string): string {
  return formatQuery([{ qualifier: 'has', values: [name], negated: true }]);
}
