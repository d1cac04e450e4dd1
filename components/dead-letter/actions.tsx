import { Pencil } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { ACTION_TEXT } from '@/components/batches/words';
import { correctHref } from '@/components/links/dead-letters';
import { Button, LinkButton } from '@/components/ui/button';
import { useHotkeys } from '@/components/ui/use-hotkeys';
import type { BatchAction } from '@/domain/batches/batch';
import type { DeadLetterDetail } from '@/domain/triage/replies';
import { AssignDialog, nameItems, SHORTCUT, StartBatchDialog, whenAllowed } from './keys';

/** Binds `a` to assigning the item's group. */
export function AssignKey({ item }: { item: DeadLetterDetail }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  useHotkeys({ a: () => setOpen(true) });
  return (
    isOpen && (
      <AssignDialog groupId={item.groupId} cause={item.cause} onClose={() => setOpen(false)} />
    )
  );
}

export function Actions({
  item,
  hotkeys,
}: {
  item: DeadLetterDetail;
  hotkeys: boolean;
}): ReactNode {
  const router = useRouter();
  const [action, setAction] = useState<BatchAction>();
  const { id, can } = item;
  const correctFirst = item.category === 'invalid_contract' && !item.corrected;
  useHotkeys(
    hotkeys
      ? {
          r: whenAllowed(can.replay, () => setAction('replay')),
          d: whenAllowed(can.discard, () => setAction('discard')),
          u: whenAllowed(can.restore, () => setAction('restore')),
          e: whenAllowed(can.correct, () => router.push(correctHref(id))),
        }
      : {},
  );

  const permissions = { ...can, give_back: can.giveBack };
  const button = (name: BatchAction, primary = false): ReactNode => (
    <Button
      variant={primary && permissions[name].allowed ? 'primary' : 'secondary'}
      icon={ACTION_TEXT[name].icon}
      shortcut={hotkeys ? SHORTCUT[name] : undefined}
      permission={permissions[name]}
      onClick={() => setAction(name)}
    >
      {ACTION_TEXT[name].verb}
    </Button>
  );
  return (
    <div role="group" aria-label="Actions" className="grid grid-cols-2 flex-wrap gap-1.5 sm:flex">
      {item.state === 'discarded' || item.resolution === 'given_back' ? (
        button('restore', true)
      ) : (
        <>
          {button('replay', !correctFirst)}
          <LinkButton
            variant={correctFirst && can.correct.allowed ? 'primary' : 'secondary'}
            icon={Pencil}
            shortcut={hotkeys ? SHORTCUT.correct : undefined}
            permission={can.correct}
            href={correctHref(id)}
          >
            Correct
          </LinkButton>
          {button('discard')}
          {button('resolve')}
          {button('move')}
          {can.giveBack.allowed && button('give_back')}
        </>
      )}
      {action && (
        <StartBatchDialog
          action={action}
          selection={{ ids: [id] }}
          named={nameItems([item])}
          open
          onOpenChange={() => setAction(undefined)}
        />
      )}
    </div>
  );
}
