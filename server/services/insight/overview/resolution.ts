import { and, eq, gte, not, sum, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { destinations, ruleRuns } from '@/db/schema';
import type { Overview } from '@/domain/triage/replies';

interface Resolved {
  count: number;
  ageMs: number;
  maxAgeMs: number;
}

function mean(totalMs: number, count: number): number | null {
  return count > 0 ? Math.round(totalMs / count) : null;
}

/** `resolved` has the counters of the replays that succeeded. What rules closed comes from a row for each of their batches. */
export async function readResolution(
  db: Queryable,
  scope: SQL,
  from: Date,
  resolved: Resolved[],
): Promise<Overview['resolution']> {
  const runs = await db
    .select({
      action: ruleRuns.action,
      count: sum(ruleRuns.healed).mapWith(Number),
      ms: sum(ruleRuns.healedMs).mapWith(Number),
    })
    .from(destinations)
    .innerJoin(ruleRuns, eq(ruleRuns.destination, destinations.slug))
    .where(and(scope, gte(ruleRuns.createdAt, from), not(ruleRuns.isAsked)))
    .groupBy(ruleRuns.action);
  const [replayed, discarded] = ['replay', 'discard'].map((wanted) =>
    runs.find(({ action }) => action === wanted),
  );
  const add = (name: 'count' | 'ageMs'): number =>
    resolved.reduce((total, row) => total + row[name], 0);
  return {
    count: add('count'),
    meanMs: mean(add('ageMs'), add('count')),
    maxMs: resolved.length > 0 ? Math.max(...resolved.map(({ maxAgeMs }) => maxAgeMs)) : null,
    byRules: {
      resolved: replayed?.count ?? 0,
      discarded: discarded?.count ?? 0,
      meanMs: mean(replayed?.ms ?? 0, replayed?.count ?? 0),
    },
  };
}
