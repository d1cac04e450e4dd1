import { onDemand } from '@/components/ui/on-demand';
import { toast } from '@/components/ui/toast';
import type { Permission } from '@/domain/access/replies';
import type { BatchAction } from '@/domain/batches/batch';
import { formatNumber } from '@/domain/common/format';
import type { DeadLetter } from '@/domain/events/replies';

export const SHORTCUT: Partial<Record<BatchAction, string>> = {
  replay: 'r',
  discard: 'd',
  correct: 'e',
  restore: 'u',
};

const MAX_NAMED = 3;

export const StartBatchDialog = onDemand(
  async () => (await import('@/components/batches/start-batch-dialog')).StartBatchDialog,
);
export const AssignDialog = onDemand(
  async () => (await import('@/components/people/assign-dialog')).AssignDialog,
);

/** A key that is refused says why, as its button does. */
export function whenAllowed(permission: Permission, act: () => void): () => void {
  return permission.allowed ? act : () => toast.message(permission.reason);
}

/** `evt_1, evt_2, evt_3 and 9 more`, for the dialog that a key opens. */
export function nameItems(items: DeadLetter[]): string {
  const named = items
    .slice(0, MAX_NAMED)
    .map(({ event }) => event.id)
    .join(', ');
  return items.length > MAX_NAMED
    ? `${named} and ${formatNumber(items.length - MAX_NAMED)} more`
    : named;
}
