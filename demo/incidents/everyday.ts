import { gzipSync } from 'node:zlib';
import type { Sampler } from '../sampler';
import { REFUSALS } from '../services';
import { buildReport, refusedWith, type Report } from './report';
import { PRODUCTS } from './shop';

export function stageEmailFaults(sample: Sampler): Report[] {
  return sample.times(134, 44, 37).map((atMs) => {
    const customer = sample.int(1000, 9999);
    return buildReport(sample, {
      destination: 'customer-email',
      source: 'shop',
      type: sample.pick(['email.receipt', 'email.receipt', 'email.dispatched']),
      atMs,
      attempts: 5,
      failure: refusedWith(REFUSALS.noTemplate),
      body: {
        to: { name: `Sample Customer ${customer}`, email: `customer${customer}@example.com` },
        locale: sample.pick(['en-GB', 'de-DE', 'fr-FR', 'nl-NL']),
        order_id: `ord_${sample.int(470_000, 480_000)}`,
      },
    });
  });
}

export function overQuota(sample: Sampler, atMs: number): Report {
  return buildReport(sample, {
    destination: 'search-index',
    source: 'catalogue',
    type: 'product.updated',
    atMs,
    attempts: 4,
    failure: refusedWith(REFUSALS.overQuota),
    body: { ...sample.pick(PRODUCTS), in_stock: sample.int(0, 9) > 0 },
  });
}

/** A nightly price import overruns the search index's quota. */
export function stageRateLimits(sample: Sampler): Report[] {
  const nights = [134, 110, 86, 62, 38, 14];
  return nights.flatMap((hoursAgo) =>
    sample.times(sample.int(30, 60), hoursAgo, hoursAgo - 1).map((atMs) => overQuota(sample, atMs)),
  );
}

/** Bodies that are not JSON, which must still be stored, shown and sent as they came. */
export function stageOddItems(sample: Sampler): Report[] {
  const oddities: [type: string, contentType: string, body: Buffer | string][] = [
    ['catalogue.snapshot', 'application/gzip', gzipSync(JSON.stringify(PRODUCTS))],
    ['product.updated', 'application/x-protobuf', Buffer.from('0a074b544c2d323130108c2e', 'hex')],
    ['product.updated', 'application/json', '{"sku":"GRN-044","title":"Hand gri'],
    ['prices.exported', 'text/csv', 'sku,price_minor\r\nMUG-012,1450\r\nSCL-301,4200\r\n'],
    ['product.updated', 'application/xml', '<product sku="FLT-100"><stock>0</stock></product>'],
  ];
  return oddities.flatMap(([type, contentType, body]) =>
    sample.times(1, 120, 2).map((atMs) =>
      buildReport(sample, {
        destination: 'search-index',
        source: 'legacy-importer',
        type,
        atMs,
        contentType,
        body,
        failure: refusedWith(REFUSALS.notJson),
      }),
    ),
  );
}
