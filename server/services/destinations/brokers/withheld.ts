import { and, eq, isNull, sql } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { deadLetters, withheldHeaders } from '@/db/schema';
import { invalidField } from '@/domain/common/problem';
import { withhold } from '@/domain/masking/withhold';
import { isRedacted, type Header } from '@/domain/payloads/header';
import { BrokerError } from '@/server/connectors/broker';
import { isAnyOf } from '../../platform/bulk';
import type { Context } from '../../platform/context';
import { seal, unlessUnopened, unseal } from '../../platform/secrets';
import type { Locked } from '../lock';

type Row = typeof withheldHeaders.$inferSelect;

export class UnopenedHeaders extends BrokerError {
  constructor() {
    super(
      'configuration',
      'Its credential headers do not open with NIXIE_SECRET. To send it without them, remove them in a correction.',
    );
  }
}

function open(ctx: Context, { deadLetterId, secrets }: Row): Header[] | null {
  return unlessUnopened(
    () => unseal(ctx, withheldHeaders.secrets, deadLetterId, secrets) as Header[],
  );
}

/**
 * Keeps the credentials of messages that were just stored as these items. A later message has the
 * fresher values, but changes nothing in an item that a batch holds or that has lost its body.
 */
export async function keepWithheld(
  ctx: Context,
  { tx }: Locked,
  collector: string,
  stored: { id: number; headers: Header[] }[],
): Promise<void> {
  const latest = new Map(
    stored
      .map(({ id, headers }) => [id, withhold(headers).withheld] as const)
      .filter(([, withheld]) => withheld.length > 0),
  );
  if (latest.size === 0) return;
  const items = await tx
    .select({ id: deadLetters.id, batchId: deadLetters.batchId, earlier: withheldHeaders })
    .from(deadLetters)
    .leftJoin(withheldHeaders, eq(withheldHeaders.deadLetterId, deadLetters.id))
    .where(and(isAnyOf(deadLetters.id, [...latest.keys()]), isNull(deadLetters.bodyGone)));
  const rows = items
    .filter(({ batchId }) => batchId === null)
    .map(({ id, earlier }): Row => {
      const fresh = latest.get(id) ?? [];
      const older = earlier?.collector === collector ? (open(ctx, earlier) ?? []) : [];
      const all = [...fresh, ...older.filter(([name]) => !fresh.some(([one]) => one === name))];
      const secrets = seal(ctx, withheldHeaders.secrets, id, all);
      return { deadLetterId: id, collector, names: all.map(([name]) => name), secrets };
    });
  if (rows.length === 0) return;
  await tx
    .insert(withheldHeaders)
    .values(rows)
    .onConflictDoUpdate({
      target: withheldHeaders.deadLetterId,
      set: { collector, names: sql`excluded.names`, secrets: sql`excluded.secrets` },
    });
}

/** Names an item by its event and its destination. */
export interface ItemName {
  destination: { slug: string };
  event: { source: string; id: string };
}

/** What a send through this collector puts back. Throws if it is there and does not open. */
export async function loadWithheld(
  ctx: Context,
  collector: string,
  { destination, event, headers }: ItemName & { headers: Header[] },
): Promise<Header[]> {
  const wanted = headers.filter(isRedacted).map(([name]) => name);
  if (wanted.length === 0) return [];
  const [found] = await ctx.db
    .select({ row: withheldHeaders })
    .from(deadLetters)
    .innerJoin(withheldHeaders, eq(withheldHeaders.deadLetterId, deadLetters.id))
    .where(
      and(
        eq(deadLetters.eventId, event.id),
        eq(deadLetters.source, event.source),
        eq(deadLetters.destination, destination.slug),
        eq(withheldHeaders.collector, collector),
      ),
    )
    .catch(() => {
      // A database's error may quote a query, and is not for an item's history.
      throw new BrokerError('downstream_unavailable', 'Nixie could not read its stored headers.');
    });
  if (!found?.row.names.some((name) => wanted.includes(name))) return [];
  const withheld = open(ctx, found.row);
  if (withheld) return withheld;
  throw new UnopenedHeaders();
}

/** For a preview, by item: the headers that a send through this collector puts back, with no real value. */
export async function loadStandIns(
  db: Queryable,
  collector: string | null,
  ids: number[],
): Promise<Map<number, Header[]>> {
  if (collector === null) return new Map();
  const { deadLetterId, names } = withheldHeaders;
  const rows = await db
    .select({ deadLetterId, names })
    .from(withheldHeaders)
    .where(and(isAnyOf(deadLetterId, ids), eq(withheldHeaders.collector, collector)));
  return new Map(rows.map((row) => [row.deadLetterId, row.names.map((name) => [name, 'kept'])]));
}

/** A typed credential is never stored, so the replay would carry the old one in its place. */
export async function refuseRetyped(db: Queryable, id: number, typed: string[]): Promise<void> {
  if (typed.length === 0) return;
  const [row] = await db
    .select({ names: withheldHeaders.names })
    .from(withheldHeaders)
    .where(eq(withheldHeaders.deadLetterId, id));
  const name = typed.find((one) => row?.names.includes(one));
  if (name === undefined) return;
  throw invalidField('headers', `${name} is a credential. Leave it as it is, or remove it`);
}
