import { expect } from 'vitest';
import { rules } from '@/db/schema';
import { findRuledDestinations, stepRules } from '@/server/services/batches/rules/run';
import { claimDeliveries } from '@/server/services/sending/deliveries/claim';
import { performClaim } from '@/server/services/sending/deliveries/perform';
import { settleDeliveries } from '@/server/services/sending/deliveries/settle';
import { bodyOf, FLAT_OUT } from './driver';
import type { Incident } from './incident';
import { stepBatches } from './steps';

/** Rules at an incident's destination. With no worker, the test says when they run. */
export function createRuleDriver(t: Incident) {
  const driver = {
    terms: (rest = {}) => ({
      slug: t.slug,
      destination: t.slug,
      q: 'source:shop',
      action: 'replay',
      reason: 'A sample routine',
      pace: FLAT_OUT,
      ...rest,
    }),
    add: async (rest = {}, by = t.operator) => bodyOf(await by.post('/rules', driver.terms(rest))),
    read: async (slug = t.slug) => bodyOf(await t.operator.get(`/rules/${slug}`)),
    change: async (change: object, by = t.operator) =>
      bodyOf(await by.patch(`/rules/${t.slug}`, change)),
    async approve(by = t.owner, rest = {}) {
      const { termsHash } = await driver.read();
      return bodyOf(await by.post(`/rules/${t.slug}/approve`, { termsHash, ...rest }));
    },
    /** Oldest first. */
    batches: async () =>
      bodyOf(await t.operator.get(`/batches?destination=${t.slug}`)).items.reverse(),
    /** Does all that a worker would after that long, or all but sending. */
    async after(ms: number, { sends = true } = {}) {
      const { ctx, store } = t.nixie;
      await store.advanceClock(ms);
      for (let turns = 0, quiet = 0; quiet < 2; turns += 1) {
        expect(turns, 'the rules never came to rest').toBeLessThan(100);
        const before = JSON.stringify(await ctx.db.select().from(rules));
        if ((await findRuledDestinations(ctx)).includes(t.slug)) await stepRules(ctx, t.slug);
        while (await stepBatches(ctx));
        const { claims } = sends ? await claimDeliveries(ctx, t.slug) : { claims: [] };
        const sent = await Promise.all(
          claims.map(async (claim) => ({ ...claim, result: await performClaim(ctx, claim) })),
        );
        if (sent.length > 0) await settleDeliveries(ctx, t.slug, sent);
        const isSame = before === JSON.stringify(await ctx.db.select().from(rules));
        quiet = isSame && sent.length === 0 ? quiet + 1 : 0;
      }
    },
  };
  return driver;
}
