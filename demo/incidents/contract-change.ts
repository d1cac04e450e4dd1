import type { Sampler } from '../sampler';
import { REFUSALS } from '../services';
import { buildReport, refusedWith, toInstant, type Report } from './report';
import { PRODUCTS } from './shop';

/** It says nothing of the currency's case, which only the receiver knows to refuse. */
export const INVOICE_CONTRACT = {
  type: 'object',
  required: ['invoice_id', 'customer_id', 'amount_minor', 'currency'],
  properties: {
    invoice_id: { type: 'string', pattern: '^inv_[0-9]+$' },
    customer_id: { type: 'string' },
    amount: false,
    amount_minor: { type: 'integer', minimum: 0 },
    currency: { type: 'string', minLength: 3, maxLength: 3 },
    issued_at: { type: 'string', format: 'date-time' },
  },
};

/** A few have no amount, and a few have one with a decimal comma, so that no one correction fits all. */
function writeAmount(minor: number, index: number): { amount?: string } {
  const amount = (minor / 100).toFixed(2);
  if (index % 140 === 20) return {};
  return { amount: index % 100 === 50 ? amount.replace('.', ',') : amount };
}

/** A bad deploy sends `"amount":"19.99"` where billing needs `"amount_minor":1999`. */
export function stageContractChange(sample: Sampler): Report[] {
  const times = [...sample.times(388, 30, 0), ...sample.times(24, 0.5, 0)];
  return times.map((atMs, index) => {
    const { sku, price_minor } = sample.pick(PRODUCTS);
    const quantity = sample.int(1, 4);
    return buildReport(sample, {
      destination: 'billing',
      source: 'subscriptions',
      type: sample.pick(['invoice.paid', 'invoice.paid', 'invoice.issued']),
      atMs,
      failure: refusedWith(REFUSALS.oldAmount),
      headers: [['x-release', '7f3c2e1']],
      body: {
        invoice_id: `inv_${90_200 + index}`,
        customer_id: `cus_${sample.hex(8)}`,
        ...writeAmount(price_minor * quantity, index),
        // A second fault, which shows only once the first is out of the way.
        currency: index % 60 === 7 ? 'eur' : 'EUR',
        lines: [{ sku, quantity }],
        issued_at: toInstant(atMs - sample.int(1000, 9000)),
      },
    });
  });
}
