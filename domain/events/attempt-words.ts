import { CATEGORY_TEXT } from '../causes/category';
import { formatDuration, plural } from '../common/format';
import type { AttemptView } from './replies';

function describeReport({ count, via }: AttemptView): string {
  if (count === 0) return 'It came back as failed';
  const tries = plural(count, 'failed attempt');
  if (!via) return `The sender reported ${tries}`;
  if (via.kind === 'file') return `It was imported from a file, with ${tries}`;
  const way = [via.queue && `from ${via.queue}`, via.collector && `by ${via.collector}`];
  return `${['It was collected', ...way].filter(Boolean).join(' ')}, after ${tries}`;
}

export function describeAttempt(attempt: AttemptView): string {
  const { origin, category, count } = attempt;
  if (origin === 'reported') return describeReport(attempt);
  if (origin === 'confirmation') {
    if (category === 'processing_error') return 'The receiver said that processing failed';
    return category
      ? 'Processing was not confirmed'
      : 'The receiver confirmed that it was processed';
  }
  const what = origin === 'replay' ? 'Replay' : 'Delivery';
  if (count === 0) return `${what} was not sent`;
  if (category === 'outcome_unknown') return `${what} may have arrived`;
  return `${what} ${category ? 'failed' : 'was accepted'}`;
}

/** `Unavailable · status 503 · 1.2 s`. */
export function listAttemptFacts({ category, status, durationMs, revision }: AttemptView): string {
  const facts = [
    category && CATEGORY_TEXT[category].label,
    status !== null && `status ${status}`,
    durationMs !== null && formatDuration(durationMs),
    revision > 0 && `revision ${revision}`,
  ];
  return facts.filter(Boolean).join(' · ');
}
