import { formatNumber } from '../common/format';
import type { BatchDetail } from './replies';

/** Who gets a replay that goes to a topic. Null for any other batch. */
export function describeSubscriptions({
  action,
  target,
  subscriptions,
}: BatchDetail): string | null {
  if (action !== 'replay' || !target.hasSubscriptions) return null;
  const every =
    'Every subscription of this topic gets the replay, and not only the one that failed';
  if (!subscriptions) return `${every}. Nixie could not list them.`;
  const { names, count } = subscriptions;
  if (count === 0) return 'This topic has no subscription, so nothing would get the replay.';
  if (count === 1) return `The replay goes to this topic’s one subscription, ${names.join()}.`;
  const rest = count > names.length ? ` and ${formatNumber(count - names.length)} more` : '';
  return `${every}: ${names.join(', ')}${rest}.`;
}
