import { MAX_BODY_BYTES } from '@/domain/common/limits';
import type { Packing, Undecoded } from '@/domain/payloads/packing';
import type { PatchOperation } from '@/domain/payloads/replies';

/** One packing that was taken off a body. */
export interface Layer {
  name: Packing;
  /** It with its content. */
  packed: Uint8Array;
  /** What was inside it. */
  bytes: Uint8Array;
  /** What is not in `bytes`, because its schema has no name for it or a later value replaced it. */
  unnamedValues?: string[];
  /** Packs other content as this was packed. `patch` is what made the payload, if one did. */
  pack(content: Uint8Array, patch?: readonly PatchOperation[]): Uint8Array;
}

export class DecodeError extends Error {
  constructor(readonly reason: Undecoded) {
    super(reason);
  }
}

const MAX_VALUES = 1_000_000;
/** A level of a schema can be two of JSON, which has a limit of its own. */
const MAX_DEPTH = 90;

/** A few bytes can stand for any number of values, so a codec pays for each before it makes it. */
export class Allowance {
  private values: number;

  constructor(private bytes = MAX_BODY_BYTES) {
    this.values = MAX_VALUES * (bytes / MAX_BODY_BYTES);
  }

  spendValues(count = 1): void {
    this.values -= count;
    if (this.values < 0) throw new DecodeError('too_large');
  }

  spendBytes(count: number): void {
    this.bytes -= count;
    if (this.bytes < 0) throw new DecodeError('too_large');
  }

  /** With the comma or colon that follows it. */
  spendText(text: string): string {
    this.spendBytes(text.length + 1);
    return text;
  }
}

export function requireShallow(depth: number): void {
  if (depth > MAX_DEPTH) throw new DecodeError('mismatch');
}
