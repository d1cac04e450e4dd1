import type { UserActor } from '@/domain/access/abilities';
import { createRule } from '@/server/services/batches/rules/save';
import { reportDeadLetters } from '@/server/services/ingest/reports/report';
import type { Context } from '@/server/services/platform/context';
import { overQuota } from './incidents/everyday';
import { inThePast } from './live-history';
import { createSampler, MINUTE } from './sampler';

const RULE = {
  slug: 'nightly-429',
  destination: 'search-index',
  q: 'status:429 type:product.updated',
  action: 'replay',
  reason: 'The nightly price import overruns the indexing quota, which resets within minutes.',
};

/** The first wave is due as the demo starts, and the second a few minutes later. */
const WAVES = [
  { minutesAgo: 6, count: 18 },
  { minutesAgo: 1, count: 24 },
];

/** The operator has had enough of replaying the nightly 429s by hand, and the import has just run again. */
export async function stageRule(ctx: Context, operator: UserActor, nowMs: number): Promise<void> {
  await createRule(ctx, operator, RULE, { request: Buffer.from(JSON.stringify(RULE)) });
  const sample = createSampler('rule', nowMs);
  await inThePast(ctx, async (setClock) => {
    for (const { minutesAgo, count } of WAVES) {
      const atMs = nowMs - minutesAgo * MINUTE;
      const reports = Array.from({ length: count }, (_, n) => overQuota(sample, atMs - n * 700));
      await setClock(atMs);
      await reportDeadLetters(ctx, operator, Buffer.from(JSON.stringify(reports)));
    }
  });
}
