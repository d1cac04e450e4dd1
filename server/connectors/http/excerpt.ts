import { toStorable } from '@/domain/input';
import { maskText } from '@/domain/mask-text';
import type { Outgoing } from '../connector';

const MAX_EXCERPT_LENGTH = 2048;
/** Shorter parts of a credential or a query are words such as `Bearer`, not secrets. */
const MIN_PART_LENGTH = 8;

function listSecrets({ url, secrets }: Outgoing['destination']): string[] {
  const whole = Object.values(secrets.headers);
  if (secrets.signing) whole.push(secrets.signing.secret.replace(/^whsec_/, ''));
  const parts = whole.flatMap((secret) => secret.split(/[\s,;="]+/));
  if (URL.canParse(url)) parts.push(...new URL(url).searchParams.values());

  const credentials = whole.flatMap((secret) => {
    const [, scheme, token = ''] = /^(Bearer|Basic|Token) +(\S+)$/i.exec(secret) ?? [];
    if (scheme?.toLowerCase() !== 'basic') return [token];
    const pair = Buffer.from(token, 'base64').toString();
    return [token, pair, pair.slice(pair.indexOf(':') + 1)];
  });
  return [...whole, ...credentials, ...parts.filter((part) => part.length >= MIN_PART_LENGTH)];
}

/** Receivers echo what they were sent. Secrets go before the cut, so that none is left in half. */
export function toExcerpt(text: string, destination: Outgoing['destination']): string {
  if (text === '') return text;
  return toStorable(maskText(text, listSecrets(destination)), MAX_EXCERPT_LENGTH);
}
