import { MINUTE, type Sampler } from '../sampler';
import { CLOSED_COST_CENTRE, REFUSALS } from '../services';
import { buildReport, refusedWith, toInstant, type Report } from './report';

/** The refund whose correction waits for the owner. The next one is left for the visitor. */
export const CORRECTED_REFUND = 'RF-20417';
const AMOUNTS_MINOR = [1_840_000, 962_500, 8450, 23_600, 5900, 14_350, 4200];

/** Refunds refused over a closed cost centre. The two large ones timed out first. */
export function stageRefunds(sample: Sampler): Report[] {
  return sample.times(AMOUNTS_MINOR.length, 52, 4).flatMap((atMs, index) => {
    const reference = `RF-${20_417 + index}`;
    const timedOutFirst = index < 2;
    const report = buildReport(sample, {
      destination: 'ledger',
      source: 'payments',
      id: reference,
      type: 'refund.approved',
      atMs: timedOutFirst ? atMs - 12 * MINUTE : atMs,
      failure: timedOutFirst
        ? { category: 'outcome_unknown', message: 'timed out after 30000ms awaiting a reply' }
        : refusedWith(REFUSALS.closedCostCentre),
      headers: [['idempotency-key', sample.hex(32)]],
      body: {
        reference,
        amount_minor: AMOUNTS_MINOR[index],
        currency: 'EUR',
        cost_centre: CLOSED_COST_CENTRE,
        payee: {
          name: `Sample Customer ${sample.int(1000, 9999)}`,
          iban: `NL00TEST0${sample.int(100_000_000, 999_999_999)}`,
        },
        original_payment: `pay_${sample.hex(12)}`,
        note: sample.pick(['Order returned', 'Charged twice', 'Damaged in transit']),
      },
    });
    if (!timedOutFirst) return [report];

    const refusal = {
      ...refusedWith(REFUSALS.closedCostCentre),
      attempts: 1,
      firstAttemptAt: toInstant(atMs),
      lastAttemptAt: toInstant(atMs),
    };
    return [report, { ...report, failure: refusal }];
  });
}
