import { eq, sql } from 'drizzle-orm';
import { collectors } from '@/db/schema';
import { describeTrouble } from '@/domain/brokers/trouble';
import { describeUnseen } from '@/domain/brokers/unseen';
import { formatDuration, plural } from '@/domain/common/format';
import { groupBy } from '@/domain/common/group-by';
import { silentCollectors } from './conditions';
import { encodeList, listRows, oneLine, type Describe } from './words';

const MAX_LIST_LENGTH = 1500;

/** A page for every role. With too many to name, it shows all that need attention. */
function pathOf(found: { subject: string }[]): string {
  const slugs = encodeList(found.map(({ subject }) => subject).join());
  return slugs.length > MAX_LIST_LENGTH ? '/collector-health' : `/collector-health?slugs=${slugs}`;
}

const MOST_QUEUES_NAMED = 5;

type Silent = { topic: string; queue: string | null; silent_ms: number; last_error: string | null };

function describeSilence(rows: [Silent, ...Silent[]]): string {
  const [{ topic, queue, silent_ms, last_error }] = rows;
  const names = rows.slice(0, MOST_QUEUES_NAMED).map((row) => oneLine(row.queue ?? ''));
  const more = rows.length - names.length;
  const queues = `${names.join(', ')}${more > 0 ? ` and ${plural(more, 'more queue')}` : ''}`;
  return `${topic} has had no contact with ${queue === null ? 'its queue' : queues} for ${formatDuration(silent_ms)}. Failures there are not reaching Nixie. ${describeTrouble('silent', last_error)}`;
}

/** A collector's error stays in Nixie, since a broker's words can name what is hidden. */
export const describeSilent: Describe = async (tx, { team, subjects, now }) => {
  const silent = await tx.execute<Silent>(
    sql`select topic, queue, silent_ms, last_error from (${silentCollectors(now)}) s where team = ${team} order by 1, 3`,
  );
  const found = [...groupBy(silent, ({ topic }) => topic)]
    .filter(([slug]) => subjects.has(slug))
    .map(([subject, rows]) => ({ subject, rows }));
  const [first, second] = found;
  if (!first) return null;
  const state =
    first.rows[0].queue === null ? 'is silent' : `has lost ${plural(first.rows.length, 'queue')}`;
  return {
    title: second
      ? `${plural(found.length, 'collector')} are silent`
      : `Collector ${first.subject} ${state}`,
    ...listRows(found, ({ rows }) => describeSilence(rows)),
    path: pathOf(found),
  };
};

export const describeIncomplete: Describe = async (tx, { team, subjects }) => {
  const rows = await tx
    .select()
    .from(collectors)
    .where(eq(collectors.team, team))
    .orderBy(collectors.slug);
  const found = rows.flatMap((row) => {
    const unseen = subjects.has(row.slug) && describeUnseen(row);
    return unseen ? { subject: row.slug, text: unseen.text } : [];
  });
  const [first, second] = found;
  if (!first) return null;
  return {
    title: `${second ? plural(found.length, 'collector') : `Collector ${first.subject}`} cannot see some failures`,
    ...listRows(found, ({ subject, text }) => `${subject}: ${text}`),
    path: pathOf(found),
  };
};
