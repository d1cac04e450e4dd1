import type { ReactNode } from 'react';
import { Callout } from '@/components/ui/callout';
import { Description } from '@/components/ui/description-list';
import { explainGiveBack } from '@/domain/batches/give-back';
import type { BatchDetail } from '@/domain/batches/replies';
import { plural } from '@/domain/common/format';
import { ACTION_TEXT } from './words';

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
      <div className="flex flex-col gap-1.5">
        {explainGiveBack(givesBackTo).map((sentence) => (
          <p key={sentence}>{sentence}</p>
        ))}
      </div>
    </Callout>
  );
}
