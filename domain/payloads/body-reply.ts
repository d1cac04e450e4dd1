import { decodeText, type BodyKind, type Inspected } from './body';
import { readUnpacking, type Unpacking } from './packing';

/** A body as the API gives it: the payload, if it is packed, and perhaps only its start. */
export interface Body extends Unpacking, Inspected {
  bytes: Uint8Array;
  /** Of the whole body, as `kind` is. */
  sizeBytes: number;
  /** Only the start was read. */
  cut: boolean;
  masked: boolean;
}

/** A cut can fall inside a character, which must not make text look binary. */
function dropLastCharacter(bytes: Uint8Array): Uint8Array {
  const start = bytes.findLastIndex((byte) => (byte & 0xc0) !== 0x80);
  return bytes.subarray(0, Math.max(start, bytes.length - 4));
}

export async function readBodyReply(reply: Response): Promise<Body> {
  const { headers } = reply;
  const bytes = new Uint8Array(await reply.arrayBuffer());
  const sizeBytes = Number(headers.get('nixie-size'));
  const kind = headers.get('nixie-kind') as BodyKind;
  const text =
    kind === 'binary' ? null : (decodeText(bytes) ?? decodeText(dropLastCharacter(bytes)));
  const masked = headers.get('nixie-masked') === 'true';
  return {
    bytes,
    kind,
    text,
    sizeBytes,
    cut: bytes.length < sizeBytes,
    masked,
    ...readUnpacking(headers),
  };
}

/** Text is `txt` whatever it holds, since a browser would run a saved page or XML file. */
export function chooseExtension(kind: BodyKind, bytes: Uint8Array): string {
  if (kind === 'binary') return bytes[0] === 0x1f && bytes[1] === 0x8b ? 'gz' : 'bin';
  return kind === 'json' ? 'json' : 'txt';
}
