import { formatNumber, plural } from '../common/format';
import type { CollectorSample } from './sample';

export function countSampled({ groups }: CollectorSample): number {
  return groups.reduce((sum, { messages }) => sum + messages.length, 0);
}

/** `20 of 1,400 messages, in 3 groups`. */
export function describeSample(sample: CollectorSample): string {
  const { groups, backlog, notes } = sample;
  const count = countSampled(sample);
  if (count === 0)
    return notes.length === 0 ? 'Nothing is waiting to be sampled' : 'No sample was taken';
  const all = Math.max(count, backlog ?? 0);
  const share = all > count ? `${formatNumber(count)} of ` : '';
  return `${share}${plural(all, 'message')}, in ${plural(groups.length, 'group')}`;
}
