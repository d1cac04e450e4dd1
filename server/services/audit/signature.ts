import { createPrivateKey, createPublicKey, sign, verify } from 'node:crypto';

/** What stands before an Ed25519 key's 32 bytes in PKCS #8, and in SPKI. */
const PRIVATE_PREFIX = '302e020100300506032b657004220420';
const PUBLIC_PREFIX = '302a300506032b6570032100';

/** Signed with the values, so that a signature cannot be moved to a statement of another kind. */
type Kind = 'checkpoint' | 'bundle' | 'full check';

export interface Signed {
  publicKey: string;
  signature: string;
}

export interface Signer {
  publicKey: string;
  sign(kind: Kind, values: unknown[]): Signed;
}

function toMessage(kind: Kind, values: unknown[]): Buffer {
  return Buffer.from(JSON.stringify([`nixie audit ${kind}`, ...values]));
}

export function createSigner(privateKey: string): Signer {
  const der = Buffer.from(PRIVATE_PREFIX + privateKey, 'hex');
  const key = createPrivateKey({ key: der, format: 'der', type: 'pkcs8' });
  const spki = createPublicKey(key).export({ format: 'der', type: 'spki' });
  const publicKey = spki.toString('hex').slice(PUBLIC_PREFIX.length);
  return {
    publicKey,
    sign: (kind, values) => ({
      publicKey,
      signature: sign(null, toMessage(kind, values), key).toString('hex'),
    }),
  };
}

/** Says only that the named key signed it. Whether that key is trusted is for the caller to ask. */
export function isSigned(kind: Kind, values: unknown[], { publicKey, signature }: Signed): boolean {
  const key = Buffer.from(PUBLIC_PREFIX + publicKey, 'hex');
  const message = toMessage(kind, values);
  try {
    return verify(
      null,
      message,
      { key, format: 'der', type: 'spki' },
      Buffer.from(signature, 'hex'),
    );
  } catch {
    return false;
  }
}
