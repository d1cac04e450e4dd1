import { eq } from 'drizzle-orm';
import { deadLetters, destinations } from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import { reaches } from '@/domain/access/limits';
import type { CorrectionSample } from '@/domain/batches/correction-replies';
import { requireBatchAccess } from '@/domain/batches/requester';
import { parseId, type Page } from '@/domain/common/input';
import { Problem } from '@/domain/common/problem';
import { decodeText } from '@/domain/payloads/body';
import { loadBatch } from '../../lifecycle/holders/batch-row';
import { loadBody, maskPolicyOf } from '../../lifecycle/masks/payload';
import { showBody } from '../../lifecycle/masks/tasks';
import type { Context } from '../../platform/context';
import { patchBody } from './tasks';
import { loadCorrection } from './view';

/** A few of a correct batch's items, before and after, under today's masks. */
export async function listSamples(
  ctx: Context,
  actor: Actor,
  id: string,
): Promise<Page<CorrectionSample>> {
  const batch = await loadBatch(ctx.db, parseId(id, 'batch'));
  requireBatchAccess(actor, 'operate', batch);
  const { patch, samples } = await loadCorrection(ctx.db, batch.id);

  const items: CorrectionSample[] = [];
  for (const sample of samples) {
    const [row] = await ctx.db
      .select({ item: deadLetters, destination: destinations })
      .from(deadLetters)
      .innerJoin(destinations, eq(destinations.slug, deadLetters.destination))
      .where(eq(deadLetters.id, sample.id));
    if (!row || !can(actor, 'operate', row.item.owner) || !reaches(actor, row.item.destination))
      continue;
    const { item, destination } = row;
    const policy = maskPolicyOf(destination, item);
    try {
      const body = await loadBody(ctx.db, row, sample.from);
      const changed =
        sample.to === null
          ? { ...body, bytes: await patchBody(body, patch, policy, body.compressions) }
          : await loadBody(ctx.db, row, sample.to);
      const [before, after] = [await showBody(body, policy), await showBody(changed, policy)];
      items.push({
        deadLetterId: String(item.id),
        eventId: item.eventId,
        eventType: item.eventType,
        before: decodeText(before.bytes) ?? '',
        after: decodeText(after.bytes) ?? '',
        masked: before.masked || after.masked,
      });
    } catch (error) {
      // Since the dry run, a value that the steps read may have become hidden.
      if (!(error instanceof Problem)) throw error;
    }
  }
  return { items, nextCursor: null };
}
