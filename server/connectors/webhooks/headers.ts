import type { Header } from '@/domain/payloads/header';
import { isCredentialHeader, withoutHopByHop } from '@/domain/payloads/wire-headers';
import type { Webhook } from './webhook';

/** These tell one of the sender's tries from another, and so belong to the request. */
const RETRY_HEADER =
  /^(x-)?(slack-retry-(num|reason)|(retry|attempt|delivery)-(count|num|number|attempt))$/i;
const COUNT_OR_WORD = /^(\d{1,4}|[a-z_]{1,40})$/i;
const MAX_RETRY_HEADERS = 4;
/** A proxy may repeat the address that it was asked for, query and all. */
const HOLDS_TOKEN = /[?&]access_token=/;

/** The headers that are stored with an event. */
export function listEventHeaders({ headers }: Webhook): Header[] {
  return withoutHopByHop(headers)
    .filter(([name]) => !RETRY_HEADER.test(name))
    .map(([name, value]) =>
      isCredentialHeader(name) || HOLDS_TOKEN.test(value)
        ? [name, { type: 'redacted', value: '' }]
        : [name, value],
    );
}

/** Only counts and plain words are kept, since people who may read no payload see these. */
export function listRetryHeaders({ headers }: Webhook): [string, string][] {
  return headers
    .filter(([name, value]) => RETRY_HEADER.test(name) && COUNT_OR_WORD.test(value))
    .slice(0, MAX_RETRY_HEADERS);
}
