import { exportAuditSchema, listAuditSchema, verifyAuditSchema } from '@/domain/audit/query';
import { auditRecord, auditStatus, chainStatus } from '@/domain/audit/replies';
import { page } from '@/domain/common/reply-parts';
import { listAudit } from '@/server/services/audit/list';
import { getAuditStatus } from '@/server/services/audit/status';
import { verifyAudit } from '@/server/services/audit/verify';
import { exportAudit } from '@/server/services/insight/audit/export';
import { route, tagged } from './route';

export const auditRoutes = tagged('Audit', {
  listAudit: route('GET /audit', {
    summary: 'List audit records',
    description: 'The newest come first. A record must match every filter.',
    keywords: 'log history who',
    access: 'audit',
    query: listAuditSchema,
    reply: page(auditRecord),
    handle: ({ ctx, actor, query }) => listAudit(ctx, actor, query),
  }),
  verifyAudit: route('GET /audit/verify', {
    summary: 'Verify the audit chain',
    description: 'Checks every record and checkpoint, of all teams.',
    access: 'audit',
    query: verifyAuditSchema,
    reply: chainStatus,
    handle: ({ ctx, actor, query }) => verifyAudit(ctx, actor, query),
  }),
  getAuditStatus: route('GET /audit/status', {
    summary: 'Read the status of the audit chain',
    description: 'Checks only the newest records, and says what the last full check found.',
    access: 'audit',
    reply: auditStatus,
    handle: ({ ctx, actor }) => getAuditStatus(ctx, actor),
  }),
  exportAudit: route('GET /audit/export', {
    summary: 'Export audit records',
    description: 'Oldest first, as a signed bundle that `nixie audit verify` checks, or as CSV.',
    access: 'audit',
    query: exportAuditSchema,
    produces: ['application/x-ndjson', 'text/csv'],
    handle: async ({ ctx, actor, query, c }) => {
      const { stream, type, name } = await exportAudit(ctx, actor, query);
      return c.body(stream, 200, {
        'content-type': type,
        'content-disposition': `attachment; filename="${name}"`,
      });
    },
  }),
});
