import { MAX_JSON_DEPTH } from '../limits';

const OPEN_BRACE = 0x7b;

/**
 * The arrays and objects that are open at a place in a text. Past the depth limit only their kind
 * is kept, in one bit each, since a request may be nothing but brackets.
 */
export class Brackets {
  level = 0;
  private readonly starts: number[] = [];
  private readonly objectBits: number[] = [];

  open(text: string, at: number): void {
    const { level, objectBits } = this;
    const word = level >> 5;
    const bit = 1 << (level & 31);
    const bits = objectBits[word] ?? 0;
    objectBits[word] = text.charCodeAt(at) === OPEN_BRACE ? bits | bit : bits & ~bit;
    if (level <= MAX_JSON_DEPTH) this.starts[level] = at;
    this.level += 1;
  }

  /** Whether the innermost is an object. */
  get inObject(): boolean {
    const level = this.level - 1;
    return ((this.objectBits[level >> 5] ?? 0) & (1 << (level & 31))) !== 0;
  }

  /** Gives where the innermost began, unless it is past the depth limit. */
  close(): number | undefined {
    this.level -= 1;
    return this.starts[this.level];
  }
}
