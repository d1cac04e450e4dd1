import type { ReactNode } from 'react';
import { Fold } from '@/components/forms/fold';
import { Callout } from '@/components/ui/callout';
import { Description } from '@/components/ui/description-list';
import { onDemand } from '@/components/ui/on-demand';
import { GIVE_BACK_EFFECT } from '@/domain/batches/give-back-effect';
import type { BatchDetail } from '@/domain/batches/replies';
import { plural } from '@/domain/common/format';
import { ACTION_TEXT } from './words';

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
  return (
    <Callout icon={ACTION_TEXT.give_back.icon} title="What giving back does">
      <div className="flex max-w-2xl flex-col gap-1">
        <p>{GIVE_BACK_EFFECT}</p>
        <Fold title="At the broker">
          <Explanation targets={givesBackTo} />
        </Fold>
      </div>
    </Callout>
  );
}
