/*
 * Kafka's primitive types. Later versions of a request are "flexible": lengths are varints, one
 * above their value, and each structure ends with tagged fields.
 */

export class WireReader {
  private at = 0;

  constructor(
    private readonly buffer: Buffer,
    private readonly isFlexible = false,
  ) {}

  get left(): number {
    return this.buffer.length - this.at;
  }

  private advance(length: number): number {
    if (length < 0 || length > this.left) throw new Error('Kafka sent data that ends too soon');
    this.at += length;
    return this.at - length;
  }

  raw(length: number): Buffer {
    return this.buffer.subarray(this.advance(length), this.at);
  }

  int8(): number {
    return this.buffer.readInt8(this.advance(1));
  }

  int16(): number {
    return this.buffer.readInt16BE(this.advance(2));
  }

  int32(): number {
    return this.buffer.readInt32BE(this.advance(4));
  }

  /** Offsets, times and producers' ids all stay far below 2^53. */
  int64(): number {
    return Number(this.buffer.readBigInt64BE(this.advance(8)));
  }

  private unsigned(): number {
    let value = 0;
    for (let scale = 1; scale < 2 ** 70; scale *= 128) {
      const byte = this.buffer.readUInt8(this.advance(1));
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
    throw new Error('Kafka sent a number that does not end');
  }

  varint(): number {
    const zigzag = this.unsigned();
    return zigzag % 2 === 0 ? zigzag / 2 : -(zigzag + 1) / 2;
  }

  private sized(length: number): Buffer | null {
    return length < 0 ? null : this.raw(length);
  }

  varBytes(): Buffer | null {
    return this.sized(this.varint());
  }

  bytes(): Buffer | null {
    return this.sized(this.isFlexible ? this.unsigned() - 1 : this.int32());
  }

  string(): string | null {
    return this.sized(this.isFlexible ? this.unsigned() - 1 : this.int16())?.toString() ?? null;
  }

  array<Item>(read: () => Item): Item[] {
    const count = this.isFlexible ? this.unsigned() - 1 : this.int32();
    const items: Item[] = [];
    while (items.length < count) items.push(read());
    return items;
  }

  skipTags(): void {
    for (let count = this.isFlexible ? this.unsigned() : 0; count > 0; count -= 1) {
      this.unsigned();
      this.raw(this.unsigned());
    }
  }
}

export class WireWriter {
  private readonly parts: Uint8Array[] = [];

  constructor(private readonly isFlexible = false) {}

  raw(bytes: Uint8Array): this {
    this.parts.push(bytes);
    return this;
  }

  private int(value: number, size: number): this {
    const bytes = Buffer.allocUnsafe(size);
    bytes.writeIntBE(value, 0, size);
    return this.raw(bytes);
  }

  int8(value: number): this {
    return this.int(value, 1);
  }

  int16(value: number): this {
    return this.int(value, 2);
  }

  int32(value: number): this {
    return this.int(value, 4);
  }

  int64(value: number): this {
    const bytes = Buffer.allocUnsafe(8);
    bytes.writeBigInt64BE(BigInt(value));
    return this.raw(bytes);
  }

  private unsigned(value: number): this {
    const bytes: number[] = [];
    let rest = value;
    for (; rest >= 0x80; rest = Math.floor(rest / 128)) bytes.push((rest % 128) + 0x80);
    return this.raw(Buffer.from([...bytes, rest]));
  }

  varint(value: number): this {
    return this.unsigned(value < 0 ? -2 * value - 1 : 2 * value);
  }

  private length(length: number | undefined, size: number): this {
    return this.isFlexible ? this.unsigned((length ?? -1) + 1) : this.int(length ?? -1, size);
  }

  private unlessNull(bytes: Uint8Array | null): this {
    return bytes === null ? this : this.raw(bytes);
  }

  varBytes(bytes: Uint8Array | null): this {
    return this.varint(bytes?.length ?? -1).unlessNull(bytes);
  }

  bytes(bytes: Uint8Array | null): this {
    return this.length(bytes?.length, 4).unlessNull(bytes);
  }

  string(text: string | null): this {
    const bytes = text === null ? null : Buffer.from(text);
    return this.length(bytes?.length, 2).unlessNull(bytes);
  }

  array<Item>(items: readonly Item[] | null, write: (item: Item) => unknown): this {
    this.length(items?.length, 4);
    for (const item of items ?? []) write(item);
    return this;
  }

  noTags(): this {
    return this.isFlexible ? this.unsigned(0) : this;
  }

  toBuffer(): Buffer {
    return Buffer.concat(this.parts);
  }
}
