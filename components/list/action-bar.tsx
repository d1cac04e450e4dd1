import { X } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState, type ReactNode } from 'react';
import type { Selection } from '@/components/api/selection';
import { useMe } from '@/components/api/use-me';
import { StartBatchDialog } from '@/components/batches/start-batch-dialog';
import { ACTION_TEXT } from '@/components/batches/words';
import { SHORTCUT, whenAllowed } from '@/components/dead-letter/actions';
import { ExportMenu } from '@/components/files/export-menu';
import { correctHref, correctManyHref } from '@/components/links/dead-letters';
import { useCollectorStatuses } from '@/components/queries/collectors';
import { useSummary } from '@/components/queries/dead-letters';
import { Button } from '@/components/ui/button';
import { useHotkeys } from '@/components/ui/use-hotkeys';
import { ALLOWED, permit, refused } from '@/domain/access/abilities';
import type { Permission } from '@/domain/access/replies';
import { BATCH_ACTIONS, stateTakenBy, type BatchAction } from '@/domain/batches/batch';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import { formatNumber } from '@/domain/common/format';
import type { DeadLetter } from '@/domain/events/replies';
import type { RowSelection } from './use-selection';

interface ActionBarProps {
  q: string;
  selection: RowSelection;
  /** What the keys act on while nothing is ticked. */
  current: DeadLetter | undefined;
}

/** Acts on the ticked rows or on all that match. The server judges each item again. */
export function ActionBar({ q, selection, current }: ActionBarProps): ReactNode {
  const me = useMe();
  const router = useRouter();
  const summary = useSummary(q).data;
  const [started, setStarted] = useState<{ action: BatchAction; selection: Selection }>();
  const { all, count, ticked } = selection;
  const collectors = useCollectorStatuses(count > 0).data ?? [];
  const items =
    ticked.size > 0 ? [...ticked.values()] : [current].filter((item) => item !== undefined);
  const valuesOf = (facet: 'owner' | 'state'): string[] =>
    all && summary
      ? summary.facets[facet].map(({ value }) => value)
      : items.map((item) => item[facet]);

  function permissionFor(action: BatchAction): Permission {
    const byRole = valuesOf('owner').map((owner) => permit(me, 'operate', owner));
    if (!byRole.some(({ allowed }) => allowed))
      return byRole[0] ?? refused('Choose an item first.');
    const state = stateTakenBy(action);
    return valuesOf('state').includes(state) ? ALLOWED : refused(`Nothing chosen is ${state}.`);
  }

  function isOffered(action: BatchAction): boolean {
    if (action === 'give_back') return collectors.some(({ kind }) => BROKER_KINDS[kind].giveBack);
    return action !== 'restore' || valuesOf('state').includes('discarded');
  }

  const ids = items.map(({ id }) => id);
  const chosen = all ? { q: all.q } : { ids };

  function start(action: BatchAction): void {
    if (action !== 'correct') setStarted({ action, selection: chosen });
    else if (!all && ids[0] && ids.length === 1) router.push(correctHref(ids[0]));
    else router.push(correctManyHref(chosen));
  }

  useHotkeys(
    all || items.length > 0
      ? {
          r: whenAllowed(permissionFor('replay'), () => start('replay')),
          d: whenAllowed(permissionFor('discard'), () => start('discard')),
          e: whenAllowed(permissionFor('correct'), () => start('correct')),
        }
      : {},
  );

  const matching = summary && formatNumber(summary.total, summary.capped);
  const isCapped = all !== null && summary?.capped;
  const isWhole = all?.unticked === 0;
  return (
    <>
      {count > 0 && (
        <div
          role="group"
          aria-label="Selection"
          className="overlay absolute inset-x-3 bottom-4 z-20! mx-auto flex w-fit flex-wrap items-center justify-center gap-1.5 p-1.5 pl-3"
        >
          <span role="status" className="pr-1 font-medium">
            {isWhole ? `All ${matching} matching` : `${formatNumber(count, isCapped)} selected`}
          </span>
          {summary && summary.total > count && (
            <button type="button" onClick={selection.selectAll} className="link mr-2 h-6">
              Select all {matching} matching
            </button>
          )}
          <div className="flex flex-wrap justify-center gap-1.5">
            {BATCH_ACTIONS.filter(isOffered).map((action) => (
              <Button
                key={action}
                variant={action === 'replay' ? 'primary' : 'secondary'}
                icon={ACTION_TEXT[action].icon}
                shortcut={SHORTCUT[action]}
                permission={permissionFor(action)}
                onClick={() => start(action)}
              >
                {ACTION_TEXT[action].verb}
              </Button>
            ))}
            <ExportMenu selection={chosen} />
            <Button
              variant="ghost"
              icon={X}
              aria-label="Clear the selection"
              onClick={() => selection.tick([])}
            />
          </div>
        </div>
      )}
      {started && (
        <StartBatchDialog
          {...started}
          count={isCapped ? undefined : count}
          open
          onOpenChange={() => setStarted(undefined)}
        />
      )}
    </>
  );
}
