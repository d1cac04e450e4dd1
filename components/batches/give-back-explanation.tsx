import type { ReactNode } from 'react';
import { Callout } from '@/components/ui/callout';
import { explainGiveBack } from '@/domain/batches/give-back-words';
import type { ReturnTarget } from '@/domain/batches/replies';
import { ACTION_TEXT } from './words';

export function GiveBackExplanation({ targets }: { targets: ReturnTarget[] }): ReactNode {
  return (
    <Callout icon={ACTION_TEXT.give_back.icon} title="What giving back does">
      <div className="flex flex-col gap-1.5">
        {explainGiveBack(targets).map((sentence) => (
          <p key={sentence}>{sentence}</p>
        ))}
      </div>
    </Callout>
  );
}
