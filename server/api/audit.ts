import { listAuditSchema } from '@/domain/audit-query';
import { listAudit } from '@/server/services/audit/list';
import { verifyAudit } from '@/server/services/audit/verify';
import { route, tagged } from './route';

export const auditRoutes = tagged('Audit', {
  listAudit: route('GET /audit', {
    summary: 'List audit records',
    access: 'audit',
    query: listAuditSchema,
    handle: ({ ctx, actor, query }) => listAudit(ctx, actor, query),
  }),
  verifyAudit: route('GET /audit/verify', {
    summary: 'Verify the audit chain',
    access: 'audit',
    handle: ({ ctx, actor }) => verifyAudit(ctx, actor),
  }),
});
