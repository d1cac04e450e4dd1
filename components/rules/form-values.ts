import type { BatchDetail } from '@/domain/batches/replies';
import type { Rule } from '@/domain/rules/replies';
import { RULE_DEFAULTS, type RuleAction } from '@/domain/rules/rule';

const SECOND_MS = 1000;
const MINUTE_MS = 60_000;
/** For `steps`, which otherwise is empty or the id of a correct batch. */
export const OWN_STEPS = 'own';

/** A rule as it is typed. */
export type RuleValues = Record<
  | 'slug'
  | 'destination'
  | 'owner'
  | 'q'
  | 'reason'
  | 'minutes'
  | 'maxPerItem'
  | 'maxPerDay'
  | 'rate'
  | 'steps',
  string
> & { action: RuleAction };

type Start = Partial<
  Pick<
    Rule,
    | 'slug'
    | 'destination'
    | 'owner'
    | 'q'
    | 'reason'
    | 'action'
    | 'afterMs'
    | 'maxPerItem'
    | 'maxPerDay'
    | 'pace'
    | 'steps'
  >
>;

export function toValues(start: Start): RuleValues {
  const rule = { ...RULE_DEFAULTS, ...start };
  const { slug = '', destination = '', owner = '', q = '', reason = '', action = 'replay' } = rule;
  return {
    slug,
    destination,
    owner,
    q,
    reason,
    action,
    minutes:
      rule.afterMs % MINUTE_MS === 0
        ? String(rule.afterMs / MINUTE_MS)
        : `${rule.afterMs / SECOND_MS} s`,
    maxPerItem: String(rule.maxPerItem),
    maxPerDay: String(rule.maxPerDay),
    rate: String(rule.pace.ratePerSecond ?? ''),
    steps: rule.steps ? OWN_STEPS : '',
  };
}

/** The rule that would have done what this replay did. */
export function valuesFromBatch(batch: BatchDetail, q: string): RuleValues {
  const { destination, owner, reason, pace, correctedBy } = batch;
  const slug = `${destination.slice(0, 80)}-replay-${batch.id}`;
  return {
    ...toValues({ slug, destination, owner, reason, pace, q }),
    steps: correctedBy[0]?.batchId ?? '',
  };
}

/** What is no number goes as it was typed, for the API to refuse by the field's name. */
function toNumber(typed: string, unit = 1): number | string {
  if (!/^(\d{1,3}(,\d{3})+|\d+(\.\d+)?)$/.test(typed.trim())) return typed;
  const value = Number(typed.replaceAll(',', ''));
  return unit === 1 ? value : Math.round(value * unit);
}

function toDelay(typed: string): number | string {
  const delay = typed.trim();
  return delay.endsWith('s')
    ? toNumber(delay.slice(0, -1).trim(), SECOND_MS)
    : toNumber(delay, MINUTE_MS);
}

function toFields({
  minutes,
  maxPerItem,
  maxPerDay,
  rate,
  steps,
  owner,
  ...texts
}: RuleValues): Record<string, unknown> {
  const chosen = texts.action === 'replay' ? steps : '';
  return {
    ...texts,
    owner: owner || undefined,
    afterMs: toDelay(minutes),
    maxPerItem: toNumber(maxPerItem),
    maxPerDay: toNumber(maxPerDay),
    pace: { ratePerSecond: rate.trim() === '' ? null : toNumber(rate) },
    ...(chosen === '' ? { patch: null } : chosen !== OWN_STEPS && { patchFrom: chosen }),
  };
}

/** Of a stored rule only what was edited is sent, since its query may be shown masked. */
export function toRequest(values: RuleValues, stored?: RuleValues): Record<string, unknown> {
  const before = stored ? toFields(stored) : {};
  return Object.fromEntries(
    Object.entries(toFields(values)).filter(
      ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name]),
    ),
  );
}
