import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { Transaction } from '@/db/database';
import type { Actor } from '@/domain/access/abilities';
import { isSameSource } from '@/domain/brokers/collector-address';
import type { AppliedConfiguration } from '@/domain/setup/replies';
import { readClaims, type Claims } from '../../ingest/queues/claims';
import type { Context } from '../../platform/context';
import { findAndRecord } from '../collectors/discover';
import type { Trial } from '../collectors/trial';

const BROKERS_AT_ONCE = 10;

type Matches = NonNullable<AppliedConfiguration['matches']>;

function mayMatchOthers({ before, settings }: Trial): boolean {
  if (settings.pattern === null) return false;
  return (
    before?.pattern !== settings.pattern ||
    !isSameSource(before, settings) ||
    !isDeepStrictEqual(before.exceptQueues, settings.exceptQueues)
  );
}

/**
 * Notes which queues the file's other collectors would have. Gives the function that asks the brokers
 * what the changed patterns match, for after the dry run's transaction, or null if there are none.
 */
export async function prepareMatches(
  ctx: Context,
  tx: Transaction,
  actor: Actor,
  trials: Trial[],
): Promise<(() => Promise<Matches>) | null> {
  const planned: (Trial & { claims: Claims })[] = [];
  for (const trial of trials.filter(mayMatchOthers))
    planned.push({ ...trial, claims: await readClaims(ctx, tx, trial.settings) });
  if (planned.length === 0) return null;
  const limit = pLimit(BROKERS_AT_ONCE);
  return () =>
    Promise.all(
      planned.map(async ({ settings, before, claims }) => ({
        slug: settings.slug,
        ...(await limit(() => findAndRecord(ctx, actor, settings, before, claims))),
      })),
    );
}
