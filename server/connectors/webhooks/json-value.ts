import { splitPointer } from '@/domain/json/pointer';
import { isOpening, JsonSyntaxError, JsonText, readString, type Span } from '@/domain/json/scan';

const BOM = Buffer.from('\uFEFF');
const NOT_ASCII = /[\x80-\xff]/;

/**
 * A value in a webhook's body. The body is scanned as Latin-1, so positions are byte offsets and
 * neither bytes that are not UTF-8 nor any depth of nesting keep the envelope from being read.
 */
export class JsonValue {
  private constructor(
    private readonly body: Buffer,
    private readonly json: JsonText,
    private readonly span: Span,
  ) {}

  /** Undefined when the bytes are not JSON. */
  static read(bytes: Buffer): JsonValue | undefined {
    const body = BOM.every((byte, at) => bytes[at] === byte) ? bytes.subarray(BOM.length) : bytes;
    try {
      const json = new JsonText(body.toString('latin1'));
      return new JsonValue(body, json, json.root);
    } catch (error) {
      if (error instanceof JsonSyntaxError) return undefined;
      throw error;
    }
  }

  /** The first character, which tells the kind of value. */
  get opening(): string {
    return this.json.text.charAt(this.span.start);
  }

  get written(): Buffer {
    return this.body.subarray(this.span.start, this.span.end);
  }

  get string(): string | undefined {
    return this.opening === '"' ? readString(this.written.toString()) : undefined;
  }

  /** A string, or a number as it was written. */
  get text(): string | undefined {
    return /[-\d]/.test(this.opening) ? this.written.toString() : this.string;
  }

  /** An object's members by key, or an array's by index. */
  *entries(): Generator<[string, JsonValue]> {
    if (!isOpening(this.opening)) return;
    let index = 0;
    for (const entry of this.json.entries(this.span)) {
      const { key } = entry;
      yield [key ? this.stringAt(key) : `${index++}`, new JsonValue(this.body, this.json, entry)];
    }
  }

  private stringAt(span: Span): string {
    const scanned = this.json.slice(span);
    const isAscii = !NOT_ASCII.test(scanned);
    return readString(isAscii ? scanned : this.body.toString('utf8', span.start, span.end));
  }

  /** Of a repeated key the last counts, as it will for a receiver that parses the body. */
  pick<Name extends string>(...names: Name[]): Partial<Record<Name, JsonValue>> {
    const found = Object.create(null) as Partial<Record<Name, JsonValue>>;
    for (const [key, value] of this.entries()) {
      if (names.includes(key as Name)) found[key as Name] = value;
    }
    return found;
  }

  at(pointer: string): JsonValue | undefined {
    return splitPointer(pointer).reduce<JsonValue | undefined>(
      (value, segment) => value?.pick(segment)[segment],
      this,
    );
  }
}
