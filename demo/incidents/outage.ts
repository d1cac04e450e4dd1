import type { Sampler } from '../sampler';
import { REFUSALS } from '../services';
import { buildReport, refusedWith, type Failure, type Report } from './report';
import { PLACES, PRODUCTS } from './shop';

const TYPES = ['order.placed', 'order.placed', 'order.placed', 'order.amended', 'order.cancelled'];

/** Fulfilment was down for hours: mostly 503s, some timeouts, and a few unrelated 422s. */
export function stageOutage(sample: Sampler): Report[] {
  let orderNumber = 481_000;

  function fail(atMs: number, explain: (orderId: string) => Failure): Report {
    const orderId = `ord_${(orderNumber += sample.int(1, 4))}`;
    const failure = explain(orderId);
    const refused = failure.status === 422;
    const place = sample.pick(PLACES);
    const lines = Array.from({ length: sample.int(1, 3) }, () => ({
      ...sample.pick(PRODUCTS),
      quantity: sample.int(1, 3),
    }));
    return buildReport(sample, {
      destination: 'fulfilment',
      source: 'shop',
      type: sample.pick(TYPES),
      orderingKey: orderId,
      atMs,
      attempts: refused ? 1 : 8,
      failure,
      headers: [['webhook-signature', `v1,${sample.hex(43)}=`]],
      body: {
        order_id: orderId,
        warehouse: sample.pick(['venlo-1', 'poznan-2']),
        lines,
        shipping: {
          method: sample.pick(['standard', 'standard', 'express']),
          ...place,
          postcode: refused ? '' : place.postcode,
        },
      },
    });
  }

  const unavailable = (): Failure => refusedWith(REFUSALS.noUpstream);
  const noPostcode = (): Failure => refusedWith(REFUSALS.noPostcode);
  const timedOut = (orderId: string): Failure => ({
    category: 'outcome_unknown',
    message: `order ${orderId} timed out after ${sample.int(10_001, 10_240)}ms awaiting a reply`,
  });
  return [
    ...sample.times(1240, 9, 1.5).map((atMs) => fail(atMs, unavailable)),
    ...sample.times(86, 9.5, 7).map((atMs) => fail(atMs, timedOut)),
    ...sample.times(9, 140, 3).map((atMs) => fail(atMs, noPostcode)),
  ];
}
