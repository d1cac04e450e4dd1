import type { Queryable } from '@/db/database';
import type { DestinationRow } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { needsHidden } from '@/domain/queries/hidden-terms';
import { mistake } from '@/domain/queries/pieces';
import { formatQuery, parseQuery } from '@/domain/queries/query';
import { listFieldNames } from '@/domain/queries/term';
import { maskPolicyAt } from '../../lifecycle/masks/payload';
import { buildFilter } from '../../lifecycle/search/filter';
import { hasMatch } from '../../lifecycle/search/summarise';

/** What is hidden is never indexed. A stored item that matches shows that the masks miss the field. */
export async function refuseHiddenTerms(
  db: Queryable,
  actor: Actor,
  q: string,
  destination: DestinationRow,
): Promise<void> {
  const policy = maskPolicyAt(destination, destination.sensitivity);
  for (const term of parseQuery(q).filter((one) => needsHidden(one, policy))) {
    const alone = `destination:${destination.slug} ${formatQuery([term])}`;
    if (await hasMatch(db, await buildFilter(db, actor, alone))) continue;
    throw mistake(
      `${destination.slug} hides ${listFieldNames(term).join(' and ')}, and hidden values cannot be searched, so this would never match. Use another field, or have an admin make it visible.`,
      term,
    );
  }
}
