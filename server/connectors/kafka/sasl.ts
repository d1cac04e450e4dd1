import { readExtensions } from '@/domain/brokers/kafka/sasl';
import { BrokerError, type Connection } from '../broker';
import type { Link } from './link';
import { proveWithScram } from './scram';
import { requestToken } from './token';

const SASL_HANDSHAKE = 17;
const SASL_AUTHENTICATE = 36;
const UNSUPPORTED_MECHANISM = 33;
/** A token or a session is given up after this share of its lifetime. */
const RENEW_AT = 0.8;
const MAX_TIMER_MS = 2 ** 31 - 1;

async function shakeHands(link: Link, mechanism: string): Promise<void> {
  const version = link.chooseVersion(SASL_HANDSHAKE, 1);
  const reply = await link.ask({
    key: SASL_HANDSHAKE,
    version,
    write: (body) => body.string(mechanism),
  });
  const code = reply.int16();
  if (code === 0) return;
  const offered = reply.array(() => reply.string()).join(', ');
  throw new BrokerError(
    'configuration',
    code === UNSUPPORTED_MECHANISM && offered
      ? `This port does not take ${mechanism}. It takes ${offered}.`
      : 'This port does not take SASL.',
  );
}

/** Gives what logs each new link in. A broker's own words are never quoted: they may repeat a token. */
export function createLogin(connection: Connection): (link: Link) => Promise<void> {
  const { credentials, options } = connection;
  const { saslMechanism: mechanism, tokenUrl } = options;
  let granted: { value: string; renewAt: number } | null = null;

  async function findToken(): Promise<string> {
    if (tokenUrl === undefined) return (credentials.token ?? '').trim();
    if (granted && performance.now() < granted.renewAt) return granted.value;
    const { value, lifetimeMs } = await requestToken(connection, tokenUrl);
    granted = { value, renewAt: performance.now() + lifetimeMs * RENEW_AT };
    return value;
  }

  function refuse(): never {
    granted = null;
    const what = mechanism === 'OAUTHBEARER' ? 'token' : 'user name or password';
    throw new BrokerError('authentication', `Kafka refused the ${what}.`);
  }

  return async (link) => {
    if (mechanism === undefined) return;
    let sessionMs = 0;
    async function exchange(message: string): Promise<string> {
      const version = link.chooseVersion(SASL_AUTHENTICATE, 0, 1);
      const reply = await link.ask({
        key: SASL_AUTHENTICATE,
        version,
        write: (body) => body.bytes(Buffer.from(message)),
      });
      if (reply.int16() !== 0) refuse();
      reply.string();
      const answer = reply.bytes()?.toString() ?? '';
      sessionMs = version >= 1 ? reply.int64() : 0;
      return answer;
    }

    await shakeHands(link, mechanism);
    if (mechanism === 'PLAIN') {
      await exchange(['', credentials.username, credentials.password].join('\0'));
    } else if (mechanism === 'OAUTHBEARER') {
      const extensions = readExtensions(options.saslExtensions) ?? [];
      const parts = ['n,,', `auth=Bearer ${await findToken()}`, ...extensions, '', ''];
      // Any answer but an empty one describes a refusal.
      if ((await exchange(parts.join('\x01'))) !== '') refuse();
    } else {
      await proveWithScram(mechanism.endsWith('256') ? 'sha256' : 'sha512', credentials, exchange);
    }
    // A broker drops a connection that it is asked on after its session, which would leave a send's outcome unknown.
    if (sessionMs > 0)
      setTimeout(link.retire, Math.min(sessionMs * RENEW_AT, MAX_TIMER_MS)).unref();
  };
}
