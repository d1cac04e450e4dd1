import { useRouter } from 'next/navigation';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { api, errorMessage } from '@/components/api/client';
import { useMe } from '@/components/api/use-me';
import {
  AssignDialog,
  nameItems,
  SHORTCUT,
  StartBatchDialog,
  whenAllowed,
} from '@/components/dead-letter/keys';
import { correctHref, correctManyHref } from '@/components/links/dead-letters';
import { onDemand } from '@/components/ui/on-demand';
import { toast } from '@/components/ui/toast';
import { useHotkeys } from '@/components/ui/use-hotkeys';
import { ALLOWED, permit, refused } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { stateTakenBy, type BatchAction } from '@/domain/batches/batch';
import type { Page } from '@/domain/common/input';
import type { DeadLetter, DeadLetterSummary } from '@/domain/events/replies';
import type { Group } from '@/domain/triage/group-replies';
import type { RowSelection } from './use-selection';

const SelectionBar = onDemand(async () => (await import('./selection-bar')).SelectionBar);

interface ActionBarProps {
  summary: DeadLetterSummary | undefined;
  selection: RowSelection;
  /** What the keys act on while nothing is selected. */
  current: DeadLetter | undefined;
  onClear: () => void;
}

type Started = Omit<ComponentProps<typeof StartBatchDialog>, 'open' | 'onOpenChange'>;
type Assigned = Pick<DeadLetter, 'groupId' | 'cause'>;

/** Enough of them to tell one from several. */
async function findGroups(q: string): Promise<Assigned[]> {
  const { items } = await api.get<Page<Group>>('/groups', { q, limit: 2 });
  return items.map(({ id, title }) => ({ groupId: id, cause: title }));
}

/** Acts on the selection, or else on the current row. The server judges each item again. */
export function ActionBar({ summary, selection, current, onClear }: ActionBarProps): ReactNode {
  const me = useMe();
  const router = useRouter();
  const [started, setStarted] = useState<Started>();
  const [assigned, setAssigned] = useState<Assigned>();
  const { all, count, ticked } = selection;
  const items = ticked.length > 0 || !current ? ticked : [current];
  const ids = items.map(({ id }) => id);
  const chosen = all ? { q: all.q } : { ids };
  const valuesOf = (facet: 'owner' | 'state'): string[] =>
    all
      ? (summary?.facets[facet].map(({ value }) => value) ?? [])
      : [...new Set(items.map((item) => item[facet]))];
  const states = valuesOf('state');
  const byRole = valuesOf('owner').map((owner) => permit(me, 'operate', owner));
  const mayOperate =
    byRole.find(({ allowed }) => allowed) ?? byRole[0] ?? refused('Choose an item first.');

  function permissionFor(action: BatchAction): Permission {
    if (!mayOperate.allowed) return mayOperate;
    const state = stateTakenBy(action);
    return states.includes(state) ? ALLOWED : refused(`Nothing chosen is ${state}.`);
  }

  function start(action: BatchAction): void {
    if (action !== 'correct') {
      const named = all ? `Everything that matches ${all.q}` : nameItems(items);
      setStarted({ action, named, selection: chosen, count: summary?.capped ? undefined : count });
    } else if (!all && ids[0] && ids.length === 1) router.push(correctHref(ids[0]));
    else router.push(correctManyHref(chosen));
  }

  function assignOnly([first, ...others]: Assigned[]): void {
    if (others.every(({ groupId }) => groupId === first?.groupId)) setAssigned(first);
    else toast.message('The selection is in several groups. Assign one group at a time.');
  }

  function assign(): void {
    if (all) findGroups(all.q).then(assignOnly, (error) => toast.error(errorMessage(error)));
    else assignOnly(items);
  }

  const keys = (Object.entries(SHORTCUT) as [BatchAction, string][]).map(([action, key]) => [
    key,
    whenAllowed(permissionFor(action), () => start(action)),
  ]);
  const hasKeys = (count > 0 || current) && !started && !assigned;
  useHotkeys(hasKeys ? { ...Object.fromEntries(keys), a: whenAllowed(mayOperate, assign) } : {});

  return (
    <>
      {count > 0 && (
        <SelectionBar
          {...{ summary, selection, chosen, mayOperate, permissionFor, onClear }}
          hasDiscarded={states.includes('discarded')}
          onStart={start}
          onAssign={assign}
        />
      )}
      {started && <StartBatchDialog {...started} open onOpenChange={() => setStarted(undefined)} />}
      {assigned && (
        <AssignDialog
          groupId={assigned.groupId}
          cause={assigned.cause}
          onClose={() => setAssigned(undefined)}
        />
      )}
    </>
  );
}
