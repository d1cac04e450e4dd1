'use client';

import { useState, type ReactNode } from 'react';
import { api } from '@/components/api/client';
import { useSettingsWrite } from '@/components/api/use-settings-write';
import { StartBatchDialog } from '@/components/batches/start-batch-dialog';
import { ACTION_TEXT } from '@/components/batches/words';
import { Button } from '@/components/ui/button';
import { Callout, ErrorCallout } from '@/components/ui/callout';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import type { Collector } from '@/domain/brokers/replies';
import { plural } from '@/domain/common/format';

type Props = { collector: Collector };

const { icon, verb } = ACTION_TEXT.give_back;

/** Undoes a trial: starts a give-back of all of the collector's open items. */
export function GiveBackButton({ collector }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  const { slug, name, kind, removes, collectedCount } = collector;
  if (!BROKER_KINDS[kind].giveBack || !removes || collectedCount === 0) return null;
  return (
    <>
      <Button icon={icon} onClick={() => setOpen(true)}>
        {verb}
      </Button>
      <StartBatchDialog
        action="give_back"
        selection={{ q: `source:${slug} state:open` }}
        subject={`the open items of ${name}`}
        open={open}
        onOpenChange={setOpen}
      />
    </>
  );
}

export function GivenBack({ collector: { slug, givenBackCount, removes } }: Props): ReactNode {
  const takeBack = useSettingsWrite('collectors', () =>
    api.post<Collector>(`/collectors/${slug}/take-back`),
  );
  if (givenBackCount === 0) return null;
  return (
    <>
      <ErrorCallout error={takeBack.error} />
      <Callout
        icon={icon}
        title={`${plural(givenBackCount, 'message')} given back`}
        action={
          <Button size="sm" busy={takeBack.isPending} onClick={() => takeBack.mutate(undefined)}>
            Collect again
          </Button>
        }
      >
        The collector leaves what was given back. Collecting again{' '}
        {removes && 'removes those messages from the queue, and '}reopens their items. If a message
        has left the queue unprocessed, restore its item.
      </Callout>
    </>
  );
}
