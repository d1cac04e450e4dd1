import type { CollectorHealth } from './replies';

/** The first that fits a collector's error. */
const TROUBLES: [RegExp, string][] = [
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
    /NOT.FOUND|not.?exist|NonExistent|no such|there is no/i,
    'Its queue, or something else that its settings name, does not exist.',
  ],
  [
    /ETIMEDOUT|E(HOST|NET)UNREACH|timed? ?out|no (answer|reply) (with)?in/i,
    'Its source does not answer.',
  ],
  [/ECONNRESET|EPIPE|closed|hang up/i, 'Its source drops the connection.'],
  [/could not (be )?store/i, 'Nixie cannot store what it reads.'],
];

/** Why a collector is out of contact, in Nixie's own words: a broker's can hold addresses and names. */
export function describeTrouble(health: CollectorHealth, lastError: string | null): string | null {
  if (health !== 'silent' && health !== 'failing') return null;
  if (lastError === null) return 'No worker is reading it, or a read has not returned.';
  const [, text] = TROUBLES.find(([pattern]) => pattern.test(lastError)) ?? [];
  return text ?? 'Reading fails with an error that an admin can see on its page.';
}
