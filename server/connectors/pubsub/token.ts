import { createPrivateKey, sign, type KeyObject } from 'node:crypto';
import { z } from 'zod';
import { BrokerError } from '../broker';

const AUDIENCE = 'https://pubsub.googleapis.com/';
/** Google takes no other. */
const LIFETIME_SECONDS = 3600;
const RENEW_AFTER_SECONDS = LIFETIME_SECONDS / 2;

const keyFileSchema = z.object({
  type: z.literal('service_account'),
  client_email: z.string(),
  private_key_id: z.string(),
  private_key: z.string(),
});

/** A parser's own error would quote the key. */
function readKeyFile(text: string): { email: string; id: string; key: KeyObject } {
  try {
    const file = keyFileSchema.parse(JSON.parse(text.trim()));
    const key = createPrivateKey(file.private_key);
    return { email: file.client_email, id: file.private_key_id, key };
  } catch {
    throw new BrokerError(
      'authentication',
      'The service account key cannot be read. Give the whole JSON file, whose type is service_account.',
    );
  }
}

function encode(part: object): string {
  return Buffer.from(JSON.stringify(part)).toString('base64url');
}

/**
 * Gives the bearer token for each request. Google's APIs take a JWT that the key itself has signed, so
 * no token service is called, and the addresses in a key file are never used.
 */
export function createTokenSource(keyFile: string): () => string {
  let current = { token: '', issuedAt: -Infinity };
  return () => {
    const iat = Math.floor(Date.now() / 1000);
    if (iat - current.issuedAt < RENEW_AFTER_SECONDS) return current.token;
    const { email, id, key } = readKeyFile(keyFile);
    const claims = { iss: email, sub: email, aud: AUDIENCE, iat, exp: iat + LIFETIME_SECONDS };
    const signed = `${encode({ alg: 'RS256', typ: 'JWT', kid: id })}.${encode(claims)}`;
    const signature = sign('sha256', Buffer.from(signed), key).toString('base64url');
    current = { token: `${signed}.${signature}`, issuedAt: iat };
    return current.token;
  };
}
