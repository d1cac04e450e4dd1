import { withExpected } from '@/domain/common/expected-input';
import { page } from '@/domain/common/reply-parts';
import { traceLink } from '@/domain/setup/replies';
import {
  createTraceLinkSchema,
  listTraceLinksSchema,
  updateTraceLinkSchema,
} from '@/domain/setup/trace-link';
import {
  createTraceLink,
  removeTraceLink,
  updateTraceLink,
} from '@/server/services/operations/trace-links/change';
import { listTraceLinks } from '@/server/services/operations/trace-links/list';
import { route, tagged } from './route';

export const traceLinkRoutes = tagged('Trace links', {
  listTraceLinks: route('GET /trace-links', {
    summary: 'List the templates that make links of trace and correlation ids',
    access: 'configure',
    query: listTraceLinksSchema,
    reply: page(traceLink),
    handle: ({ ctx, actor, query }) => listTraceLinks(ctx, actor, query),
  }),
  createTraceLink: route('POST /trace-links', {
    summary: 'Add a trace link',
    description: 'With no `team` it is on the items of all teams, and takes an admin of all teams.',
    access: 'configure',
    body: createTraceLinkSchema,
    example: { slug: 'traces', url: 'https://traces.example.com/trace/{traceId}' },
    status: 201,
    reply: traceLink,
    handle: ({ ctx, actor, body }) => createTraceLink(ctx, actor, body),
  }),
  updateTraceLink: route('PATCH /trace-links/:slug', {
    summary: 'Change a trace link',
    access: 'configure',
    body: withExpected(updateTraceLinkSchema),
    example: { name: 'Open the trace' },
    reply: traceLink,
    handle: ({ ctx, actor, params, body }) => updateTraceLink(ctx, actor, params.slug, body),
  }),
  removeTraceLink: route('DELETE /trace-links/:slug', {
    summary: 'Remove a trace link',
    access: 'configure',
    status: 204,
    handle: ({ ctx, actor, params }) => removeTraceLink(ctx, actor, params.slug),
  }),
});
