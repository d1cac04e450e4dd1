import { requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { parseInput } from '@/domain/common/input';
import { exportSchema, type ExportFacts, type ExportFormat } from '@/domain/files/export';
import { parseQuery } from '@/domain/queries/query';
import { isSearchTerm } from '@/domain/queries/term';
import { spendOrRefuse } from '../../audit/allowance';
import { recordAudit } from '../../audit/record';
import { readClock } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { describeFault } from '../../platform/fault';
import { readItems, type ExportedItem } from './read-items';
import { selectForExport } from './select';
import { writeExport } from './write';

/** A record names the items of a small selection, and only the query of a large one. */
const MAX_IDS_RECORDED = 100;

export interface Export extends ExportFacts {
  format: ExportFormat;
  bytes: ReadableStream<Uint8Array>;
}

async function hidesAny(items: AsyncIterable<ExportedItem>): Promise<boolean> {
  for await (const { payload } of items) {
    if (payload === 'masked' || payload === 'denied') return true;
  }
  return false;
}

/** Words, fields and ids that were searched for may be payload values, which no record holds. */
function withoutWords(q: string): string {
  return parseQuery(q)
    .map((term) =>
      isSearchTerm(term) || term.qualifier === 'id' ? '…' : q.slice(term.start, term.end),
    )
    .join(' ');
}

/** The reply has begun by now, so a failure can only break it off. */
async function* loggingFailure<Item>(
  ctx: Context,
  items: AsyncIterable<Item>,
): AsyncGenerator<Item> {
  try {
    yield* items;
  } catch (error) {
    ctx.log.error({ fault: describeFault(error) }, 'An export broke off');
    // The cause is left behind, since a database error may quote stored values.
    throw new Error('The export broke off.');
  }
}

/** The audit records are committed before the first byte is read. */
export async function exportDeadLetters(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<Export> {
  requireAbilityAnywhere(actor, 'view');
  const { format, revision, ...chosen } = parseInput(exportSchema, input);
  const { ids, guardedIds, parts } = await selectForExport(ctx.db, actor, chosen);
  // Known from the start, so that an import refuses the file at its first row.
  const masked = await hidesAny(readItems(ctx.db, actor, guardedIds, revision));

  const now = await ctx.db.transaction(async (tx) => {
    await spendOrRefuse(tx, actor, 'exports');
    for (const { total, ...subject } of parts) {
      await recordAudit(tx, actor, {
        action: 'dead_letter.exported',
        ...subject,
        deadLetterId: ids.length === 1 ? ids[0] : null,
        details: {
          total,
          format,
          revision,
          masked,
          q: withoutWords(chosen.q) || null,
          ids: parts.length === 1 && total <= MAX_IDS_RECORDED ? ids.map(String) : null,
        },
      });
    }
    return readClock(tx);
  });

  const stamp = now.toISOString().replace(/[-:]|\.\d+/g, '');
  const fileName = `dead-letters-${stamp}${masked ? '-masked' : ''}.${format}`;
  const facts = { fileName, rows: ids.length, masked };
  const items = loggingFailure(ctx, readItems(ctx.db, actor, ids, revision));
  return { ...facts, format, bytes: writeExport(format, items, facts) };
}
