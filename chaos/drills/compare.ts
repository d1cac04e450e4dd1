import type { BatchDetail } from '@/domain/batches/detail';
import type { Failures } from '../checks';
import { list } from './calls';
import type { Stage } from './stage';

export const DRILL_CHECKS = {
  kills: 'Each kill landed where it was aimed',
  frozen: 'A batch has the items and the plan that it would have had with no kill',
  holder: 'A batch holds all of its items, alone, and lets all of them go',
  finished: 'Another process finished each batch, with exact counts',
  decisions: 'Each decision has one audit record',
  corrected: 'Each item is corrected once, and only those bytes are sent',
  swept: 'A change of sensitivity or team reaches every item',
  approval: 'Nothing is sent before its approval',
  confirmed: 'Each item ends as its confirmation, or the lack of one, says',
  wait: 'Nothing claimed after a Retry-After was stored arrives before it ends',
  bounds: 'Rules take no more than their bounds allow, for each item and each day',
  broker: 'Each message is collected once, and goes back to its queue',
  sound: 'Counters equal a recount, the audit chain verifies, and no process died by itself',
};
export type DrillCheck = keyof typeof DRILL_CHECKS;

/** What the store, the receiver or the broker has, beside what the drill's script calls for. */
export interface Comparison {
  check: DrillCheck;
  what: string;
  found: string[];
  wanted: string[];
}

export function compare(
  { comparisons }: Stage,
  check: DrillCheck,
  what: string,
  lines: Pick<Comparison, 'found' | 'wanted'>,
): void {
  comparisons.push({ check, what, ...lines });
}

/** Order does not matter, and repeats do. */
function* listDifferences({ what, found, wanted }: Comparison): Iterable<string> {
  const surplus = new Map<string, number>();
  for (const line of found) surplus.set(line, (surplus.get(line) ?? 0) + 1);
  for (const line of wanted) surplus.set(line, (surplus.get(line) ?? 0) - 1);
  for (const [line, count] of surplus) {
    if (count !== 0)
      yield `${what}: ${Math.abs(count)} too ${count > 0 ? 'many' : 'few'} of “${line}”`;
  }
}

export function judge(comparisons: Comparison[]): Failures<DrillCheck> {
  const failures: Failures<DrillCheck> = {};
  for (const comparison of comparisons) {
    for (const line of listDifferences(comparison)) (failures[comparison.check] ??= []).push(line);
  }
  return failures;
}

export function each(ids: string[], words: string): string[] {
  return ids.map((id) => `${id} ${words}`);
}

/** A line for each of a destination's dead letters: its event's id, then these columns. */
export function listItems(stage: Stage, slug: string, columns: string): Promise<string[]> {
  const line = `concat_ws(' ', event_id, ${columns})`;
  return list(stage, `select ${line} from dead_letters where destination = $1`, slug);
}

export function listOutcomes(stage: Stage, { id }: BatchDetail): Promise<string[]> {
  return list(
    stage,
    `select d.event_id || ' ' || i.outcome from batch_items i join dead_letters d on d.id = i.dead_letter_id
     where i.batch_id = ${id}`,
  );
}

interface Ending {
  status?: string;
  outcomes: string[];
  /** Its audit records' actions, less `batch.`. */
  records: string[];
}

export async function compareEnding(
  stage: Stage,
  batch: BatchDetail,
  { status = 'finished', outcomes, records }: Ending,
): Promise<void> {
  const name = `Batch ${batch.id} (${batch.action})`;
  compare(stage, 'finished', name, {
    found: [batch.status, ...(await listOutcomes(stage, batch))],
    wanted: [status, ...outcomes],
  });
  const actions = `select action from audit_records where batch_id = ${batch.id} and action like 'batch.%'`;
  compare(stage, 'decisions', name, {
    found: await list(stage, actions),
    wanted: records.map((action) => `batch.${action}`),
  });
}
