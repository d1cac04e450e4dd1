import type { FieldError } from '../../common/replies';
import type { BrokerAddress } from '../kind';

export const MECHANISMS = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER'] as const;

const SASL_CREDENTIALS = ['username', 'password', 'token'];
const OAUTH_OPTIONS = ['tokenUrl', 'tokenScope', 'saslExtensions'];

/** From `name=value, name=value`. Null if an entry is not as RFC 7628 wants it. */
export function readExtensions(text = ''): string[] | null {
  const pairs = text
    .split(',')
    .map((pair) => pair.trim())
    .filter(Boolean);
  return pairs.every((pair) => /^(?!auth=)[A-Za-z]+=[ -~]+$/.test(pair)) ? pairs : null;
}

function listNeeded({ saslMechanism, tokenUrl }: BrokerAddress['options']): string[] {
  if (saslMechanism === undefined) return [];
  const isStatic = saslMechanism === 'OAUTHBEARER' && tokenUrl === undefined;
  return isStatic ? ['token'] : ['username', 'password'];
}

/** Refuses a way of logging in that lacks a part, or has one that would be silently left unused. */
export function refuseLogin({ options }: BrokerAddress, given: string[]): FieldError | null {
  const { saslMechanism: mechanism, tokenUrl, clientCertificate } = options;
  const stray = mechanism !== 'OAUTHBEARER' && OAUTH_OPTIONS.find((name) => name in options);
  if (stray) return { field: `options.${stray}`, message: 'It is used only with OAUTHBEARER' };

  const needed = listNeeded(options);
  const unused = SASL_CREDENTIALS.find((name) => given.includes(name) && !needed.includes(name));
  if (unused && mechanism === undefined) {
    const message = `Say how the credentials are used: ${MECHANISMS.join(', ')}`;
    return { field: 'options.saslMechanism', message };
  }
  const way = mechanism === 'OAUTHBEARER' ? `${tokenUrl ? 'a' : 'no'} token URL` : mechanism;
  const missing = needed.find((name) => !given.includes(name));
  if (missing) return { field: `credentials.${missing}`, message: `Required with ${way}` };
  if (unused) return { field: `credentials.${unused}`, message: `It is not used with ${way}` };

  if (given.includes('clientKey') === (clientCertificate !== undefined)) return null;
  return clientCertificate === undefined
    ? { field: 'options.clientCertificate', message: 'Required with a client key' }
    : { field: 'credentials.clientKey', message: 'Required with a client certificate' };
}
