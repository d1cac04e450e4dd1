import { sql, type SQL } from 'drizzle-orm';
import type { BatchRow, DestinationRow } from '@/db/schema';
import { isPaced, NO_HEADERS } from '@/domain/batches/batch';
import { lowestRate } from '@/domain/batches/pace';
import type { BatchPreview, ReturnTarget } from '@/domain/batches/replies';
import { capOf, countApprovalsNeeded } from '@/domain/batches/rules';
import { OTHER_REASONS } from '@/domain/batches/subsets';
import { isAboutAll, type WarningKind } from '@/domain/batches/warnings';
import { hasFlows, replayOf } from '@/domain/brokers/registry';
import { addToTally, createTally, listCommonest, type Tally } from '@/domain/common/tally';
import { higherSensitivity, type Sensitivity } from '@/domain/destinations/delivery-policy';
import { sensitivityOfItem } from '@/domain/destinations/sensitivity-rules';
import type { Locked } from '../../destinations/lock';
import { AWAITS_CHILD, MUST_WAIT, someItems } from '../../lifecycle/holders/items';
import { byPage, type Pass, type Run } from '../../lifecycle/holders/job';
import { correctionsInForce, originOf } from '../../lifecycle/lineage';
import { sha256 } from '../../platform/hash';
import {
  NEW_KEY_AFTER_UNKNOWN,
  UNKNOWN_UNDER_OTHER_KEY,
  WEBHOOK_REVISION,
} from '../../sending/webhook-identity';
import { chooseCanary, type Candidate } from './canary';
import { ORDER_WARNINGS, readMarks, storeMarks } from './marks';
import { keepsBodiesHidden } from './move';
import { previewHeaders } from './preview-headers';
import { countTargets, previewReturnedHeaders } from './returns';

const MAX_EVENT_TYPES = 20;
const MAX_CORRECTING_BATCHES = 10;
const MAX_SKIP_REASONS = 10;

export const EMPTY_PREVIEW: BatchPreview = {
  leftOut: [],
  skips: [],
  warnings: [],
  correctedCount: 0,
  correctedBy: [],
  eventTypes: [],
  headers: NO_HEADERS,
};

/** What has been learnt of a batch's items so far. */
export interface PlanState {
  subscriptions?: BatchPreview['subscriptions'];
  plan: {
    digest: string | null;
    sensitivity: Sensitivity | null;
    counts: Partial<Record<WarningKind | 'corrected', number>>;
    eventTypes: Tally<{ type: string | null }>;
    correctedBy: Tally<{ batchId: string }>;
    skips: Tally<{ reason: string }>;
    authors: string[];
    canarySize: number;
    canary: Candidate[];
    givesBackTo?: ReturnTarget[];
  };
}

/** A draft chooses no canary, since its pace may still change. */
export function beginPlan(canarySize = 0): PlanState {
  const tallies = {
    eventTypes: createTally<never>(),
    correctedBy: createTally<never>(),
    skips: createTally<never>(),
  };
  return {
    plan: {
      digest: null,
      sensitivity: null,
      counts: {},
      authors: [],
      canarySize,
      canary: [],
      ...tallies,
    },
  };
}

/**
 * Told from the revisions' history, never their bytes: comparing those would confirm a guess at a
 * hidden value. An undo brings back bytes that have already failed.
 */
const IS_AS_REFUSED = sql`(i.revision = 0 or ${originOf(sql`i.revision`)} = 0 or exists (
  select from attempts a where a.event_key = d.event_key and a.destination = d.destination
    and a.category = 'invalid_contract' and ${originOf(sql`a.revision`)} = ${originOf(sql`i.revision`)}))`;

/** In the order in which a replay's preview gives them. */
const REPLAY_WARNINGS: WarningKind[] = [
  'every_group',
  'unchanged_contract_fault',
  'still_breaks_contract',
  'unknown_outcome',
  'corrected_after_unknown',
  'unknown_under_other_key',
  'own_webhook_id',
  'newer_event',
  'earlier_event',
  'follows_children',
  'empty_body',
  'left_in_queue',
  'conflict',
];

type Counted = keyof PlanState['plan']['counts'];

/** The conditions on the item `i` and its dead letter `d` that a preview counts. */
function listCounted(
  { action }: BatchRow,
  { kind, contractsHash }: DestinationRow,
): Partial<Record<Counted, SQL>> {
  const ofAny = {
    corrected: sql`i.revision > 0 and ${originOf(sql`i.revision`)} > 0`,
    conflict: sql`d.conflict`,
  };
  if (action === 'give_back') {
    return {
      maybe_in_queue: sql`(select true from left_messages where dead_letter_id = d.id and not is_sent and gone_at is null limit 1)`,
      correction_stays: ofAny.corrected,
      conflict: ofAny.conflict,
    };
  }
  if (action !== 'replay') return ofAny;
  return {
    ...ofAny,
    unchanged_contract_fault: sql`d.category = 'invalid_contract' and ${IS_AS_REFUSED}`,
    still_breaks_contract: sql`i.revision > 0 and not ${IS_AS_REFUSED} and ${contractsHash} = (
      select broken_contract from revisions where dead_letter_id = d.id and revision = i.revision)`,
    unknown_outcome: sql`d.has_unknown_outcome`,
    empty_body: sql`i.revision = 0 and (select length(body) from events where key = d.event_key) = 0`,
    left_in_queue: sql`(select true from left_messages where dead_letter_id = d.id and is_sent and gone_at is null limit 1)`,
    ...(kind === 'http' && {
      corrected_after_unknown: NEW_KEY_AFTER_UNKNOWN,
      unknown_under_other_key: UNKNOWN_UNDER_OTHER_KEY,
      own_webhook_id: sql`${WEBHOOK_REVISION} is not null`,
    }),
    ...(replayOf(kind)?.reachesEveryGroup && { every_group: sql`true` }),
    ...(hasFlows({ kind }) && { follows_children: AWAITS_CHILD }),
  };
}

type Surveyed = { [Name in keyof Candidate]: Candidate[Name] } & {
  outcome: string;
  detail: string | null;
  name: string;
  sensitivity: Sensitivity;
  counted: string;
  warnings: string | null;
  mayLead: boolean;
  /** Null for an item with no revision. */
  correctedBy: string[] | null;
  authors: string[] | null;
};

function readItems(
  { tx, destination }: Locked,
  { batch, state }: Run<unknown, PlanState>,
  ids: number[],
): Promise<Surveyed[]> {
  // An event that is sent again may get its dead letter, and so that id, only at submit.
  const name = batch.sendsAgain ? sql`'event ' || d.event_key` : sql`d.id`;
  const counted = Object.entries(listCounted(batch, destination)).map(
    ([kind, holds]) => sql`case when ${holds} then ${kind}::text end`,
  );
  const hasCanary = batch.action === 'replay' && state.plan.canarySize > 0;
  return tx.execute<Surveyed>(sql`
    select d.id::float8, i.outcome, i.detail, i.warnings, ${name} || ':' || i.revision as name, d.sensitivity,
      d.event_type as type, date_part('epoch', i.event_at) * 1000 as "atMs",
      concat_ws(' ', ${sql.join(counted, sql`, `)}) as counted,
      ${hasCanary ? sql`i.outcome = 'waiting' and not ${MUST_WAIT}` : sql`false`} as "mayLead",
      case when i.revision > 0 then (
        select json_agg(c.batch_id::text) from ${correctionsInForce} and c.batch_id is not null) end as "correctedBy",
      case when i.revision > 0 then (
        select json_agg(distinct author_id) from revisions where dead_letter_id = d.id) end as authors
    from ${someItems(batch.id, ids)} order by d.id`);
}

function listKinds({ outcome, counted, warnings }: Surveyed): Counted[] {
  if (outcome !== 'waiting') return [];
  const ofOrder = ORDER_WARNINGS.filter((kind) => readMarks(warnings).includes(kind));
  return [...(readMarks(counted) as Counted[]), ...ofOrder];
}

/** Learns what the batch would do to the items that wait in it. */
export const SURVEY: Pass<unknown, PlanState> = {
  name: 'survey',
  step: byPage(async (locked, run, { ids }) => {
    const { plan } = run.state;
    const items = await readItems(locked, run, ids);
    // They are counted again from the marks, so that each count is that of its list.
    if (run.cursor === null) for (const kind of ORDER_WARNINGS) plan.counts[kind] = 0;
    const marked = items.map((item) => ({
      ...item,
      marks: listKinds(item).filter((kind) => kind !== 'corrected' && !isAboutAll(kind)),
    }));
    await storeMarks(locked, run.batch.id, marked);
    for (const kind of items.flatMap(listKinds)) plan.counts[kind] = (plan.counts[kind] ?? 0) + 1;
    if (run.batch.action === 'give_back')
      plan.givesBackTo = await countTargets(locked.tx, run.batch.id, ids, plan.givesBackTo);
    for (const { outcome, detail } of items)
      if (outcome === 'skipped') addToTally(plan.skips, { reason: detail ?? '' });
    const waiting = items.filter(({ outcome }) => outcome === 'waiting');
    for (const { sensitivity, type, correctedBy } of waiting) {
      const level = sensitivityOfItem(locked.destination, { sensitivity, eventType: type });
      plan.sensitivity = higherSensitivity(plan.sensitivity ?? level, level);
      addToTally(plan.eventTypes, { type });
      for (const batchId of correctedBy ?? []) addToTally(plan.correctedBy, { batchId });
    }
    plan.authors = [
      ...new Set([...plan.authors, ...waiting.flatMap(({ authors }) => authors ?? [])]),
    ];
    const leaders = items
      .filter(({ mayLead }) => mayLead)
      .map(({ id, type, atMs }) => ({ id, type, atMs }));
    plan.canary = chooseCanary([...plan.canary, ...leaders], plan.canarySize);
    // A batch's pages never change, so neither does this while its items do not.
    const names = waiting.map(({ name }) => name);
    if (names.length > 0) plan.digest = sha256((plan.digest ?? '') + names.join()).toString('hex');
  }),
};

/** A correction's dry run has its own account of these. */
function listSkips({ action, skipped }: BatchRow, { plan }: PlanState): BatchPreview['skips'] {
  if (action === 'correct') return [];
  const listed = listCommonest(plan.skips, MAX_SKIP_REASONS);
  const rest = listed.reduce((left, { count }) => left - count, skipped);
  return rest > 0 ? [...listed, { reason: OTHER_REASONS, count: rest }] : listed;
}

/** Where and how fast a batch would send, and the hash of all that an approval binds. */
export function bindPlan(
  batch: BatchRow,
  destination: DestinationRow,
): Pick<BatchRow, 'address' | 'plannedRate' | 'planHash'> {
  const { action, pace, itemsDigest, patchDigest, moveTo } = batch;
  const address = action === 'replay' ? destination.url : null;
  const plannedRate = isPaced(action)
    ? lowestRate(pace.ratePerSecond, capOf(action, destination.maxRatePerSecond))
    : null;
  const bound = [
    action,
    destination.slug,
    address,
    plannedRate,
    itemsDigest,
    patchDigest ?? moveTo ?? batch.preview.givesBackTo ?? null,
  ];
  return { address, plannedRate, planHash: sha256(JSON.stringify(bound)).toString('hex') };
}

/** What a finished survey changes in its batch. */
export async function toPlan(
  { tx, destination }: Locked,
  { batch, state }: Pick<Run<unknown, PlanState>, 'batch' | 'state'>,
): Promise<Partial<BatchRow> & Pick<BatchRow, 'sensitivity'>> {
  const { plan } = state;
  const { action, waiting: size } = batch;
  const isReplay = action === 'replay';
  const leaving = action === 'move' && destination.url === null ? size : 0;
  const fate = (await keepsBodiesHidden(tx, batch, destination))
    ? 'stays_hidden'
    : 'comes_into_view';
  const counts = { ...plan.counts, [fate]: leaving };
  const warnings: WarningKind[] = isReplay
    ? REPLAY_WARNINGS
    : [fate, 'maybe_in_queue', 'correction_stays', 'conflict'];
  const sensitivity = plan.sensitivity ?? batch.sensitivity;
  const returning = action === 'give_back' && {
    givesBackTo: plan.givesBackTo ?? [],
    headers: await previewReturnedHeaders(tx, batch.id),
  };
  const preview = { ...batch.preview, ...returning };
  return {
    sensitivity,
    itemsDigest: plan.digest,
    authors: plan.authors,
    ...bindPlan({ ...batch, itemsDigest: plan.digest, preview }, destination),
    approvalsRequired: countApprovalsNeeded({ action, sensitivity, size }, destination),
    preview: {
      leftOut: batch.preview.leftOut,
      leftOutFor: batch.preview.leftOutFor,
      itemised: batch.preview.itemised,
      skips: listSkips(batch, state),
      subscriptions: state.subscriptions ?? batch.preview.subscriptions,
      warnings: warnings
        .map((kind) => ({ kind, count: counts[kind] ?? 0 }))
        .filter(({ count }) => count > 0),
      correctedCount: counts.corrected ?? 0,
      correctedBy: isReplay ? listCommonest(plan.correctedBy, MAX_CORRECTING_BATCHES) : [],
      eventTypes: listCommonest(plan.eventTypes, MAX_EVENT_TYPES),
      headers: isReplay ? await previewHeaders(tx, batch.id, destination) : NO_HEADERS,
      ...returning,
    },
  };
}
