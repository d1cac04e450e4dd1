import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import { useMe } from '@/components/api/use-me';
import { AssignDialog, StartBatchDialog, whenAllowed } from '@/components/dead-letter/keys';
import { correctManyHref } from '@/components/links/dead-letters';
import { groupScope } from '@/components/queries/groups';
import { useHotkeys } from '@/components/ui/use-hotkeys';
import { permit, refused } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import type { Group } from '@/domain/triage/group-replies';

/** Spread into a `Button`. */
interface Action {
  permission: Permission;
  onClick: () => void;
}

type DialogName = 'replay' | 'discard' | 'move' | 'assign';

export interface GroupActions extends Record<DialogName | 'correct', Action> {
  dialog: ReactNode;
}

function nameOpenItems({ title, destination, part }: Group): string {
  const only = part ? `, with ${part.value ? `the ${part.by} ${part.value}` : 'no type'}` : '';
  return `What is open in the group “${title}” at ${destination}${only}`;
}

/** What can be done with a group's open items, by button or, while `hotkeys` is set, by key. */
export function useGroupActions(
  group: Group,
  hotkeys: boolean,
  mayAssign?: Permission,
): GroupActions {
  const me = useMe();
  const router = useRouter();
  const [open, setOpen] = useState<DialogName>();
  const close = (): void => setOpen(undefined);
  const byRole =
    group.owners.map((owner) => permit(me, 'operate', owner)).find(({ allowed }) => allowed) ??
    permit(me, 'operate', group.owner);
  const permission = group.openCount > 0 ? byRole : refused('Nothing in this group is open.');
  const mayReplay =
    permission.allowed && group.replayRefusal ? refused(group.replayRefusal) : permission;
  const selection = { q: `${groupScope(group)} state:open` };

  const actions = {
    replay: { permission: mayReplay, onClick: () => setOpen('replay') },
    discard: { permission, onClick: () => setOpen('discard') },
    move: { permission, onClick: () => setOpen('move') },
    correct: { permission, onClick: () => router.push(correctManyHref(selection)) },
    assign: { permission: mayAssign ?? byRole, onClick: () => setOpen('assign') },
  };
  const key = (action: Action): (() => void) => whenAllowed(action.permission, action.onClick);
  const { replay, discard, correct, assign } = actions;
  useHotkeys(
    hotkeys && !open ? { r: key(replay), d: key(discard), e: key(correct), a: key(assign) } : {},
  );

  const dialog =
    open === 'assign' ? (
      <AssignDialog groupId={group.id} cause={group.title} onClose={close} />
    ) : (
      open && (
        <StartBatchDialog
          action={open}
          selection={selection}
          count={group.openCount}
          named={nameOpenItems(group)}
          open
          onOpenChange={close}
        />
      )
    );
  return { ...actions, dialog };
}
