import type { CollectorHealth } from './replies';

/** The first that fits a collector's error. */
const TROUBLES: [RegExp, string][] = [
  [/NIXIE_SECRET/, 'Its stored credentials no longer open. An admin must enter them again.'],
  [/^The proxy in /, 'The proxy that Nixie calls out through does not connect it to its source.'],
  [
    /What answers on this port|not answer as|and not as|is not Pub\/Sub’s/,
    'What answers at its address is not this kind of source. The port, or its use of TLS, may be wrong.',
  ],
  [/ECONNREFUSED/, 'Its source refuses connections.'],
  [/ENOTFOUND|EAI_AGAIN/, 'The name of its source’s host cannot be looked up.'],
  [/address is refused/, 'Nixie is not allowed to connect to its address.'],
  [/certificate|\bTLS\b|\bSSL\b/i, 'A secure connection to its source cannot be made.'],
  [
    /password|credential|authenticat|NOAUTH|WRONGPASS|InvalidClientTokenId|ExpiredToken|SignatureDoesNotMatch/i,
    'Its credentials are missing, or its source refuses them.',
  ],
  [
    /denied|ACCESS.REFUSED|NOPERM|not authori[sz]ed|forbidden/i,
    'Its account is not permitted to read the queue.',
  ],
  [
    /NOT.FOUND|not.?exist|NonExistent|no such|there is no|has no (\w+ )?(queue|subscription|topic)|has never used/i,
    'Its queue, or something else that its settings name, does not exist.',
  ],
  [
    /ETIMEDOUT|E(HOST|NET)UNREACH|timed? ?out|no (answer|reply) (with)?in/i,
    'Its source does not answer.',
  ],
  [
    /ECONNRESET|EPIPE|closed|hang up/i,
    'Its source drops the connection. If it has never connected, the port may be wrong.',
  ],
  [
    /too many|throttl|rate exceeded|quota|RESOURCE.EXHAUSTED|out of memory|\bOOM\b/i,
    'Its source is at one of its limits, such as of connections, memory or requests.',
  ],
  [
    /unavailable|internal.?(server|error|failure)|LOADING|READONLY|CLUSTERDOWN|shut(ting)? ?down|starting up|answered 5\d\d/i,
    'Its source is reached, and says that it is not working at present.',
  ],
  [/RESOURCE.LOCKED|exclusive/i, 'Another program has its queue to itself.'],
  [
    /is a stream|pushes or exports|no usable|syntax error/i,
    'Its queue is of a kind or a shape that it cannot read with its settings.',
  ],
  [/could not (be )?store/i, 'Nixie cannot store what it reads.'],
];

const UNKNOWN =
  'It gets an answer that it cannot use, so its address, port or options may not fit its source. An admin can see the exact error on its page.';

/** Why a collector is out of contact, in Nixie's own words: a broker's can hold addresses and names. */
export function describeTrouble(health: CollectorHealth, lastError: string | null): string | null {
  if (health !== 'silent' && health !== 'failing') return null;
  if (lastError === null) return 'No worker is reading it, or a read has not returned.';
  const [, text] = TROUBLES.find(([pattern]) => pattern.test(lastError)) ?? [];
  return text ?? UNKNOWN;
}
