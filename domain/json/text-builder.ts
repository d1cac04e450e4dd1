const PIECES_PER_CHUNK = 4096;

/** Joins millions of small pieces without holding an object for each. */
export class TextBuilder {
  length = 0;
  private joined = '';
  private pieces: string[] = [];

  add(piece: string): void {
    this.length += piece.length;
    if (this.pieces.push(piece) < PIECES_PER_CHUNK) return;
    this.joined += this.pieces.join('');
    this.pieces = [];
  }

  toString(): string {
    return this.joined + this.pieces.join('');
  }
}
