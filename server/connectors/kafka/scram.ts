import { createHash, createHmac, pbkdf2, randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { BrokerError } from '../broker';

/** Kafka allows from 4,096 to 16,384. Fewer would help a false broker to guess the password. */
const MIN_ITERATIONS = 4096;
const MAX_ITERATIONS = 100_000;

/** The client's half of RFC 5802. `exchange` sends one message, and gives the answer. */
export async function proveWithScram(
  digest: 'sha256' | 'sha512',
  { username = '', password = '' }: Record<string, string>,
  exchange: (message: string) => Promise<string>,
): Promise<void> {
  const untrusted = new BrokerError(
    'authentication',
    'The broker did not prove that it knows this user’s password.',
  );
  const hmac = (key: Buffer, text: string): Buffer => createHmac(digest, key).update(text).digest();

  const ownNonce = randomBytes(18).toString('hex');
  const first = `n=${username.replaceAll('=', '=3D').replaceAll(',', '=2C')},r=${ownNonce}`;
  const challenge = await exchange(`n,,${first}`);
  const [, nonce = '', salt = '', count] = /^r=([^,]+),s=([^,]+),i=(\d+)/.exec(challenge) ?? [];
  const iterations = Number(count);
  const isSound = iterations >= MIN_ITERATIONS && iterations <= MAX_ITERATIONS;
  if (!nonce.startsWith(ownNonce) || !isSound) throw untrusted;

  const length = digest === 'sha256' ? 32 : 64;
  const saltBytes = Buffer.from(salt, 'base64');
  const salted = await promisify(pbkdf2)(password, saltBytes, iterations, length, digest);
  const last = `c=biws,r=${nonce}`;
  const signed = [first, challenge, last].join();
  const clientKey = hmac(salted, 'Client Key');
  const signature = hmac(createHash(digest).update(clientKey).digest(), signed);
  const proof = Buffer.from(clientKey.map((byte, at) => byte ^ signature.readUInt8(at)));

  const [verifier] = (await exchange(`${last},p=${proof.toString('base64')}`)).split(',');
  if (verifier !== `v=${hmac(hmac(salted, 'Server Key'), signed).toString('base64')}`)
    throw untrusted;
}
