import type { DeliveryRow } from '@/db/schema';
import type { ItemOutcome } from '@/domain/batches/batch';
import type { StopReason } from '@/domain/causes/category';
import type { Resolution } from '@/domain/events/dead-letter';

/** How a delivery ends: with a resolution, or with the reason that it stopped. */
export interface Verdict {
  outcome: Exclude<ItemOutcome, 'waiting' | 'unconfirmed' | 'applied'>;
  resolution?: Resolution;
  stopReason?: StopReason;
  detail?: string;
}

export interface Ending extends Verdict {
  delivery: DeliveryRow;
  /** When the successful send that ends it began. Its item's totals do not have that send yet. */
  succeededAt?: Date;
}

export const OVERTAKEN: Verdict = {
  outcome: 'failed',
  stopReason: 'reported',
  detail: 'A failure was reported after it was sent',
};

/** Whether the receiver itself has said that processing failed, which settles every earlier try. */
export function isReceiversWord({ stopReason }: Verdict): boolean {
  return stopReason === 'processing_failed' || stopReason === 'reported';
}
