import { isDeepStrictEqual } from 'node:util';
import { sql } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { NOW, type CollectorQueueRow } from '@/db/schema';
import { mayHideFailures } from '@/domain/brokers/queue-choice';
import type { BlindSpot } from '@/domain/brokers/unseen';
import { formatNumber, plural } from '@/domain/common/format';
import { rowsTable } from '../../platform/bulk';
import type { Context } from '../../platform/context';
import { renewLease, type Lease } from '../collectors/lease';
import type { Contact } from '../collectors/session';

/** A contact that brings no news is stored this seldom. */
const QUIET_WRITE_MS = 10_000;

type Facts = Pick<CollectorQueueRow, 'backlog' | 'lastError' | 'notice' | 'noticeCount'>;

interface Entry {
  name: string;
  facts: Facts;
  written: Facts;
  writtenAt: number;
  /** Since it was last written. */
  hasContact: boolean;
}

/** What a collector's queues have to say, gathered so that forty cost the database little more than one. */
export interface Board {
  /** The collector's rows, each time that they may have changed. */
  setRows(rows: CollectorQueueRow[]): void;
  noteContact(name: string, contact: Contact): void;
  noteError(name: string, message: string): void;
  /** Why the pattern could not be followed, or null once it has been. */
  notePattern(error: string | null): void;
  flush(): Promise<void>;
}

function describeErrors(entries: Entry[]): string | null {
  const failing = entries.filter(({ facts }) => facts.lastError !== null);
  const [first, second] = failing;
  if (!first) return null;
  const count = `${formatNumber(failing.length)} of ${plural(entries.length, 'queue')} are failing. `;
  return `${second ? count : ''}${first.name}: ${first.facts.lastError}`;
}

/** It names no queue, since alerts carry it. Any further cause changes it, and so is news again. */
function describeUnread(
  entries: Entry[],
  doubtfulCount: number,
  isBlind: boolean,
): BlindSpot | null {
  const noticed = entries.map(({ facts }) => facts).filter(({ notice }) => notice !== null);
  const inQueues =
    noticed.length > 1 ? `In ${noticed.length} queues, some failures are not read. ` : '';
  const sentences = [
    noticed[0] && `${inQueues}${noticed[0].notice}`,
    doubtfulCount > 0 &&
      `The pattern passes over ${plural(doubtfulCount, 'queue')} that may hold dead letters.`,
    isBlind && 'The pattern cannot be followed, so new queues are not taken up.',
  ].filter(Boolean);
  const count = noticed.reduce((sum, { noticeCount }) => sum + (noticeCount ?? 0), 0);
  return sentences.length === 0 ? null : { text: sentences.join(' '), count: count || null };
}

async function writeEntries(tx: Transaction, slug: string, entries: Entry[]): Promise<void> {
  const rows = rowsTable(
    entries.map(({ name, facts, hasContact }) => ({ name, hasContact, ...facts })),
    {
      name: 'text',
      hasContact: 'boolean',
      backlog: 'bigint',
      lastError: 'text',
      notice: 'text',
      noticeCount: 'bigint',
    },
  );
  await tx.execute(sql`
    update collector_queues q
    set (backlog, last_error, notice, notice_count) = (r.backlog, r.last_error, r.notice, r.notice_count),
      last_contact_at = case when r.has_contact then ${NOW} else q.last_contact_at end
    from ${rows} where q.collector = ${slug} and q.name = r.name and q.passed_over is null`);
}

export function createBoard(ctx: Context, lease: Lease): Board {
  let entries = new Map<string, Entry>();
  let doubtfulCount = 0;
  /** Undefined until the pattern has been tried. */
  let patternError: string | null | undefined;
  let hasContact = false;

  function toEntry({ name, backlog, lastError, notice, noticeCount }: CollectorQueueRow): Entry {
    const facts = { backlog, lastError, notice, noticeCount };
    return { name, facts, written: facts, writtenAt: -Infinity, hasContact: false };
  }

  function isDue({ facts, written, writtenAt, hasContact }: Entry): boolean {
    const isStale = hasContact && performance.now() - writtenAt >= QUIET_WRITE_MS;
    return isStale || !isDeepStrictEqual(facts, written);
  }

  async function flush(): Promise<void> {
    const all = [...entries.values()];
    // With no queue to read, the listing is all the contact that there can be.
    const isInContact = hasContact || (all.length === 0 && patternError === null);
    const backlogs = all.flatMap(({ facts }) => facts.backlog ?? []);
    const lastError = [patternError, describeErrors(all)].filter(Boolean).join(' ') || null;
    const unread = describeUnread(all, doubtfulCount, Boolean(patternError));
    const news = {
      backlog: all.length > 0 && backlogs.length === 0 ? null : backlogs.reduce((a, b) => a + b, 0),
      notice: unread?.text ?? null,
      noticeCount: unread?.count ?? null,
      ...(lastError !== null && { lastError, lastErrorAt: NOW, failureCount: 0 }),
      ...(isInContact && { lastContactAt: NOW, lastError, failureCount: 0 }),
      ...(isInContact && !unread && { acknowledgedNotice: null }),
    };
    const due = all.filter(isDue);
    const taken = due.map((entry) => ({ ...entry }));
    hasContact = false;
    if (due.length === 0) await renewLease(ctx.db, lease, news);
    else {
      await ctx.db.transaction(async (tx) => {
        await renewLease(tx, lease, news);
        await writeEntries(tx, lease.collector.slug, taken);
      });
    }
    for (const [at, entry] of due.entries()) {
      const { facts: written, hasContact: wasTold } = taken[at] ?? entry;
      Object.assign(
        entry,
        { written },
        wasTold && { writtenAt: performance.now(), hasContact: false },
      );
    }
  }

  return {
    setRows(rows) {
      const read = rows.filter(({ passedOver }) => passedOver === null);
      entries = new Map(read.map((row) => [row.name, entries.get(row.name) ?? toEntry(row)]));
      doubtfulCount = rows.filter((row) => mayHideFailures(row.name, row.passedOver)).length;
    },
    noteContact(name, { backlog, unseen }) {
      const entry = entries.get(name);
      if (!entry) return;
      hasContact = entry.hasContact = true;
      entry.facts = {
        backlog: backlog === undefined ? entry.facts.backlog : backlog,
        lastError: null,
        notice: unseen?.text ?? null,
        noticeCount: unseen?.count ?? null,
      };
    },
    noteError(name, lastError) {
      const entry = entries.get(name);
      if (entry) entry.facts = { ...entry.facts, lastError };
    },
    notePattern: (error) => void (patternError = error),
    flush,
  };
}
