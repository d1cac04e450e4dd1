import { getTableColumns, gt, sql } from 'drizzle-orm';
import { auditRecords, type AuditRow } from '@/db/schema';
import { requireAbilityAnywhere, type Actor } from '@/domain/access';
import type { ChainStatus } from '@/domain/audit-query';
import type { Context } from '../context';
import { hashRecord } from './record';

/** Each page is its own short read, so a long trail holds up nobody on the embedded database. */
const PAGE_SIZE = 1000;

/** JSON is read as text: an edit that breaks it is a finding, and must not fail the check itself. */
const STORED_COLUMNS = {
  ...getTableColumns(auditRecords),
  actor: sql<string>`${auditRecords.actor}`,
  details: sql<string>`${auditRecords.details}`,
};
type StoredRow = Omit<AuditRow, 'actor' | 'details'> & { actor: string; details: string };

function follows(previousHash: string, row: StoredRow): boolean {
  try {
    const actor = JSON.parse(row.actor) as AuditRow['actor'];
    const details = JSON.parse(row.details) as AuditRow['details'];
    return hashRecord(previousHash, { ...row, actor, details }) === row.hash;
  } catch {
    return false;
  }
}

/** Checks the whole chain, whichever teams the actor audits: the reply shows no record. */
export async function verifyAudit(ctx: Context, actor: Actor): Promise<ChainStatus> {
  requireAbilityAnywhere(actor, 'audit');
  let checked = 0;
  let lastHash = '';
  for (;;) {
    const rows = await ctx.db
      .select(STORED_COLUMNS)
      .from(auditRecords)
      .where(checked === 0 ? undefined : gt(auditRecords.seq, checked))
      .orderBy(auditRecords.seq)
      .limit(PAGE_SIZE);
    for (const row of rows) {
      if (row.seq !== checked + 1 || !follows(lastHash, row)) {
        return { ok: false, checked, brokenAt: checked + 1 };
      }
      checked = row.seq;
      lastHash = row.hash;
    }
    if (rows.length < PAGE_SIZE) return { ok: true, checked, lastHash: lastHash || null };
  }
}
