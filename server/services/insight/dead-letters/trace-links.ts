import { eq, isNull, or } from 'drizzle-orm';
import type { Queryable } from '@/db/database';
import { traceLinks } from '@/db/schema';
import type { Header } from '@/domain/payloads/header';
import { readHeaderFields } from '@/domain/queries/fields';
import { fillTemplate } from '@/domain/setup/trace-link';
import { readTraceValues } from '@/domain/setup/trace-values';
import type { DeadLetterDetail } from '@/domain/triage/replies';
import { loadFields } from '../../lifecycle/groups/fields';
import { loadHidden, type ItemAccess } from '../../lifecycle/masks/payload';
import { maskHeaderLists } from '../../lifecycle/masks/tasks';

/**
 * A link hands its values to another site, so it is made from what is shown without a reveal. `headers`
 * are those that the actor sees, and null when they may see none.
 */
export async function loadTraceLinks(
  db: Queryable,
  { item, destination }: ItemAccess,
  headers: Header[] | null,
): Promise<DeadLetterDetail['traceLinks']> {
  if (headers === null) return [];
  const templates = await db
    .select()
    .from(traceLinks)
    .where(or(isNull(traceLinks.team), eq(traceLinks.team, item.owner)))
    .orderBy(traceLinks.slug);
  if (templates.length === 0) return [];

  const hidden = await loadHidden(db, destination, [item]);
  // An item with a large body has no fields, not even its headers'.
  const [masked = []] = await maskHeaderLists(hidden.get(item.id), [headers]);
  const [fields = []] = await loadFields(db, destination, [item], hidden);
  const values = readTraceValues([...readHeaderFields(masked).fields, ...fields]);
  return templates.flatMap(({ name, url: template }) => {
    const url = fillTemplate(template, values);
    return url === null ? [] : { name, url };
  });
}
