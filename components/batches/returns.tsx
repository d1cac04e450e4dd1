import type { ReactNode } from 'react';
import { Description } from '@/components/ui/description-list';
import { onDemand } from '@/components/ui/on-demand';
import type { BatchDetail } from '@/domain/batches/replies';
import { plural } from '@/domain/common/format';

const Explanation = onDemand(
  async () => (await import('./give-back-explanation')).GiveBackExplanation,
);

type Props = { batch: BatchDetail };

/** A row for a `DescriptionList`: the dead letter queues that a give-back's items go to. */
export function ReturnFacts({ batch: { givesBackTo = [] } }: Props): ReactNode {
  if (givesBackTo.length === 0) return null;
  return (
    <Description term="Back to">
      {givesBackTo.map(({ collector, url, queue, count }) => (
        <p key={`${collector} ${queue}`}>
          <code className="text-xs">{queue}</code>{' '}
          <span className="text-ink-faint">
            at {url}
            {givesBackTo.length > 1 && ` · ${plural(count, 'item')}`}
          </span>
        </p>
      ))}
    </Description>
  );
}

export function ReturnNotice({
  batch: { givesBackTo = [], startedAt, finishedAt },
}: Props): ReactNode {
  if (givesBackTo.length === 0 || startedAt || finishedAt) return null;
  return <Explanation targets={givesBackTo} />;
}
