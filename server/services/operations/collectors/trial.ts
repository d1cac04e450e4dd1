import type { CollectorRow } from '@/db/schema';
import { requireAbility, requireAbilityAnywhere, type Actor } from '@/domain/access/abilities';
import { tryCollectorSchema, updateCollectorSchema } from '@/domain/brokers/collector';
import { warnOfUse } from '@/domain/brokers/effect';
import { locateQueue } from '@/domain/brokers/place';
import { readsMany } from '@/domain/brokers/queue-choice';
import { parseInput } from '@/domain/common/input';
import { BrokerError, type Reader } from '@/server/connectors/broker';
import { loadCollector } from '../../destinations/brokers/collector-row';
import { connectionOf, openReader } from '../../destinations/brokers/connection';
import { withShared } from '../../destinations/brokers/shared-connection';
import type { Context } from '../../platform/context';
import { findQueues } from './discover';
import { blankSettings, changeSettings, type StoredSettings } from './settings';

/** Settings that are tried and not saved. */
export interface Trial {
  settings: StoredSettings;
  /** The collector as it is stored, if it is. */
  before: CollectorRow | null;
}

/** A collector's settings, with any changes to them. It stays in its team. */
export async function tryChange(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<Trial> {
  requireAbilityAnywhere(actor, 'configure');
  const change = parseInput(updateCollectorSchema, input);
  const before = await loadCollector(ctx.db, actor, slug);
  return { before, settings: { ...changeSettings(ctx, actor, before, change), team: before.team } };
}

/** Settings that no collector has yet. */
export function tryNew(ctx: Context, actor: Actor, input: unknown): Trial {
  requireAbilityAnywhere(actor, 'configure');
  const given = parseInput(tryCollectorSchema, input);
  requireAbility(actor, 'configure', given.team);
  const blank = blankSettings(given.slug ?? '', given.kind);
  return { before: null, settings: changeSettings(ctx, actor, blank, given) };
}

/** The queues that it would read. Of a pattern's, the deepest come first. */
export async function listTriedQueues(
  ctx: Context,
  actor: Actor,
  { settings, before }: Trial,
): Promise<string[]> {
  if (!readsMany(settings)) return [locateQueue(settings).queue];
  if (settings.pattern === null) return settings.queues;
  const { message, queues } = await findQueues(ctx, actor, settings, before);
  if (message !== null) throw new BrokerError('configuration', message);
  const matched = queues
    .filter(({ wouldRead }) => wouldRead)
    .sort((a, b) => (b.depth ?? 0) - (a.depth ?? 0));
  return [...new Set([...settings.queues, ...matched.map(({ name }) => name)])];
}

/** A warning where a queue that was given by name looks like a work queue. A pattern passes over those. */
export async function findUseWarning(
  settings: StoredSettings,
  queue: string,
  reader: Reader,
): Promise<string | null> {
  const isNamed = !readsMany(settings) || settings.queues.includes(queue);
  const sign = isNamed ? await reader.findUse?.() : null;
  return sign ? warnOfUse(settings, sign) : null;
}

/** Opens one of the queues, and closes it after the work. */
export type WithReader = <Value>(
  queue: string,
  work: (reader: Reader) => Promise<Value>,
) => Promise<Value>;

/** Connects as the collector would: once, however many queues it has. */
export function withReaders<Value>(
  ctx: Context,
  settings: StoredSettings,
  work: (withReader: WithReader) => Promise<Value>,
): Promise<Value> {
  const using =
    (open: (queue: string) => Promise<Reader>): WithReader =>
    async (queue, use) => {
      const reader = await open(queue);
      return use(reader).finally(() => reader.close());
    };
  if (readsMany(settings))
    return withShared(ctx, settings, (shared) => work(using((queue) => shared.openReader(queue))));
  return work(using(async () => openReader(settings, connectionOf(ctx, settings))));
}
