import { createHash, createHmac, pbkdf2Sync, randomBytes } from 'node:crypto';

export interface Account {
  username: string;
  password: string;
  acceptsToken(token: string, extensions: string[]): boolean;
}

/** Takes each message of a client, and gives the answer. Null refuses, and `isDone` lets it in. */
type Login = (message: string) => { answer: string; isDone: boolean } | null;

const DONE = { answer: '', isDone: true };

function startScram(digest: string, { username, password }: Account): Login {
  const hmac = (key: Buffer, text: string) => createHmac(digest, key).update(text).digest();
  const hash = (bytes: Uint8Array) => createHash(digest).update(bytes).digest();
  const salt = randomBytes(16);
  const salted = pbkdf2Sync(password, salt, 4096, hash(salt).length, digest);
  const storedKey = hash(hmac(salted, 'Client Key'));
  let said: string[];
  return (message) => {
    if (!said) {
      const [, first, name, nonce] = /^n,,(n=([^,]*),r=([^,]*))/.exec(message) ?? [];
      if (name?.replaceAll('=2C', ',').replaceAll('=3D', '=') !== username) return null;
      said = [first, `r=${nonce}server,s=${salt.toString('base64')},i=4096`];
      return { answer: said[1], isDone: false };
    }
    const [last, proof] = message.split(',p=');
    const signed = [...said, last].join();
    const signature = hmac(storedKey, signed);
    const clientKey = Buffer.from(proof, 'base64').map((byte, at) => byte ^ signature[at]);
    if (!hash(clientKey).equals(storedKey)) return null;
    const verifier = hmac(hmac(salted, 'Server Key'), signed).toString('base64');
    return { answer: `v=${verifier}`, isDone: true };
  };
}

/** A broker's half of each mechanism. */
export function startLogin(mechanism: string, account: Account): Login {
  if (mechanism.startsWith('SCRAM')) return startScram(`sha${mechanism.slice(-3)}`, account);
  if (mechanism === 'PLAIN')
    return (message) => (message === `\0${account.username}\0${account.password}` ? DONE : null);
  return (message) => {
    const [head, auth, ...rest] = message.split('\x01');
    if (head !== 'n,,' || !auth?.startsWith('auth=Bearer ') || !message.endsWith('\x01\x01'))
      return null;
    const isValid = account.acceptsToken(auth.slice('auth=Bearer '.length), rest.slice(0, -2));
    return isValid ? DONE : { answer: '{"status":"invalid_token"}', isDone: false };
  };
}
