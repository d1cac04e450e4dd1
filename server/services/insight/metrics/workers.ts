import { isNull, sql } from 'drizzle-orm';
import { collectorQueues, collectors } from '@/db/schema';
import { describeUnseen } from '@/domain/brokers/unseen';
import { groupBy } from '@/domain/common/group-by';
import { later } from '../../platform/clock';
import { readWorkers } from '../../platform/worker-health';
import type { Scrape } from './scrape';

export async function addWorkers({ db, gauge }: Scrape): Promise<void> {
  const workers = await readWorkers(db);
  gauge('nixie_workers', 'Workers heard from in the last 30 seconds.').set(workers.length);
  const lag = gauge(
    'nixie_worker_loop_lag_seconds',
    'How long overdue a good pass of the loop is, in the worker where that is longest.',
    ['loop'],
  );
  const failures = gauge(
    'nixie_worker_loop_failing',
    'Workers in which the last pass of the loop failed.',
    ['loop'],
  );
  for (const { name, lagMs, failing } of workers.flat().sort((a, b) => a.lagMs - b.lagMs)) {
    lag.set({ loop: name }, lagMs / 1000);
    failures.inc({ loop: name }, Number(failing));
  }
}

/** Only admins add collectors, which bounds the label. */
export async function addCollectors({ db, now, gauge, counter }: Scrape): Promise<void> {
  const by = ['collector'];
  const silence = gauge(
    'nixie_collector_silence_seconds',
    'Time since it last reached its broker, or the longest lost of its queues, or was started. Absent while it is paused.',
    by,
  );
  const backlog = gauge('nixie_collector_backlog', 'Messages in its queue, at last contact.', by);
  const collected = counter('nixie_collected_messages_total', 'Messages that it has stored.', by);
  const incomplete = gauge(
    'nixie_collector_incomplete',
    '1 while it has failures that it could not see, until an admin acknowledges them.',
    by,
  );
  const unseenCount = gauge(
    'nixie_collector_unseen_messages',
    'How many, where that is known.',
    by,
  );
  const queues = await db.select().from(collectorQueues).where(isNull(collectorQueues.passedOver));
  const queuesOf = groupBy(queues, ({ collector }) => collector);
  for (const row of await db.select().from(collectors)) {
    const labels = { collector: row.slug };
    const contacts = (queuesOf.get(row.slug) ?? []).map(({ takenAt, lastContactAt }) =>
      later(takenAt, lastContactAt ?? takenAt).getTime(),
    );
    const oldest = Math.min(row.lastContactAt?.getTime() ?? 0, ...contacts);
    const heardAt = later(row.startedAt, new Date(oldest));
    if (!row.pausedAt) silence.set(labels, Math.max(0, now.getTime() - heardAt.getTime()) / 1000);
    if (row.backlog !== null) backlog.set(labels, row.backlog);
    collected.inc(labels, row.collectedCount);
    const unseen = describeUnseen(row);
    incomplete.set(labels, Number(unseen !== null));
    if (unseen?.count !== null) unseenCount.set(labels, unseen?.count ?? 0);
  }
}

type Outbox = { channel: string; count: number; ageSeconds: number; failing: boolean };

export async function addOutbox({ db, now, gauge }: Scrape): Promise<void> {
  const by = ['channel'];
  const waiting = gauge('nixie_alerts_waiting', 'Alerts that have not been sent yet.', by);
  const oldest = gauge('nixie_oldest_waiting_alert_age_seconds', 'The age of the oldest.', by);
  const failures = gauge('nixie_alert_channel_failing', '1 while its last try failed.', by);
  const rows = await db.execute<Outbox>(sql`
    select c.slug as channel, c.failing_since is not null as failing, count(a.id)::int as count,
      greatest(0, extract(epoch from ${now.toISOString()}::timestamptz - min(a.created_at)))::float8
        as "ageSeconds"
    from alert_channels c left join alerts a on a.channel_id = c.id and a.state = 'waiting'
    where not c.disabled group by c.id`);
  for (const { channel, count, ageSeconds, failing } of rows) {
    waiting.set({ channel }, count);
    oldest.set({ channel }, ageSeconds);
    failures.set({ channel }, Number(failing));
  }
}
