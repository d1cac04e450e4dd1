import { eq } from 'drizzle-orm';
import { collectors, type DestinationRow } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import { refuseKeeping } from '@/domain/brokers/effect';
import { readsMany } from '@/domain/brokers/queue-choice';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import { isKeeping } from '@/domain/brokers/removal';
import type { CollectorSample } from '@/domain/brokers/sample';
import { countSampled } from '@/domain/brokers/sample-words';
import { plural } from '@/domain/common/format';
import type { Json } from '@/domain/common/json-value';
import { MAX_BODY_BYTES } from '@/domain/common/limits';
import { Problem } from '@/domain/common/problem';
import { higherSensitivity } from '@/domain/destinations/delivery-policy';
import type { Collected, Reader } from '@/server/connectors/broker';
import { describeBrokerFailure, withinMs } from '@/server/connectors/broker-failure';
import { auditCollector } from '../../destinations/brokers/collector-row';
import { openCredentials } from '../../destinations/brokers/connection';
import { findReturnRisk } from '../../destinations/brokers/risk';
import type { Context } from '../../platform/context';
import { refuseSecondCollector } from './choose-queues';
import type { StoredSettings } from './settings';
import { showSample, type Taken } from './show-sample';
import {
  findUseWarning,
  listTriedQueues,
  tryChange,
  tryNew,
  withReaders,
  type Trial,
} from './trial';

const SAMPLE_SIZE = 20;
/** Of many queues, this many give a few messages each. */
const MAX_QUEUES = 5;
const MAX_READS = 3;
const QUEUE_TIMEOUT_MS = 15_000;
/** No further queue is begun after this. */
const LOOK_FOR_MS = 15_000;

interface Look {
  backlog: number | null;
  messages: Collected[];
  refusal: string | null;
}

async function readSome(reader: Reader, limit: number): Promise<Collected[]> {
  const messages: Collected[] = [];
  let cursor: Json = null;
  for (let reads = 0; reads < MAX_READS && messages.length < limit; reads += 1) {
    const page = await reader.read(cursor, limit - messages.length);
    messages.push(...page.messages);
    cursor = page.cursor;
    const sizeBytes = messages.reduce((sum, { body }) => sum + (body?.length ?? 0), 0);
    if (!page.more || sizeBytes >= MAX_BODY_BYTES) break;
  }
  await reader.putBack?.();
  return messages.slice(0, limit);
}

/** Nothing is taken from a queue that might lose it. */
async function lookInto(settings: StoredSettings, reader: Reader, limit: number): Promise<Look> {
  const backlog = await reader.backlog(null);
  if (limit === 0) return { backlog, messages: [], refusal: null };
  const risk = BROKER_KINDS[settings.kind].removes ? await findReturnRisk(reader) : null;
  if (risk && isKeeping(settings))
    return { backlog, messages: [], refusal: refuseKeeping(settings.kind, risk.text) };
  if (backlog === 0) return { backlog, messages: [], refusal: null };
  if (risk?.mayLose)
    return { backlog, messages: [], refusal: `A sample could cost a message. ${risk.text}` };
  return { backlog, messages: await readSome(reader, limit), refusal: null };
}

type Gathered = Pick<CollectorSample, 'backlog' | 'notes'> & { taken: Taken[] };

async function gather(ctx: Context, actor: Actor, trial: Trial): Promise<Gathered> {
  const { settings } = trial;
  const secrets = { credentials: openCredentials(ctx, settings) ?? {} };
  const explain = (error: unknown): string => describeBrokerFailure(error, secrets).message;
  const looks: (Look & { queue: string })[] = [];
  const notes: string[] = [];
  const warnings: string[] = [];
  const about = (queue: string, text: string): string =>
    readsMany(settings) ? `${queue}: ${text}` : text;
  let isCounted = false;
  try {
    const queues = await listTriedQueues(ctx, actor, trial);
    const limit = Math.ceil(SAMPLE_SIZE / Math.min(queues.length, MAX_QUEUES));
    const until = performance.now() + LOOK_FOR_MS;
    let unread = 0;
    await withReaders(ctx, settings, async (withReader) => {
      for (const queue of queues) {
        const isEnough = looks.filter(({ messages }) => messages.length > 0).length >= MAX_QUEUES;
        if (performance.now() > until) break;
        async function tryOne(reader: Reader): Promise<Look> {
          const warning = await findUseWarning(settings, queue, reader);
          if (warning) warnings.push(about(queue, warning));
          return lookInto(settings, reader, isEnough ? 0 : limit);
        }
        const look = await withReader(queue, (reader) =>
          withinMs(QUEUE_TIMEOUT_MS, tryOne(reader)),
        ).catch((error: unknown) => ({ backlog: null, messages: [], refusal: explain(error) }));
        looks.push({ queue, ...look });
        if (isEnough && look.backlog !== 0) unread += 1;
      }
    });
    if (queues.length === 0) notes.push('The pattern takes up no queue yet.');
    unread += queues.length - looks.length;
    if (unread > 0) notes.push(`The sample leaves out ${plural(unread, 'more queue')}.`);
    isCounted = looks.length === queues.length && looks.every(({ backlog }) => backlog !== null);
  } catch (error) {
    notes.push(explain(error));
  }

  const refusals = looks.flatMap(({ queue, refusal }) =>
    refusal === null ? [] : about(queue, refusal),
  );
  const backlogs = looks.flatMap(({ backlog }) => backlog ?? []);
  return {
    taken: looks.flatMap(({ queue, messages }) => messages.map((message) => ({ queue, message }))),
    backlog: isCounted && backlogs.length > 0 ? backlogs.reduce((sum, count) => sum + count) : null,
    notes: [...warnings, ...refusals, ...notes],
  };
}

/**
 * Reads a few real messages as the collector would, and puts them back. Its audit record is all that is
 * stored. `planned` are destinations as they are about to be.
 */
export async function takeSample(
  ctx: Context,
  actor: Actor,
  trial: Trial,
  planned: DestinationRow[] = [],
): Promise<CollectorSample> {
  const { settings, before } = trial;
  const { taken, backlog, notes } = await gather(ctx, actor, trial);
  const shown = await showSample(ctx, actor, { ...trial, planned }, taken);
  const sample = { ...shown, backlog, notes: [...notes, ...shown.notes] };
  const { kind, url, sensitivity, maskPaths, visiblePaths } = settings;
  const queues = [...new Set(taken.map(({ queue }) => queue))];
  await ctx.db.transaction((tx) =>
    auditCollector(tx, actor, settings, {
      action: 'collector.sampled',
      sensitivity: higherSensitivity(sensitivity, before?.sensitivity ?? sensitivity),
      details: { kind, url, queues, count: countSampled(sample), maskPaths, visiblePaths },
    }),
  );
  return sample;
}

/** A queue that no collector of theirs could be given is not theirs to look into. */
async function sampleIfFree(ctx: Context, actor: Actor, trial: Trial): Promise<CollectorSample> {
  const { before, settings: after } = trial;
  await ctx.db.transaction(async (tx) => {
    if (before === null && (await tx.$count(collectors, eq(collectors.slug, after.slug))) > 0) {
      const message = `There is already a collector ${after.slug}.`;
      throw new Problem('conflict', message, { errors: [{ field: 'slug', message }] });
    }
    await refuseSecondCollector(ctx, tx, actor, { before, after });
  });
  return takeSample(ctx, actor, trial);
}

/** With a collector's settings, and any changes to them. */
export async function sampleCollector(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<CollectorSample> {
  return sampleIfFree(ctx, actor, await tryChange(ctx, actor, slug, input));
}

/** The same for settings that no collector has yet. */
export async function sampleSettings(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<CollectorSample> {
  return sampleIfFree(ctx, actor, tryNew(ctx, actor, input));
}
