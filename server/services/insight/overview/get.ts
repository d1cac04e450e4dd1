import { and, eq, gte, max, sql, sum, type SQL } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { destinations, endingCounts, waitingAges } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { requireReach } from '@/domain/access/limits';
import { parseInput } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import { SPANS, type EndingKind, type Span, type Traffic } from '@/domain/triage/overview';
import { overviewSchema } from '@/domain/triage/overview-query';
import type { Overview, Signals, SignalSeries } from '@/domain/triage/replies';
import { startOfSpan } from '../../lifecycle/endings/buckets';
import { readClock } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { inReachOf, inTeamsWith } from '../../platform/team-scope';
import { readResolution } from './resolution';
import { readWaiting } from './waiting';

type Counts = Omit<typeof endingCounts.$inferSelect, 'span' | 'destination'>;

interface Sample {
  at: Date;
  ageMs: number;
}

/** A condition on `destinations`. */
async function scopeOf(db: Queryable, actor: Actor, slug: string | undefined): Promise<SQL> {
  if (slug === undefined)
    return sql`${inTeamsWith(actor, 'view', destinations.team)} and ${inReachOf(actor, destinations.slug)}`;
  requireReach(actor, slug);
  const isIt = eq(destinations.slug, slug);
  const [found] = await db.select({ team: destinations.team }).from(destinations).where(isIt);
  if (!found) throw new Problem('not_found', `There is no destination ${slug}.`);
  requireAbility(actor, 'view', found.team);
  return isIt;
}

function readCounts(db: Queryable, scope: SQL, span: Span, from: Date): Promise<Counts[]> {
  const { at, traffic, kind, category } = endingCounts;
  return db
    .select({
      at,
      traffic,
      kind,
      category,
      count: sum(endingCounts.count).mapWith(Number),
      sent: sum(endingCounts.sent).mapWith(Number),
      retried: sum(endingCounts.retried).mapWith(Number),
      attempts: sum(endingCounts.attempts).mapWith(Number),
      maxAttempts: max(endingCounts.maxAttempts).mapWith(Number),
      ageMs: sum(endingCounts.ageMs).mapWith(Number),
      maxAgeMs: max(endingCounts.maxAgeMs).mapWith(Number),
    })
    .from(endingCounts)
    .innerJoin(destinations, eq(destinations.slug, endingCounts.destination))
    .where(and(eq(endingCounts.span, span), gte(at, from), scope))
    .groupBy(at, traffic, kind, category);
}

function readSamples(db: Queryable, scope: SQL, span: Span, from: Date): Promise<Sample[]> {
  return db
    .select({ at: waitingAges.at, ageMs: sql`max(${waitingAges.ageMs})`.mapWith(Number) })
    .from(waitingAges)
    .innerJoin(destinations, eq(destinations.slug, waitingAges.destination))
    .where(and(eq(waitingAges.span, span), gte(waitingAges.at, from), scope))
    .groupBy(waitingAges.at);
}

function greatest(values: number[]): number | null {
  return values.length > 0 ? Math.max(...values) : null;
}

function toSignals(rows: Counts[], samples: Sample[]): Signals {
  const add = (column: 'count' | 'sent' | 'retried' | 'attempts' | 'ageMs', of = rows): number =>
    of.reduce((total, row) => total + row[column], 0);
  const countOf = (wanted: EndingKind): number =>
    add(
      'count',
      rows.filter(({ kind }) => kind === wanted),
    );
  const byCategory: Signals['exhaustion']['byCategory'] = {};
  for (const { category, count } of rows)
    if (category) byCategory[category] = (byCategory[category] ?? 0) + count;

  const [count, sent] = [add('count'), add('sent')];
  return {
    count,
    age: {
      meanMs: count > 0 ? Math.round(add('ageMs') / count) : null,
      maxMs: greatest(rows.map(({ maxAgeMs }) => maxAgeMs)),
      oldestWaitingMs: greatest(samples.map(({ ageMs }) => ageMs)),
    },
    attempts: {
      mean: sent > 0 ? add('attempts') / sent : null,
      max: sent > 0 ? greatest(rows.map(({ maxAttempts }) => maxAttempts)) : null,
      retried: add('retried'),
    },
    exhaustion: { count: countOf('exhausted'), byCategory, stopped: countOf('stopped') },
    completion: {
      confirmed: countOf('confirmed'),
      accepted: countOf('accepted'),
      failed: countOf('processing_failed'),
      unknown: countOf('not_confirmed'),
    },
  };
}

function isResolvedByReplay({ traffic, kind }: Counts): boolean {
  return traffic === 'replay' && (kind === 'confirmed' || kind === 'accepted');
}

export async function getOverview(ctx: Context, actor: Actor, input: unknown): Promise<Overview> {
  requireAbilityAnywhere(actor, 'view');
  const { span, destination } = parseInput(overviewSchema, input);
  const scope = await scopeOf(ctx.db, actor, destination);
  const now = await readClock(ctx.db);
  const { stepMs, buckets } = SPANS[span];
  const from = startOfSpan(span, now);
  const starts = Array.from({ length: buckets }, (_, n) => from.getTime() + n * stepMs);

  const counts = await readCounts(ctx.db, scope, span, from);
  const samples = await readSamples(ctx.db, scope, span, from);
  const waiting = await readWaiting(ctx.db, scope, now);
  // The present is read afresh, so a backlog shows even when no worker runs to sample it.
  if (waiting.oldest) samples.push({ at: now, ageMs: waiting.oldest.ageMs });

  function seriesOf(wanted: Traffic): SignalSeries {
    const rows = counts.filter(({ traffic }) => traffic === wanted);
    const ages = wanted === 'live' ? samples : [];
    return {
      total: toSignals(rows, ages),
      buckets: starts.map((start) => {
        const isIn = ({ at }: { at: Date }): boolean =>
          at.getTime() >= start && at.getTime() < start + stepMs;
        const at = new Date(start).toISOString();
        return { at, ...toSignals(rows.filter(isIn), ages.filter(isIn)) };
      }),
    };
  }

  return {
    span,
    destination: destination ?? null,
    from: from.toISOString(),
    to: now.toISOString(),
    stepMs,
    waiting,
    resolution: await readResolution(ctx.db, scope, from, counts.filter(isResolvedByReplay)),
    live: seriesOf('live'),
    replay: seriesOf('replay'),
    reported: seriesOf('reported'),
  };
}
