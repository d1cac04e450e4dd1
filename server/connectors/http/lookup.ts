import type { LookupAddress, LookupOptions } from 'node:dns';
import { lookup } from 'node:dns/promises';
import type { LookupFunction } from 'node:net';
import { refuseAddress } from '@/domain/destinations/address';

export type Resolve = (hostname: string, options: LookupOptions) => Promise<LookupAddress[]>;

export class AddressRefusedError extends Error {}

const resolveAll: Resolve = (hostname, options) => lookup(hostname, { ...options, all: true });

/**
 * The socket connects only to what this hands back, so a name cannot be checked as one address and
 * then used as another. A literal address is never looked up; `refuseUrl` judges those.
 */
export function createCheckedLookup(resolve: Resolve = resolveAll): LookupFunction {
  return (hostname, options, callback) => {
    resolve(hostname, options).then(
      (found) => {
        const allowed = found.filter(({ address }) => refuseAddress(address) === null);
        const [first] = allowed;
        if (!first) {
          const reason = refuseAddress(found[0]?.address ?? '');
          callback(
            new AddressRefusedError(`${hostname} leads to a refused address. ${reason}`),
            [],
          );
        } else if (options.all) callback(null, allowed);
        else callback(null, first.address, first.family);
      },
      (error: NodeJS.ErrnoException) => callback(error, []),
    );
  };
}

const NAME_CHECK_WAIT_MS = 500;
const NAME_CHECK_KEPT_MS = 60_000;

/**
 * For a name that a proxy will resolve: refuses one that is seen from here to lead to a forbidden
 * address. Such a network often has no DNS for outside names, so any other outcome passes, and is
 * kept for a while, since lookups that hang would use up the threads that all others need.
 */
export function createNameCheck(checked: LookupFunction): (hostname: string) => Promise<void> {
  const verdicts = new Map<string, { untilMs: number; refusal: Promise<Error | null> }>();

  function judge(hostname: string): Promise<Error | null> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, NAME_CHECK_WAIT_MS, null);
      checked(hostname, { all: true }, (error) => {
        clearTimeout(timer);
        resolve(error instanceof AddressRefusedError ? error : null);
      });
    });
  }

  return async (hostname) => {
    let verdict = verdicts.get(hostname);
    if (!verdict || verdict.untilMs < performance.now()) {
      verdict = { untilMs: performance.now() + NAME_CHECK_KEPT_MS, refusal: judge(hostname) };
      verdicts.set(hostname, verdict);
    }
    const refusal = await verdict.refusal;
    if (refusal) throw refusal;
  };
}
