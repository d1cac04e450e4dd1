import type { Discovery } from '@/domain/brokers/replies';
import { formatNumber, plural } from '@/domain/common/format';
import { oneLine } from '../client/output';
import { indent } from './text';

/** What a pattern matches now, for `apply`'s diff. */
export function formatMatches({ message, queues, total }: Discovery): string {
  if (message !== null) return `! What the pattern matches is not known: ${oneLine(message)}`;
  if (total > queues.length)
    return `! The pattern matches ${formatNumber(total)} queues, which is too many.`;
  const read = queues.filter(({ wouldRead }) => wouldRead);
  const passed = queues.filter(({ passedOver }) => passedOver !== null);
  const lines = [
    ...read.map(
      ({ name, depth }) => `+ ${name}${depth === null ? '' : `: ${formatNumber(depth)} waiting`}`,
    ),
    ...passed.map(({ name, passedOver }) => `- ${name}: ${passedOver}`),
  ];
  const over = passed.length > 0 ? ` and pass over ${formatNumber(passed.length)}` : '';
  const head = `As of now, the pattern would read ${plural(read.length, 'queue')}${over}.`;
  return [head, ...lines.map((line) => indent(oneLine(line)))].join('\n');
}
