import type { Queryable } from '@/db/database';
import type { Actor } from '@/domain/access/abilities';
import type { Report } from '@/domain/events/report';
import { isMadeUpId } from '@/domain/files/dump-rows';
import { readStamp } from '@/server/connectors/stamp';
import { keepBodiesApart, keepLookalikesApart } from '../collectors/keep-apart';
import { followMerges } from '../reports/follow-merges';
import { followMoves } from '../reports/follow-moves';

async function keepApart(db: Queryable, reports: Report[]): Promise<void> {
  await keepBodiesApart(db, reports, { areRows: false });
  await keepLookalikesApart(
    db,
    reports,
    reports.filter(({ row }) => row?.mayBeCopy),
  );
}

/** As a collector does, for rows that name `slug`. A replay keeps its id, since its stamp says which event it is. */
export async function keepSharedIdsApart(
  db: Queryable,
  actor: Actor,
  slug: string,
  reports: Report[],
): Promise<void> {
  const shared = reports.filter(
    ({ row, event }) => row?.sharedId && (isMadeUpId(event.id) || !readStamp(event.headers)),
  );
  // One that gets an id of its own must not follow its namesake's move.
  for (const report of shared) Object.assign(report, { destination: slug, mergedFrom: undefined });
  await keepApart(db, shared);
  await followMoves(db, shared);
  await followMerges(db, actor, shared);
  // Its id may be taken where the merge leads, too.
  const merged = shared.filter(({ mergedFrom }) => mergedFrom !== undefined);
  if (merged.length > 0) await keepApart(db, merged);
}
