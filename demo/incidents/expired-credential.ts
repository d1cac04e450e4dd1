import { MINUTE, type Sampler } from '../sampler';
import { EXPIRED_PARTNER_CREDENTIAL, REFUSALS } from '../services';
import { buildReport, refusedWith, toInstant, type Report } from './report';
import { PRODUCTS } from './shop';

export const SIGN_IN_CODE = 'sign_in.code_issued';

/** A partner's token ran out three days ago, and every call since has had a 401. */
export function stageExpiredCredential(sample: Sampler): Report[] {
  const days = [sample.times(230, 72, 48), sample.times(290, 48, 24), sample.times(260, 24, 0)];
  return days.flat().map((atMs) => {
    const type = sample.pick(['stock.changed', 'stock.changed', 'price.changed', SIGN_IN_CODE]);
    const { sku, price_minor } = sample.pick(PRODUCTS);
    const bodies: Record<string, object> = {
      'stock.changed': { sku, warehouse: 'venlo-1', available: sample.int(0, 400) },
      'price.changed': { sku, price_minor, currency: 'EUR', valid_from: toInstant(atMs) },
      [SIGN_IN_CODE]: {
        account: `acct_${sample.hex(8)}`,
        code: String(sample.int(100_000, 999_999)),
        expires_at: toInstant(atMs + 10 * MINUTE),
      },
    };
    return buildReport(sample, {
      destination: 'partner-api',
      source: 'marketplace',
      type,
      atMs,
      failure: refusedWith(REFUSALS.expiredToken),
      headers: [['authorization', EXPIRED_PARTNER_CREDENTIAL]],
      body: bodies[type],
    });
  });
}
