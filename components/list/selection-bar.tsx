import { UserRound, X } from 'lucide-react';
import { useRef, type ReactNode } from 'react';
import type { Selection } from '@/components/api/selection';
import { ACTION_TEXT } from '@/components/batches/words';
import { SHORTCUT } from '@/components/dead-letter/keys';
import { ExportMenu } from '@/components/files/export-menu';
import { useCollectorStatuses } from '@/components/queries/collectors';
import { Button } from '@/components/ui/button';
import { useHotkeys } from '@/components/ui/use-hotkeys';
import type { Permission } from '@/domain/access/replies';
import { BATCH_ACTIONS, type BatchAction } from '@/domain/batches/batch';
import { BROKER_KINDS } from '@/domain/brokers/registry';
import { formatNumber } from '@/domain/common/format';
import type { DeadLetterSummary } from '@/domain/events/replies';
import type { RowSelection } from './use-selection';

interface SelectionBarProps {
  summary: DeadLetterSummary | undefined;
  selection: RowSelection;
  chosen: Selection;
  hasDiscarded: boolean;
  mayOperate: Permission;
  permissionFor: (action: BatchAction) => Permission;
  onStart: (action: BatchAction) => void;
  onAssign: () => void;
  onClear: () => void;
}

/** Floats over the foot of the list while anything is selected. */
export function SelectionBar(props: SelectionBarProps): ReactNode {
  const { summary, selection, permissionFor, onStart } = props;
  const { all, count } = selection;
  const collectors = useCollectorStatuses(true).data ?? [];
  const buttons = useRef<HTMLDivElement>(null);
  const focusButtons = (): void => buttons.current?.querySelector('button')?.focus();
  useHotkeys({ b: focusButtons });

  function isOffered(action: BatchAction): boolean {
    if (action === 'give_back') return collectors.some(({ kind }) => BROKER_KINDS[kind].giveBack);
    return action !== 'restore' || props.hasDiscarded;
  }

  function selectAll(): void {
    // This button is about to go.
    focusButtons();
    selection.selectAll();
  }

  const matching = summary && formatNumber(summary.total, summary.capped);
  return (
    <div
      role="group"
      aria-label="Selection"
      className="overlay absolute inset-x-3 bottom-4 z-20! mx-auto flex w-fit flex-wrap items-center justify-center gap-1.5 p-1.5 pl-3"
    >
      <span role="status" className="pr-1 font-medium">
        {all?.unticked === 0
          ? `All ${matching} matching`
          : `${formatNumber(count, all !== null && summary?.capped)} selected`}
      </span>
      {summary && summary.total > count && (
        <button
          type="button"
          aria-keyshortcuts="Control+A Meta+A"
          onClick={selectAll}
          className="link mr-2 h-6"
        >
          Select all {matching} matching
        </button>
      )}
      <div ref={buttons} className="flex flex-wrap justify-center gap-1.5">
        {BATCH_ACTIONS.filter(isOffered).map((action) => (
          <Button
            key={action}
            variant={action === 'replay' ? 'primary' : 'secondary'}
            icon={ACTION_TEXT[action].icon}
            shortcut={SHORTCUT[action]}
            permission={permissionFor(action)}
            onClick={() => onStart(action)}
          >
            {ACTION_TEXT[action].verb}
          </Button>
        ))}
        <Button
          icon={UserRound}
          shortcut="a"
          permission={props.mayOperate}
          onClick={props.onAssign}
        >
          Assign
        </Button>
        <ExportMenu selection={props.chosen} />
        <Button variant="ghost" icon={X} aria-label="Clear the selection" onClick={props.onClear} />
      </div>
    </div>
  );
}
