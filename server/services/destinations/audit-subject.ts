import type { DestinationRow } from '@/db/schema';
import type { AuditEntry } from '../audit/record';

/** The columns by which a record about a destination is scoped and filtered. */
export function auditSubject(
  row: DestinationRow,
): Pick<AuditEntry, 'destination' | 'team' | 'sensitivity'> {
  return { destination: row.slug, team: row.team, sensitivity: row.sensitivity };
}
