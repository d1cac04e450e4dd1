import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';

const FORMAT = 1;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** One key for each purpose, so that `NIXIE_SECRET` itself signs and encrypts nothing. */
export function deriveKey(secret: string, purpose: string): Buffer {
  return Buffer.from(hkdfSync('sha256', secret, 'nixie', purpose, 32));
}

/**
 * Encrypts with AES-256-GCM, as format byte, nonce, tag and ciphertext. `owner` names the row, so
 * that a value copied to another row does not open.
 */
export function seal(secret: string, owner: string, value: unknown): Buffer {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv('aes-256-gcm', deriveKey(secret, 'stored secrets'), nonce);
  cipher.setAAD(Buffer.from(owner));
  const encrypted = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
  return Buffer.concat([Buffer.of(FORMAT), nonce, cipher.getAuthTag(), encrypted]);
}

export function unseal(secret: string, owner: string, sealed: Buffer): unknown {
  const tagAt = 1 + NONCE_BYTES;
  const dataAt = tagAt + TAG_BYTES;
  const key = deriveKey(secret, 'stored secrets');
  const decipher = createDecipheriv('aes-256-gcm', key, sealed.subarray(1, tagAt));
  decipher.setAAD(Buffer.from(owner)).setAuthTag(sealed.subarray(tagAt, dataAt));
  return JSON.parse(
    Buffer.concat([decipher.update(sealed.subarray(dataAt)), decipher.final()]).toString(),
  );
}
