import { and, eq, or, sql } from 'drizzle-orm';
import { deadLetters, destinations, type CollectorRow } from '@/db/schema';
import { addressOfQueue } from '@/domain/brokers/collector-address';
import { readsMany } from '@/domain/brokers/queue-choice';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import type { Report } from '@/domain/events/report';
import { isDatedAlike } from '@/domain/frameworks/read-message';
import type { Collected } from '@/server/connectors/broker';
import type { Reference } from '../../lifecycle/items/reference';
import { rowsTable } from '../../platform/bulk';
import type { Context } from '../../platform/context';
import { followMoves } from '../reports/follow-moves';
import { keepBodiesApart, keepJobsApart, keepLookalikesApart } from './keep-apart';
import { orderByKeys } from './log-records';
import { createMappingGuard } from './mapping-guard';
import { chooseOrigin, findLink, type Origin } from './origins';
import { readCollected } from './read-collected';
import { findReplays } from './replays';
import { asFailedReplay, ownReference, toReport } from './to-report';

export interface Identified {
  /** As its broker gave it. */
  message: Collected;
  report: Report;
}

type Home = Reference & { destination: string; url: string | null; collector: string | null };

/** Where this collector may find those events' dead letters: a stamp opens no other team's. */
async function findHomes(
  ctx: Context,
  collector: CollectorRow,
  references: Reference[],
): Promise<Home[]> {
  if (references.length === 0) return [];
  return ctx.db
    .select({
      source: deadLetters.source,
      id: deadLetters.eventId,
      destination: destinations.slug,
      url: destinations.url,
      collector: destinations.collector,
    })
    .from(deadLetters)
    .innerJoin(destinations, eq(destinations.slug, deadLetters.destination))
    .where(
      and(
        sql`(${deadLetters.eventId}, ${deadLetters.source}) in (
          select r.id, r.source from ${rowsTable(references, { id: 'text', source: 'text' })})`,
        or(eq(destinations.collector, collector.slug), eq(destinations.team, collector.team)),
      ),
    )
    .orderBy(sql`${deadLetters.lastSendAt} desc nulls last`);
}

/** Several destinations may lead to one queue. A replay returns to the one that sent it. */
function leadsTo(home: Home, collector: CollectorRow, origin: Origin): boolean {
  if (origin === null || 'route' in origin) return home.collector === collector.slug;
  return 'queue' in origin
    ? home.url === addressOfQueue(collector, origin.queue)
    : home.destination === origin.destination;
}

/** Gives each message its event reference and its destination. */
export async function identifyMessages(
  ctx: Context,
  collector: CollectorRow,
  messages: Collected[],
  findDestination: (origin: Origin) => Promise<string>,
): Promise<Identified[]> {
  if (messages.length === 0) return [];
  const { removes, isLog = false, replay } = BROKER_KINDS[collector.kind];
  const replays = await findReplays(ctx.db, messages);
  const references = [...replays.values()].map(({ reference }) => reference);
  const homes = await findHomes(ctx, collector, references);

  const guard = createMappingGuard(ctx.db, collector);

  const identified: Identified[] = [];
  const firstDeaths: { report: Report; destination: string; origin: Origin }[] = [];
  for (const message of messages) {
    const { reference: replayed, isPayload } = replays.get(message) ?? {};
    const own = homes.filter(({ source, id }) => source === replayed?.source && id === replayed.id);
    const { read, origin, home, destination } = await guard(message, async (mapping) => {
      const given = isPayload ? { ...message, body: null } : message;
      const read = readCollected({ ...collector, mapping }, given);
      const origin = chooseOrigin(collector, read);
      // A setting is a guess and a header may be stale, and the record of where the replay went is neither.
      const home =
        own.find((one) => leadsTo(one, collector, origin)) ??
        own.find((one) => message.origin === null && leadsTo(one, collector, null));
      const destination = home?.destination ?? (await findDestination(origin));
      return { read, origin, home, destination };
    });
    const report = toReport(read, destination, replayed ?? ownReference(collector, read));
    // A job or a row may be read twice, and only its dates tell that it was.
    const isBack = home !== undefined && (removes || isLog);
    // A framework's own retry may drop a replay's stamp and keep its id.
    report.mayBeLater =
      removes && (read.id !== message.id || !isDatedAlike(read.failure, message.failure));
    identified.push({ message, report: isBack ? asFailedReplay(report) : report });
    const mayShareId = removes || (isLog && read.id !== message.id);
    if (mayShareId && !replayed) firstDeaths.push({ report, destination, origin });
  }
  if (isLog || removes) await orderByKeys(ctx.db, identified);
  const reports = identified.map(({ report }) => report);
  await followMoves(ctx.db, reports);
  const jobs = identified.flatMap(({ message, report }) => (message.isIdReusable ? report : []));
  const renamed = replay?.retriesJob
    ? await keepJobsApart(ctx.db, jobs)
    : await keepBodiesApart(ctx.db, reports, { areRows: !removes && !isLog });
  await followMoves(ctx.db, renamed);
  if (firstDeaths.length === 0) return identified;

  // One that gets an id of its own must not follow its namesake's move.
  for (const { report, destination } of firstDeaths) report.destination = destination;
  const unrouted = await findLink(ctx.db, collector, null);
  const unplaced = firstDeaths.filter(
    ({ origin, destination }) => origin === null || 'route' in origin || destination === unrouted,
  );
  const dead = firstDeaths.map(({ report }) => report);
  await keepLookalikesApart(
    ctx.db,
    dead,
    unplaced.map(({ report }) => report),
    readsMany(collector) ? collector.queue : null,
  );
  await followMoves(ctx.db, dead);
  return identified;
}
