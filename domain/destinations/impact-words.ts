import { formatNumber, plural } from '../common/format';
import type { CurrencySum, Impact } from './replies';

export function countItems({ sums, unreadableCount, hiddenCount }: Impact): number {
  return sums.reduce((total, { count }) => total + count, unreadableCount + hiddenCount);
}

/** `EUR 18,400.00`. The amount never becomes a number, which would round a large one. */
export function sayAmount({ currency, amount }: CurrencySum): string {
  const grouped = amount.replace(/\d+/, (whole) => BigInt(whole).toLocaleString('en'));
  return `${currency} ${grouped}`;
}

/** `in 3 items, 1 of them negative`. */
export function sayItems({ count, negativeCount }: CurrencySum): string {
  const isMixed = negativeCount > 0 && count > 1;
  return `in ${plural(count, 'item')}${isMixed ? `, ${formatNumber(negativeCount)} of them negative` : ''}`;
}

const UNCOUNTED = { unreadable: 'no readable amount or currency', hidden: 'a hidden amount' };

export function sayUncounted(count: number, why: keyof typeof UNCOUNTED): string {
  return `Not counted: ${plural(count, 'item')} ${count === 1 ? 'has' : 'have'} ${UNCOUNTED[why]}.`;
}

/** ` worth EUR 18,400.00`, to follow a number of items. Empty unless every item is in a sum. */
export function sayWorth(impact: Impact | null): string {
  if (!impact?.sums.length || impact.unreadableCount + impact.hiddenCount > 0) return '';
  return ` worth ${new Intl.ListFormat('en').format(impact.sums.map(sayAmount))}`;
}
