import type { DestinationRow } from '@/db/schema';
import { can, type Actor } from '@/domain/access/abilities';
import { readsMany } from '@/domain/brokers/queue-choice';
import type { CollectorSample, SampledGroup, SampledMessage } from '@/domain/brokers/sample';
import { describeCause } from '@/domain/causes/fingerprint';
import { plural } from '@/domain/common/format';
import { groupBy } from '@/domain/common/group-by';
import { toStorable } from '@/domain/common/input';
import { chooseOwner } from '@/domain/destinations/owner-rules';
import { sensitivityOfType } from '@/domain/destinations/sensitivity-rules';
import { listSources, listUnread } from '@/domain/frameworks/mapping';
import { nameOrigin } from '@/domain/frameworks/route';
import { MessageView } from '@/domain/frameworks/view';
import { hidesAnything, strictest, type MaskPolicy } from '@/domain/masking/policy';
import { UNKNOWN_VALUES } from '@/domain/masking/text';
import { inspectBody } from '@/domain/payloads/body';
import type { Collected } from '@/server/connectors/broker';
import { bodyAt } from '../../destinations/payloads/packed';
import { secretMaskerOf } from '../../destinations/secrets';
import { withoutHidden } from '../../ingest/collectors/mapping-guard';
import { chooseOrigin, type Origin } from '../../ingest/collectors/origins';
import { readCollected } from '../../ingest/collectors/read-collected';
import { findReplays } from '../../ingest/collectors/replays';
import { ownReference, toReport } from '../../ingest/collectors/to-report';
import { categoriseReport } from '../../lifecycle/items/merge-reports';
import { maskPolicyAt } from '../../lifecycle/masks/payload';
import { maskError, showBody } from '../../lifecycle/masks/tasks';
import { toIso } from '../../platform/clock';
import type { Context } from '../../platform/context';
import { foreseeDestination, type Foreseen } from './foresee';
import type { StoredSettings } from './settings';
import type { Trial } from './trial';

const BODY_LENGTH = 1000;
const MAX_SOURCES = 200;

export interface Taken {
  queue: string;
  message: Collected;
}

type Planned = Trial & { planned: DestinationRow[] };

interface Placed {
  read: Collected;
  origin: Origin;
  home: Foreseen;
  policy: MaskPolicy;
  /** The destination whose schemas decode it. */
  format: DestinationRow | null;
}

/** A change that is only typed, and so has no record of its own, uncovers nothing. */
function findPolicy(
  { settings, before }: Trial,
  rows: DestinationRow[],
  type: string | null,
): MaskPolicy {
  const levels = before ? [settings, before] : [settings];
  const own = levels.map(({ sensitivity, maskPaths, visiblePaths }) => ({
    hideAll: sensitivity === 'financial',
    maskPaths,
    visiblePaths,
  }));
  // The collector's settings say what a placeholder's bodies hold.
  const theirs = rows.flatMap((row) => {
    const maskPaths = [...row.maskPaths, ...own.flatMap((policy) => policy.maskPaths)];
    return maskPolicyAt({ ...row, maskPaths, url: row.url ?? '' }, sensitivityOfType(row, type));
  });
  return strictest([...own, ...theirs]);
}

/** A placeholder shows no value but those at its visible paths, until it has an address. */
function hideAsStored({ settings, before }: Trial, home: Foreseen, policy: MaskPolicy): MaskPolicy {
  if (!home.isPlaceholder) return policy;
  const levels = [settings, ...(before ? [before] : []), ...home.rows];
  const closed = levels.map(({ visiblePaths }) => ({ hideAll: true, maskPaths: [], visiblePaths }));
  return { ...strictest([policy, ...closed]), undecided: !hidesAnything(policy) };
}

/** As in collecting, the mapping loses each field that would show a value which is hidden where it lands. */
async function place(
  ctx: Context,
  trial: Planned,
  collector: StoredSettings,
  message: Collected,
): Promise<Placed> {
  const untyped = { ...message, type: null };
  let mapping = await withoutHidden(collector.mapping, findPolicy(trial, [], null), untyped, null);
  for (;;) {
    const read = readCollected({ ...collector, mapping }, message);
    const origin = chooseOrigin(collector, read);
    const home = await foreseeDestination(ctx.db, collector, origin, trial.planned);
    const policy = findPolicy(trial, home.rows, read.type);
    const format = home.rows.find(({ slug }) => slug === home.slug) ?? null;
    const safe = await withoutHidden(mapping, policy, { ...message, type: read.type }, format);
    if (Object.keys(safe).length === Object.keys(mapping).length)
      return { read, origin, home, policy: hideAsStored(trial, home, policy), format };
    mapping = safe;
  }
}

function nameSampledOrigin(origin: Origin): string | null {
  if (origin === null || 'destination' in origin) return origin?.destination ?? null;
  return 'route' in origin && origin.route.kind === 'dead_letter_queue' ? null : nameOrigin(origin);
}

interface Shown {
  group: Omit<SampledGroup, 'messages'>;
  fingerprint: string;
  message: SampledMessage;
  sources: string[];
}

/** Null where its item would be another team's. */
async function show(
  ctx: Context,
  actor: Actor,
  trial: Planned,
  { queue, message }: Taken,
): Promise<Shown | null> {
  const { settings } = trial;
  const collector = readsMany(settings) ? { ...settings, queue } : settings;
  const { read, origin, home, policy, format } = await place(ctx, trial, collector, message);
  const replayed = (await findReplays(ctx.db, [message])).get(message)?.reference;
  const report = toReport(read, home.slug, replayed ?? ownReference(collector, read));
  const { event, failure } = report;
  if (home.rows.some((row) => !can(actor, 'operate', chooseOwner(row, event)))) return null;

  const body = event.body && bodyAt(format, event.type, { ...event, body: event.body });
  const hidden = {
    policy,
    bodies: body ? [body] : [],
    also: body || !hidesAnything(policy) ? [] : [UNKNOWN_VALUES],
  };
  const said =
    failure.message && format ? secretMaskerOf(ctx, format)(failure.message) : failure.message;
  const cause = describeCause({ status: failure.status, message: await maskError(hidden, said) });
  const payload = body && (await showBody(body, hidesAnything(policy) ? policy : null));
  const inspected = payload && inspectBody(payload.bytes);
  const text = inspected && 'text' in inspected ? inspected.text : null;
  return {
    group: {
      title: cause.title,
      category: categoriseReport(report, format ?? { idempotent: false, statusMap: {} }),
      destination: home.slug,
      isPlaceholder: home.isPlaceholder,
    },
    fingerprint: cause.fingerprint,
    message: {
      queue,
      id: (replayed ?? read).id ? event.id : null,
      type: event.type,
      origin: nameSampledOrigin(origin),
      destination: home.slug,
      attempts: failure.attempts,
      failedAt: toIso(failure.lastAttemptAt ?? failure.firstAttemptAt),
      body: text === null ? null : toStorable(text, BODY_LENGTH),
      sizeBytes: message.body?.length ?? 0,
      masked: payload?.masked ?? false,
      unread: listUnread(new MessageView(message.headers, message.body), settings.mapping),
    },
    sources: listSources(new MessageView(event.headers, payload?.bytes ?? null)),
  };
}

/** Messages as they would be grouped and shown once collected. It stores nothing. */
export async function showSample(
  ctx: Context,
  actor: Actor,
  trial: Planned,
  taken: Taken[],
): Promise<Omit<CollectorSample, 'backlog'>> {
  const shown: Shown[] = [];
  for (const one of taken) shown.push(...[(await show(ctx, actor, trial, one)) ?? []].flat());
  const byCause = groupBy(
    shown,
    ({ group, fingerprint }) => `${group.destination} ${group.category} ${fingerprint}`,
  );
  const groups = [...byCause.values()]
    .map((alike) => ({ ...alike[0].group, messages: alike.map(({ message }) => message) }))
    .sort((a, b) => b.messages.length - a.messages.length);
  const others = taken.length - shown.length;
  return {
    groups,
    notes:
      others > 0
        ? [`The sample leaves out ${plural(others, 'message')} that another team would own.`]
        : [],
    sources: [...new Set(shown.flatMap(({ sources }) => sources))].slice(0, MAX_SOURCES),
  };
}
