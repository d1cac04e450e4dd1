import { sql, type SQL, type SQLWrapper } from 'drizzle-orm';
import type { Transaction } from '@/db/database';
import { NOW, type BatchRow } from '@/db/schema';
import type { Actor } from '@/domain/access/abilities';
import type { AuditAction } from '@/domain/audit/record';
import { nameRequester, viaOf } from '@/domain/batches/requester';
import { ALERT_TIMING, ENDING_KINDS, type RaisedKind } from '@/domain/triage/alert';
import { rowsTable } from '../platform/bulk';

export interface AlertCause {
  /** The owner team. */
  team: string;
  topic: string;
  subject: string;
  actor?: string;
}

/** Of the channel `ch`. */
function wants(kind: SQLWrapper, team: SQLWrapper): SQL {
  return sql`not ch.disabled and ${kind} = any(ch.alerts) and (ch.team is null or ch.team = ${team})`;
}

/** Whether the channel of an alert or a cause takes it. Whatever PagerDuty was told of must be closed there. */
export function isWanted(row: Record<'channelId' | 'kind' | 'team', SQLWrapper>): SQL {
  return sql`exists (
    select from alert_channels ch where ch.id = ${row.channelId}
      and (${wants(row.kind, row.team)} or ch.kind = 'pagerduty' and ${row.kind} in ${ENDING_KINDS}))`;
}

/**
 * Stores what happened, in the transaction in which it happens, for each channel that wants it now.
 * It is one insert that takes no lock; the worker makes alerts of the rows.
 */
export async function raiseAlerts(
  tx: Transaction,
  kind: RaisedKind,
  causes: AlertCause[],
): Promise<void> {
  if (causes.length === 0) return;
  await tx.execute(sql`
    insert into alert_causes (channel_id, kind, team, topic, subject, actor, due_at)
    select ch.id, ${kind}, r.team, r.topic, r.subject, r.actor,
      (select ${NOW}) + ${ALERT_TIMING[kind].gatherMs} * interval '1 ms'
    from ${rowsTable(causes, { team: 'text', topic: 'text', subject: 'text', actor: 'text' })}
    join alert_channels ch on ${wants(sql`${kind}::text`, sql`r.team`)}`);
}

function kindOfDecision(action: AuditAction, batch: BatchRow): RaisedKind | null {
  switch (action) {
    case 'batch.submitted':
    case 'batch.approval_lapsed':
      return batch.status === 'awaiting_approval' ? 'approval.requested' : null;
    case 'batch.approved':
      return batch.status === 'awaiting_approval' ? null : 'approval.decided';
    case 'batch.rejected':
      return 'approval.decided';
    case 'batch.paused':
      return 'batch.paused';
    case 'batch.cancelled':
    case 'batch.voided':
    case 'batch.expired':
      if (batch.submittedAt === null) return null;
      return batch.startedAt === null ? 'approval.decided' : 'batch.finished';
    case 'batch.finished':
      return 'batch.finished';
    default:
      return null;
  }
}

/** As the batch's page names them, so that a token does not pass for a person. */
function nameActor(actor: Actor, batch: BatchRow, action: AuditAction): string | undefined {
  if (actor.kind === 'system') return undefined;
  const person = actor.kind === 'service' ? actor.maker : actor;
  if (!person) return actor.name;
  const isRequest = action === 'batch.submitted' && person.id === batch.requestedBy;
  return nameRequester({
    requestedBy: person,
    via: isRequest ? batch.via : viaOf(actor),
    rule: null,
  });
}

/** Raises the alert that a decision on a batch calls for, if any. */
export async function raiseForBatch(
  tx: Transaction,
  batch: BatchRow,
  action: AuditAction,
  actor: Actor,
): Promise<void> {
  const kind = kindOfDecision(action, batch);
  if (kind === null) return;
  // A rule is there so that nobody need hear of its batches, but whoever was asked hears the answer.
  const isAnswer = kind === 'approval.decided' && batch.sensitivity === 'financial';
  if (batch.rule && kind !== 'approval.requested' && !isAnswer) return;
  const cause = { team: batch.owner, topic: batch.destination, subject: String(batch.id) };
  await raiseAlerts(tx, kind, [{ ...cause, actor: nameActor(actor, batch, action) }]);
}
