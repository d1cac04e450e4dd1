import { MAX_REQUEST_BYTES } from '@/domain/common/limits';
import { EXPORT_MEDIA_TYPES, exportQuerySchema, exportSchema } from '@/domain/files/export';
import { finishImportSchema, startImportSchema } from '@/domain/files/import';
import { fileImport, importedReports } from '@/domain/files/replies';
import { importedReportsShape } from '@/domain/setup/request-shapes';
import { addImportedReports } from '@/server/services/ingest/imports/add-reports';
import { finishImport } from '@/server/services/ingest/imports/finish';
import { previewImport } from '@/server/services/ingest/imports/preview';
import { startImport } from '@/server/services/ingest/imports/start';
import { requireReporter } from '@/server/services/ingest/reports/report';
import { exportDeadLetters, type Export } from '@/server/services/insight/exports/export';
import { route, tagged } from './route';
import type { Call } from './routes';

const EXPORT_HEADERS =
  'The header `Nixie-Rows` says how many rows a whole reply has, and `Nixie-Masked` whether anything in it is hidden.';

function replyWithExport(c: Call, { bytes, format, fileName, rows, masked }: Export): Response {
  return c.body(bytes, 200, {
    'content-type': `${EXPORT_MEDIA_TYPES[format]}; charset=utf-8`,
    'content-disposition': `attachment; filename="${fileName}"`,
    'nixie-rows': String(rows),
    'nixie-masked': String(masked),
  });
}

const SAMPLE_REPORT = {
  destination: 'billing',
  event: { source: 'shop', id: 'evt_2', body: { total: 19.9 } },
  failure: { status: 503 },
};

export const fileRoutes = tagged('Files', {
  exportDeadLetters: route('GET /dead-letters/export', {
    summary: 'Export the dead letters that match',
    description: EXPORT_HEADERS,
    keywords: 'download',
    access: 'view',
    query: exportQuerySchema,
    example: { q: 'state:open', format: 'csv' },
    produces: Object.values(EXPORT_MEDIA_TYPES),
    handle: async ({ ctx, actor, query, c }) =>
      replyWithExport(c, await exportDeadLetters(ctx, actor, query)),
  }),
  exportSelection: route('POST /dead-letters/export', {
    summary: 'Export dead letters by query or by id',
    description: EXPORT_HEADERS,
    keywords: 'download',
    access: 'view',
    body: exportSchema,
    example: { q: 'state:open', format: 'csv' },
    repeatable: true,
    produces: Object.values(EXPORT_MEDIA_TYPES),
    handle: async ({ ctx, actor, body, c }) =>
      replyWithExport(c, await exportDeadLetters(ctx, actor, body)),
  }),
  startImport: route('POST /imports', {
    summary: 'Start an import',
    description: 'Add the file’s rows to it as reports, and then finish it.',
    keywords: 'upload',
    access: ['operate', 'scope:report'],
    body: startImportSchema,
    example: { fileName: 'failures.csv' },
    repeatable: true,
    status: 201,
    reply: fileImport,
    handle: ({ ctx, actor, body }) => startImport(ctx, actor, body),
  }),
  addImportedReports: route('POST /imports/:id/reports', {
    summary: 'Add reports to an import',
    description:
      'Takes up to 1,000 reports for one destination, and stores all or none. For an event that is already stored, a report adds a failure only if the item has none with that date, status and message.',
    access: ['operate', 'scope:report'],
    body: importedReportsShape,
    example: [SAMPLE_REPORT],
    maxBytes: MAX_REQUEST_BYTES,
    guard: requireReporter,
    repeatable: true,
    reply: importedReports,
    handle: ({ ctx, actor, params, bytes }) => addImportedReports(ctx, actor, params.id, bytes),
  }),
  finishImport: route('POST /imports/:id/finish', {
    summary: 'Finish an import, and record its counts',
    description: 'Returns the counts for each destination.',
    access: ['operate', 'scope:report'],
    body: finishImportSchema,
    repeatable: true,
    reply: fileImport,
    handle: ({ ctx, actor, params, body }) => finishImport(ctx, actor, params.id, body),
  }),
  previewImport: route('POST /imports/preview', {
    summary: 'Count which reports are new, storing nothing',
    description: 'Takes what an import takes, and returns the same counts.',
    access: ['operate', 'scope:report'],
    body: importedReportsShape,
    example: [SAMPLE_REPORT],
    maxBytes: MAX_REQUEST_BYTES,
    guard: requireReporter,
    repeatable: true,
    reply: importedReports,
    handle: ({ ctx, actor, bytes }) => previewImport(ctx, actor, bytes),
  }),
});
