import { can, requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import {
  tryCollectorSchema,
  updateCollectorSchema,
  type CollectorChange,
} from '@/domain/brokers/collector';
import {
  hasDeadLetterWord,
  isMatched,
  matchesPattern,
  MAX_FOUND,
} from '@/domain/brokers/queue-choice';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import type { Discovery } from '@/domain/brokers/replies';
import { parseInput } from '@/domain/common/input';
import { invalidField } from '@/domain/common/problem';
import { describeBrokerFailure, withoutCredentials } from '@/server/connectors/broker-failure';
import { auditCollector, loadCollector } from '../../destinations/brokers/collector-row';
import { openCredentials } from '../../destinations/brokers/connection';
import { withShared } from '../../destinations/brokers/shared-connection';
import { readClaims, sharesPlace, type Claims } from '../../ingest/queues/claims';
import { judgeQueues, readQueueRows } from '../../ingest/queues/match';
import type { Context } from '../../platform/context';
import { blankSettings, changeSettings, type StoredSettings } from './settings';

/** Asks the broker for its queues, or for those that the pattern matches. `before` is the collector as stored. */
export async function findQueues(
  ctx: Context,
  actor: Actor,
  settings: StoredSettings,
  before: StoredSettings | null,
  claims?: Claims,
): Promise<Discovery> {
  const credentials = openCredentials(ctx, settings) ?? {};
  const { pattern } = settings;
  const asked = await withShared(ctx, settings, async (shared) => {
    const names = (await shared.listQueues())
      .filter((name) => pattern === null || matchesPattern(pattern, name))
      .sort((a, b) => Number(hasDeadLetterWord(b)) - Number(hasDeadLetterWord(a)));
    const found = await shared.describeQueues(names.slice(0, MAX_FOUND));
    return { found, total: found.length + names.slice(MAX_FOUND).length };
  }).catch((error: unknown) => describeBrokerFailure(error, { credentials }).message);
  if (typeof asked === 'string') return { ok: false, message: asked, queues: [], total: 0 };

  const rows =
    before && sharesPlace(ctx, before, settings) ? await readQueueRows(ctx.db, before.slug) : [];
  const judged = judgeQueues(
    settings,
    asked.found.sort((a, b) => (a.name < b.name ? -1 : 1)),
    {
      ...(claims ?? (await readClaims(ctx, ctx.db, settings))),
      rows,
      mayName: (team) => can(actor, 'configure', team),
    },
  );
  const queues = judged.map(({ name, depth, role, note, sources, rival, isTaken, passedOver }) => ({
    ...{ name, depth, role, sources },
    note: note && withoutCredentials(note, { credentials }),
    otherCollector: rival,
    alreadyRead: isTaken,
    wouldRead: settings.queues.includes(name) || (isMatched(settings, name) && !passedOver),
    passedOver: passedOver?.text ?? null,
  }));
  return { ok: true, message: null, queues, total: asked.total };
}

/** Audited, since it may take stored credentials to an address that is never saved. */
export async function findAndRecord(...given: Parameters<typeof findQueues>): Promise<Discovery> {
  const [ctx, actor, settings] = given;
  const result = await findQueues(...given);
  const { kind, url, pattern } = settings;
  await ctx.db.transaction((tx) =>
    auditCollector(tx, actor, settings, {
      action: 'collector.discovered',
      details: { kind, url, pattern, ok: result.ok, count: result.total },
    }),
  );
  return result;
}

async function discover(
  ctx: Context,
  actor: Actor,
  row: StoredSettings,
  change: CollectorChange,
  isStored: boolean,
): Promise<Discovery> {
  const { label, discovery, options: known } = BROKER_KINDS[row.kind];
  if (!discovery) throw invalidField('kind', `A ${label} collector has no queues to find`);
  // The address is judged as a pattern's is, since no queue need be chosen yet.
  const options = { ...change.options, ...('originQueue' in known && { originQueue: null }) };
  const checked = changeSettings(ctx, actor, row, { ...change, options, queue: '', pattern: '*' });
  const settings = { ...checked, pattern: change.pattern ?? null, team: row.team };
  return findAndRecord(ctx, actor, settings, isStored ? row : null);
}

/** With a collector's connection, and any changes to it. Only a pattern in the request narrows the list. */
export async function discoverWithCollector(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<Discovery> {
  requireAbilityAnywhere(actor, 'configure');
  const change = parseInput(updateCollectorSchema, input);
  return discover(ctx, actor, await loadCollector(ctx.db, actor, slug), change, true);
}

/** The same for a connection that no collector has yet. */
export async function discoverQueues(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<Discovery> {
  requireAbilityAnywhere(actor, 'configure');
  const { slug: _unsaved, ...given } = parseInput(tryCollectorSchema, input);
  requireAbility(actor, 'configure', given.team);
  return discover(ctx, actor, { ...blankSettings('', given.kind), team: given.team }, given, false);
}
