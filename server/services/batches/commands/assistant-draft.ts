import type { Transaction } from '@/db/database';
import type { BatchRow } from '@/db/schema';
import type { UserActor } from '@/domain/access/abilities';
import { spendOrRefuse } from '../../audit/allowance';
import { recordAudit } from '../../audit/record';

/**
 * A person's own draft leaves no record, but an assistant may have been misled into one. The reason
 * stays out, since it is not checked for hidden values until it is submitted.
 */
export async function recordAssistantDraft(
  tx: Transaction,
  actor: UserActor,
  { id: batchId, action, owner: team, destination, sensitivity }: BatchRow,
  total: number,
): Promise<void> {
  await spendOrRefuse(tx, actor, 'drafts by an assistant');
  await recordAudit(tx, actor, {
    action: 'batch.drafted',
    team,
    destination,
    batchId,
    sensitivity,
    details: { action, total, via: 'assistant' },
  });
}
