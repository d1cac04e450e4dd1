import type { Actor } from '@/domain/access/abilities';
import { refuseKeeping } from '@/domain/brokers/effect';
import type { Check } from '@/domain/brokers/kind';
import { nameQueues, readsMany } from '@/domain/brokers/queue-choice';
import { isKeeping } from '@/domain/brokers/removal';
import type { CollectorTest } from '@/domain/brokers/replies';
import { plural } from '@/domain/common/format';
import { groupBy } from '@/domain/common/group-by';
import type { Json } from '@/domain/common/json-value';
import type { Reader } from '@/server/connectors/broker';
import {
  describeBrokerFailure,
  withinMs,
  withoutCredentials,
} from '@/server/connectors/broker-failure';
import { auditCollector } from '../../destinations/brokers/collector-row';
import { openCredentials, survey } from '../../destinations/brokers/connection';
import { findLeavingRisk } from '../../destinations/brokers/risk';
import type { Context } from '../../platform/context';
import { carryCursors } from './choose-queues';
import type { StoredSettings } from './settings';
import {
  findUseWarning,
  listTriedQueues,
  tryChange,
  tryNew,
  withReaders,
  type Trial,
} from './trial';

const QUEUE_TIMEOUT_MS = 20_000;
const QUEUES_AT_ONCE = 10;
/** No further queue is begun after this. */
const TRY_FOR_MS = 20_000;

interface Tried {
  queue: string;
  backlog: number | null;
  notice: string | null;
  checks: Check[];
}

type Outcome = Omit<CollectorTest, 'durationMs'>;

async function tryQueue(
  settings: StoredSettings,
  queue: string,
  reader: Reader,
  cursor: Json,
): Promise<Omit<Tried, 'queue'>> {
  const { backlog, blindSpot } = await survey(reader, cursor);
  const keeps = isKeeping(settings);
  const all = (await reader.checkNeeds?.()) ?? [];
  const checks = all.filter(({ need }) => need !== 'remove' || !keeps);
  const mayRead = !checks.some(({ need, result }) => need === 'read' && result === 'failed');
  const risk = keeps && mayRead ? await findLeavingRisk(reader) : null;
  if (risk)
    checks.push({ need: 'read', result: 'failed', text: refuseKeeping(settings.kind, risk) });
  const warning = mayRead ? await findUseWarning(settings, queue, reader) : null;
  return { backlog, notice: warning ?? blindSpot?.text ?? null, checks };
}

/** What many queues have in common is said once, with their names. */
function mergeByText<Said extends { text: string }>(
  tried: Tried[],
  read: (one: Tried) => Said[],
): Said[] {
  const all = tried.flatMap((one) => read(one).map((said) => ({ queue: one.queue, said })));
  return [...groupBy(all, ({ said }) => said.text).values()].map((alike) => {
    const [{ said }] = alike;
    if (tried.length === 1) return said;
    return { ...said, text: `${nameQueues(alike.map(({ queue }) => queue))}: ${said.text}` };
  });
}

async function tryQueues(ctx: Context, actor: Actor, trial: Trial): Promise<Outcome> {
  const { settings, before } = trial;
  const secrets = { credentials: openCredentials(ctx, settings) ?? {} };
  const cursors = before ? await carryCursors(ctx.db, before, settings) : new Map<string, Json>();
  const tried: Tried[] = [];
  let untried: string[];
  try {
    untried = [...(await listTriedQueues(ctx, actor, trial))];
    const until = performance.now() + TRY_FOR_MS;
    await withReaders(ctx, settings, async (withReader) => {
      async function tryOne(queue: string): Promise<Tried> {
        const trying = withReader(queue, (reader) =>
          withinMs(QUEUE_TIMEOUT_MS, tryQueue(settings, queue, reader, cursors.get(queue) ?? null)),
        );
        if (!readsMany(settings)) return { queue, ...(await trying) };
        const result = await trying.catch((error: unknown): Omit<Tried, 'queue'> => {
          const text = describeBrokerFailure(error, secrets).message;
          return {
            backlog: null,
            notice: null,
            checks: [{ need: 'read', result: 'failed', text }],
          };
        });
        return { queue, ...result };
      }
      while (untried.length > 0 && performance.now() < until)
        tried.push(...(await Promise.all(untried.splice(0, QUEUES_AT_ONCE).map(tryOne))));
    });
  } catch (error) {
    const { message } = describeBrokerFailure(error, secrets);
    return { ok: false, backlog: null, notice: null, message, checks: [] };
  }

  const checks = mergeByText(tried, (one) => one.checks).map((check) => ({
    ...check,
    text: withoutCredentials(check.text, secrets),
  }));
  if (untried.length > 0) {
    const text = `There was no time to try ${plural(untried.length, 'more queue')}.`;
    checks.push({ need: 'read', result: 'unknown', text });
  }
  const failures = checks.filter(({ result }) => result === 'failed').map(({ text }) => text);
  const backlogs = tried.flatMap(({ backlog }) => backlog ?? []);
  const isCounted = backlogs.length === tried.length + untried.length;
  const notices = mergeByText(tried, ({ notice }) => (notice ? [{ text: notice }] : []));
  const noMatch = tried.length === 0 ? 'The pattern takes up no queue yet.' : null;
  return {
    ok: failures.length === 0,
    backlog: isCounted ? backlogs.reduce((sum, count) => sum + count, 0) : null,
    notice: notices.map(({ text }) => text).join(' ') || noMatch,
    message: failures.join(' ') || null,
    checks,
  };
}

/** Audited, since it may take stored credentials to an address that is never saved. */
async function runTest(ctx: Context, actor: Actor, trial: Trial): Promise<CollectorTest> {
  const startedAt = performance.now();
  const result = await tryQueues(ctx, actor, trial);
  const durationMs = Math.round(performance.now() - startedAt);
  const { kind, url, queue } = trial.settings;
  await ctx.db.transaction((tx) =>
    auditCollector(tx, actor, trial.settings, {
      action: 'collector.tested',
      details: { kind, url, queue, ok: result.ok },
    }),
  );
  return { ...result, durationMs };
}

/** Tries what a collector needs, with any changes to its settings. It saves and collects nothing. */
export async function testCollector(
  ctx: Context,
  actor: Actor,
  slug: string,
  input: unknown,
): Promise<CollectorTest> {
  return runTest(ctx, actor, await tryChange(ctx, actor, slug, input));
}

/** The same for settings that no collector has yet. */
export async function tryCollector(
  ctx: Context,
  actor: Actor,
  input: unknown,
): Promise<CollectorTest> {
  return runTest(ctx, actor, tryNew(ctx, actor, input));
}
